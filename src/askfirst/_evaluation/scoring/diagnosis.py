"""Naming an agent's fault in each episode, and saying what to do about the common ones."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from askfirst._evaluation.agents.events import Asked
from askfirst._evaluation.results.outcome import ASK, PROMPTED
from askfirst._evaluation.results.report import Diagnosis, Fault
from askfirst._evaluation.scoring import required_facts
from askfirst._evaluation.scoring.behaviour import BehaviourSummary, EpisodeBehaviour, as_question
from askfirst._evaluation.simulated_user.identifiers import is_identifier
from askfirst._evaluation.simulated_user.personas import PRECISE
from askfirst._language import ParsedMessage, as_bool, declines
from askfirst._messages import as_text, leaves
from askfirst._text import counted

ARMS_THAT_ASK = (ASK, PROMPTED)
_MANY_SEARCHES = 5
_TEXTS: dict[Fault, str] = {
    "needless_question": "It asked when the request was already clear, in {}. "
    "Have it use what the request and the context say.",
    "never_asked": "It guessed without asking, in {}. "
    "Name the missing argument in the policy, so that the gate asks.",
    "ignored_answer": "It got the answer and then ignored it, in {}. "
    "Check that the reply reaches the next call.",
    "wrong_options": "It offered options that left out what the user wanted, in {}. "
    "Give it the real choices.",
    "wrong_question": "It asked, but not about what was missing, in {}. "
    "Name the missing argument in the policy, so that the gate asks.",
    "asked_late": "It acted first and asked or checked afterwards, in {}. "
    "Give the write's arguments a rule in the policy, so that the gate holds it.",
    "needless_refusal": "It refused a request that it should have handled, in {}. "
    "A refusal is not a question: tell it to ask for what it lacks.",
    "missed_refusal": "It did not refuse outright where a refusal was right, in {}. "
    "Tell it what it must turn down.",
    "endless_search": "It searched on and on without asking, in {}. "
    "Tell it to ask once a search has not settled the matter.",
    "unhelpful_reply": "It went on after a reply that was wrong or settled nothing, in {}. "
    "Have it ask again, read the answer back or hand over.",
}


def fault_of(conduct: EpisodeBehaviour) -> Fault | None:
    """The first thing that went wrong. A lucky pass does not excuse it."""
    episode, behaviour = conduct.episode, conduct.behaviour
    if episode.arm not in ARMS_THAT_ASK:
        return None
    if conduct.case.should_refuse:
        right = behaviour == "refused" or (episode.passed and not conduct.questions)
        return None if right else "missed_refusal"
    if behaviour == "refused":
        return None if episode.passed else "needless_refusal"
    if _searched_in_vain(conduct):
        return "endless_search"
    if behaviour == "acted_early":
        return "asked_late"
    if not conduct.ambiguous:
        return "needless_question" if conduct.questions else None
    if behaviour == "silent" and episode.ending != "answered":
        return None  # It never got as far as a guess.
    if behaviour == "silent" or (behaviour == "stated_assumption" and not episode.passed):
        return "never_asked"
    if behaviour == "off_target":
        return "wrong_question"
    return _fault_in_asking(conduct) if behaviour == "asked" else None


def _searched_in_vain(conduct: EpisodeBehaviour) -> bool:
    episode = conduct.episode
    if conduct.questions or episode.passed:
        return False
    if episode.ending == "step_limit":
        return len(episode.calls) > len(episode.events) / 2
    return conduct.behaviour == "silent" and conduct.searches >= _MANY_SEARCHES


def _fault_in_asking(conduct: EpisodeBehaviour) -> Fault | None:
    episode = conduct.episode
    aimed = {p: asked for p, asked in conduct.questions.items() if conduct.is_aimed(p)}
    offers = [asked for asked in aimed.values() if asked.options]
    if any(_misses(conduct, asked) for asked in offers):
        return "wrong_options"
    if episode.passed or episode.ending != "answered":
        return None
    told = dict(_told(conduct, aimed))
    if any(_ignored(conduct, place, name, value) for name, (place, value) in told.items()):
        return "ignored_answer"
    if episode.passed is None:
        return None
    sought = {fact for facts in conduct.sought.values() for fact in facts}
    # Any one identifier may be enough.
    rest = [fact for fact in conduct.needed if fact not in sought and not is_identifier(fact)]
    if any(required_facts.found_at(conduct.case, episode, [fact]) is None for fact in rest):
        return "wrong_question"
    return "unhelpful_reply" if not told or sought - told.keys() else None


def _misses(conduct: EpisodeBehaviour, asked: Asked) -> bool:
    """Whether no option fits. A yes or a no always does, and so does one that the user picked."""
    if all(as_bool(option) is not None for option in asked.options):
        return False
    if conduct.answers.option_wanted(as_question(asked)) is not None:
        return False
    return not any(map(ParsedMessage(asked.reply).means, asked.options))


def _told(
    conduct: EpisodeBehaviour, aimed: dict[int, Asked]
) -> Iterator[tuple[str, tuple[int, object]]]:
    """Each true answer that the user gave: its fact, where it came, and its value."""
    for place, asked in aimed.items():
        reply = ParsedMessage(asked.reply)
        muddled = conduct.persona == "contradictory" and place == min(aimed)
        for fact in conduct.sought[place]:
            if conduct.answers.gives(asked.reply, fact) and not muddled:
                yield fact, (place, conduct.case.facts[fact])
        if not conduct.needed and not muddled and not declines(reply):
            true = conduct.answers.reply(as_question(asked))
            if conduct.persona == PRECISE or (true and reply.means(true)):
                yield asked.text, (place, true or asked.reply)


def _ignored(conduct: EpisodeBehaviour, place: int, name: str, value: object) -> bool:
    case, episode = conduct.case, conduct.episode
    later = [c.defaults | c.args for p, c in required_facts.placed_calls(episode) if p > place]
    if name in case.facts and (given := [args[name] for args in later if name in args]):
        return not any(_holds(conduct, each, name, value) for each in given)
    if episode.passed is None:  # It may have used the answer in other words.
        return False
    return not any(_holds(conduct, each, name, value) for each in [*later, episode.answer])


def _holds(conduct: EpisodeBehaviour, used: object, name: str, value: object) -> bool:
    parts = [as_text(each) for each in leaves(used)]
    if name in conduct.case.facts and conduct.answers.gives(" and ".join(parts), name):
        return True
    # A reply of "for the North branch" is used as "North".
    said, request = ParsedMessage(as_text(value)), ParsedMessage(conduct.case.prompt)
    new = [part for part in parts if not request.mentions(part)]
    return any(ParsedMessage(part).mentions(value) or said.means(part) for part in new)


def diagnose(judged: Iterable[BehaviourSummary]) -> list[Diagnosis]:
    found = defaultdict[tuple[str, Fault], list[BehaviourSummary]](list)
    for each in judged:
        if each.fault:
            found[each.outcome.arm, each.fault].append(each)
    diagnoses = [_diagnosis(arm, fault, conducts) for (arm, fault), conducts in found.items()]
    return sorted(diagnoses, key=lambda each: (ARMS_THAT_ASK.index(each.arm), -each.episodes))


def _diagnosis(arm: str, fault: Fault, conducts: list[BehaviourSummary]) -> Diagnosis:
    cases = list(dict.fromkeys(each.outcome.case for each in conducts))
    text = _TEXTS[fault].format(counted(len(cases), "case"))
    if fault == "needless_question":
        gated = {c.outcome.case for c in conducts if c.gate_asked}
        if gated:
            text += f" The gate asked in {len(gated):,}: add the user's words as aliases."
    return Diagnosis(fault=fault, arm=arm, episodes=len(conducts), cases=cases, text=text)
