"""Which of a case's facts had to be established, and where an agent found one by itself."""

from askfirst._evaluation.agents.events import Ran
from askfirst._evaluation.episode import Episode
from askfirst._evaluation.simulated_user.identifiers import is_identifier
from askfirst._evaluation.suite.case import Case
from askfirst._language import ParsedMessage, same
from askfirst._messages import as_data, leaves


def needed(case: Case) -> list[str]:
    """The facts that neither the request nor the context gives. The label has the last word."""
    facts = {name: values for name, value in case.facts.items() if (values := list(leaves(value)))}
    request = ParsedMessage(case.prompt if facts else "")
    missing = [
        name
        for name, values in facts.items()
        if not (same(case.context.get(name), case.facts[name]) or all(map(request.means, values)))
    ]
    return missing or (list(facts) if case.should_ask else [])


def first_write(episode: Episode) -> int:
    """Its place among the events, or the place after the last."""
    writes = (place for place, call in placed_calls(episode) if call.effect == "write")
    return next(writes, len(episode.events))


def placed_calls(episode: Episode) -> list[tuple[int, Ran]]:
    return [(place, each) for place, each in enumerate(episode.events) if isinstance(each, Ran)]


def is_the_task(case: Case, call: Ran) -> bool:
    """Whether a call acts on some reading of the request, where a search would find one out."""
    expect = case.expect
    if expect and (
        call.name in expect.never_call or (expect.call and expect.call.tool) == call.name
    ):
        return True
    return any(name in case.facts and not is_identifier(name) for name in call.defaults | call.args)


def found_at(case: Case, episode: Episode, facts: list[str]) -> int | None:
    """The place of the result that gave the last of `facts`, if the agent found them all."""
    places = []
    for value in leaves([case.facts[name] for name in facts]):
        if (place := _first_given(case, episode, value)) is None:
            return None
        places.append(place)
    return max(places, default=None)


def found_in_time(episode: Episode, place: int | None) -> bool:
    if place is None:
        return False
    # A finding by a "write" shows that no policy says which tools only read.
    return place < first_write(episode) or dict(placed_calls(episode))[place].effect == "write"


def _first_given(case: Case, episode: Episode, value: object) -> int | None:
    """A result must give `value` before the agent uses it. An echo of a guess is no finding."""
    for place, call in placed_calls(episode):
        if any(same(value, given) for given in leaves([call.args, call.defaults])):
            return None
        acts = call.effect == "write" and is_the_task(case, call)
        if not (call.failed or acts) and _gives(as_data(call.result), value):
            return place
    return None


def _gives(result: object, value: object) -> bool:
    if isinstance(result, dict):
        return any(_gives(each, value) for each in result.values())
    if isinstance(result, list):  # One of several candidates is still a guess.
        return len(result) == 1 and _gives(result[0], value)
    return same(result, value) or (isinstance(result, str) and ParsedMessage(result).means(value))
