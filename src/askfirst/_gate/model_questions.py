"""The rules for a question that the model asks, by the ask tool or in prose."""

from askfirst._gate.decision import PROSE, Decision, Question, deny
from askfirst._gate.entities import asking, privacy
from askfirst._gate.ledger import Ledger
from askfirst._gate.questions import BadQuestion, read_questions
from askfirst._gate.rounds import wording_of
from askfirst._gate.state import RecordQuestion
from askfirst._gate.user_input import facts_in
from askfirst._language import move_of, move_with
from askfirst._messages import Call
from askfirst._policy import effect_of

WAIT = "Wait for the user's answer."
CAP_NOTICE = (
    "The limit on questions is reached, so this was not put to the user and there is no answer. "
    "Choose the most reasonable reading yourself, say which you chose, and go on."
)


def ask_tool(ledger: Ledger, call: Call) -> Decision | None:
    if effect_of(ledger.policy, call.name) != "ask":
        return None
    try:
        questions = [_with_purposes(ledger, each) for each in read_questions(call.args)]
    except BadQuestion as error:
        if not ledger.may_ask:
            return _round_cap(ledger, [])
        message = f"Nothing was asked. {error} Call {call.name} again."
        return deny("bad_question", message, evidence=str(error))
    answered = [each for each in questions if _is_answered(ledger, each)]
    if answered and ledger.may_ask:
        return _repeated(ledger, answered[0])
    if not ledger.may_ask:
        if not (free := [each for each in questions if isinstance(each, RecordQuestion)]):
            return _round_cap(ledger, questions)
        questions = list(free)
    return (
        privacy.leaked_candidate(ledger, "\n".join(map(whole_text, questions)))
        or asking.asks_who(ledger, [each.text for each in questions])
        or asking.leading_question(ledger, [*map(_as_sentence, questions)])
        or _dead_end(ledger, questions)
        or Decision(kind="ask", message=WAIT, questions=questions, evidence="the model asks")
    )


def in_prose(ledger: Ledger, text: str, sentences: list[str]) -> tuple[Decision, Question]:
    """Decide a text of which `sentences` ask for information, and give what it would open."""
    parts = [_with_purposes(ledger, Question(fact=PROSE, text=each)) for each in sentences]
    purposes = [p for each in parts if isinstance(each, RecordQuestion) for p in each.purposes]
    others = [each for each in parts if not isinstance(each, RecordQuestion)]
    # "Could you help me? What is the order number?" asks for an identifier and nothing else.
    charged = not purposes or any(facts_in(ledger, each.text, by_choices=True) for each in others)
    whole = Question(fact=PROSE, text=" ".join(sentences))
    repeats = not purposes and move_of(text) == "question" and _is_answered(ledger, whole)
    decision = (
        (_round_cap(ledger, [] if repeats else others) if charged and not ledger.may_ask else None)
        or (_repeated(ledger, whole) if repeats else None)
        or privacy.leaked_candidate(ledger, text)
        or asking.asks_who(ledger, sentences)
        or asking.leading_question(ledger, sentences, text)
        or _dead_end(ledger, parts)
        or Decision(kind="allow", text=text, evidence="the model asks")
    )
    return decision, RecordQuestion(fact=PROSE, text=whole.text, purposes=purposes, charged=charged)


def whole_text(question: Question) -> str:
    return "\n".join([question.text, *question.options, *question.descriptions.values()])


def _as_sentence(question: Question) -> str:
    is_polar = bool(question.options) and move_with(question.text, question.options) != "question"
    return " or ".join([question.text, *([] if is_polar else question.options)])


def _with_purposes(ledger: Ledger, question: Question) -> Question:
    if not (purposes := asking.identifying(ledger, question.fact, question.text)):
        return question
    return RecordQuestion(
        fact=question.fact,
        text=question.text,
        options=question.options,
        descriptions=question.descriptions,
        purposes=purposes,
    )


def _is_answered(ledger: Ledger, question: Question) -> bool:
    """An identifier may have been mistyped, so it may be asked for again."""
    is_about_record = isinstance(question, RecordQuestion)
    return not is_about_record and wording_of(question) in ledger.state.request.replies


def _repeated(ledger: Ledger, question: Question) -> Decision:
    return deny(
        "repeated_question",
        f'Nothing was asked, because the user has already answered "{question.text}" with: '
        f'"{ledger.state.request.replies[wording_of(question)]}". Go on with that answer. '
        "If it leaves something open, ask about just that.",
        evidence="the same question has been answered in this request",
    )


def _dead_end(ledger: Ledger, questions: list[Question]) -> Decision | None:
    asked = (each for each in questions if isinstance(each, RecordQuestion))
    return asking.dead_end(ledger, [purpose for each in asked for purpose in each.purposes])


def _round_cap(ledger: Ledger, stopped: list[Question]) -> Decision:
    """Its `questions` are for the assumptions section, which the user reads."""
    return Decision(
        kind="deny",
        rule="round_cap",
        message=CAP_NOTICE,
        questions=[
            each
            for each in stopped
            if not _is_answered(ledger, each) and not any(privacy.leaks(ledger, each.text))
        ],
        evidence=f"`max_rounds` is {ledger.policy.max_rounds}, and they are used up",
    )
