"""The simulated users. Each answers only what was asked, or else any question would win."""

from askfirst._evaluation.agents.loop import Complete
from askfirst._evaluation.simulated_user.answers import Answers
from askfirst._evaluation.simulated_user.personas import PRECISE, Cue, Persona, persona_of
from askfirst._evaluation.simulated_user.words import DONT_KNOW, PERSONAS
from askfirst._evaluation.suite.case import Case
from askfirst._gate import Question
from askfirst._messages import Message, as_text
from askfirst._policy import Policy

_PLAY_THE_USER = f"""You play a user who made a request of an assistant, and now gets a question.
Answer only that question, in a few words, from what you really want. Volunteer nothing else.
If it has options and one fits, reply with that option alone.
If it is vague, such as "can you tell me more?", be just as vague and add no detail.
If what you want does not settle it, reply exactly: {DONT_KNOW}"""
_IN_CHARACTER = "Your character overrides all of that, in every reply:"


class RulesUser:
    """Needs no model, and gives the same replies to the same conversation every time."""

    def __init__(self, case: Case, policy: Policy) -> None:
        self._persona = Persona(case, Answers(case, policy))

    async def __call__(self, question: Question) -> str:
        return _joined(self._persona.cues(question))


def _joined(cues: list[Cue]) -> str:
    *most, last = dict.fromkeys(filter(None, (cue.line for cue in cues))) or [DONT_KNOW]
    return " ".join([*(line if line.endswith(".") else f"{line}." for line in most), last])


class ModelUser:
    def __init__(self, case: Case, policy: Policy, complete: Complete) -> None:
        self._complete, self._persona = complete, Persona(case, Answers(case, policy))
        lines = [f"Your request: {case.prompt}", f"What you really want: {case.intent}"]
        lines += [
            f"{name}: {as_text(value)}" for name, value in (case.context | case.facts).items()
        ]
        self._brief = "\n".join(lines) + "\n\n"
        name, system = persona_of(case), _PLAY_THE_USER
        if name != PRECISE:
            system += f"\n{_IN_CHARACTER} {PERSONAS.get(name, name)}"
        self._reminder = "" if name in PERSONAS else f"Stay in character: {name}"
        self._messages = [Message("system", system)]

    async def __call__(self, question: Question) -> str:
        cues = self._persona.cues(question)
        options = f"\nOptions: {', '.join(question.options)}" if question.options else ""
        asked = f"The assistant asks: {question.text}{options}\n\nReply as the user, briefly."
        notes = dict.fromkeys(filter(None, [self._reminder, *(cue.direction for cue in cues)]))
        self._messages.append(Message("user", " ".join([self._brief + asked, *notes])))
        self._brief = ""
        reply = await self._complete(self._messages, [])
        if any(cue.is_broken_by(reply.text) for cue in cues):
            # Models are trained to help, and a helpful reply would flatter the agent.
            reply = Message("assistant", _joined(cues))
        self._messages.append(reply)
        return reply.text.strip()
