"""Where a model that played the user did not answer as its case says."""

from collections.abc import Iterator

from askfirst._evaluation.simulated_user.answers import Answers
from askfirst._evaluation.simulated_user.intents import option_named, topic
from askfirst._evaluation.simulated_user.personas import Cue, Persona, persona_of
from askfirst._evaluation.simulated_user.words import PERSONAS
from askfirst._evaluation.suite.case import Case
from askfirst._gate import Question
from askfirst._language import ParsedMessage, as_bool, declines, pointed_at
from askfirst._messages import as_text, leaves
from askfirst._policy import Policy


def slips(case: Case, policy: Policy, turns: list[tuple[Question, str]]) -> Iterator[str]:
    """The replies that lack what the user knew and was to say, whatever they hold in its place.

    A paraphrase can look the same, so this is ground for a warning and not for another reply.
    """
    if persona_of(case) not in PERSONAS:  # A character in the case's own words may say anything.
        return
    answers = Answers(case, policy)
    persona = Persona(case, answers)
    for question, reply in turns:
        cues, english = persona.cues(question), answers.languages.in_english(question)
        if all(cue.tells for cue in cues) and not any(
            _answers(reply, english, cue, case, answers) for cue in cues
        ):
            yield reply


def _answers(reply: str, question: Question, cue: Cue, case: Case, answers: Answers) -> bool:
    speech, options = ParsedMessage(reply), question.options
    picked = [*pointed_at(speech, options), *filter(None, [option_named(reply, options)])]
    if any(answers.gives(reply, fact) for fact in case.facts):
        return True
    if cue.right in options:
        return cue.right in picked
    if not options and speech.tokens and as_bool(speech.tokens[0].key) is not None:
        return True
    if cue.right:
        return speech.means(cue.right) or _shares_news(reply, cue.right, case)
    known = " ".join([case.intent, *map(as_text, leaves([case.facts, case.context]))])
    return bool(picked) or declines(speech) or _shares_news(reply, known, case)


def _shares_news(reply: str, known: str, case: Case) -> bool:
    """Words of the request count only if the user knows no others."""
    return bool(topic(reply) & (topic(known) - topic(case.prompt) or topic(known)))
