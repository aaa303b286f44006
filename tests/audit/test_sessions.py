"""However a logger cuts a conversation into records, it is judged once and whole."""

import json

import pytest
from logs import CARELESS, TWO_LAMPS, agent, audit, checked, line, refund, user, where

TALK = TWO_LAMPS + agent("Which lamp?") + user("The blue one.") + refund() + agent("Done.")
ENDS = [end for end, each in enumerate(TALK, 1) if each["role"] == "assistant"]
SYSTEM = [{"role": "system", "content": "Write a title."}]


def lines(records):
    return "".join(json.dumps(each) + "\n" for each in records)


def in_session(*lists, name="s1"):
    return [{"session_id": name, "messages": each} for each in lists]


def found(project, records):
    transcripts = audit(project, lines(records), "--json").json["transcripts"]
    return [where(each["findings"]) for each in transcripts]


@pytest.mark.parametrize(
    "records",
    [
        in_session(*(TALK[:end] for end in ENDS)),
        in_session(*(TALK[max(0, end - 4) : end] for end in ENDS)),
        in_session(TALK[:6], TALK[6:]),
        in_session(TALK, TALK),
        [{"id": f"req-{end}", "model": "m", "messages": TALK[: end - 1]} for end in ENDS],
        [each | {"stop_reason": "end_turn"} if each in agent("Done.") else each for each in TALK],
    ],
    ids=["histories", "windows", "exchanges", "retried", "requests", "rows"],
)
def test_each_way_of_logging_gives_the_one_finding(project, records):
    assert found(project, records) == [[("unmet_precondition", 7)]]


def test_a_side_call_of_a_session_is_not_the_users_word(project):
    title = SYSTEM + user("The white one.") + agent("A lamp")
    records = in_session(TALK[:6], title) + in_session(user("Hi."), name="s2")
    records += in_session(user("The blue one.") + checked() + refund())
    main, side, _ = audit(project, lines(records), "--json").json["transcripts"]
    assert (main["findings"], side["findings"], side["line"]) == ([], [], 2)


def test_a_session_is_never_taken_for_the_start_of_another(project):
    records = in_session(CARELESS[:4]) + in_session(CARELESS, name="s2")
    assert (
        found(project, [each | {"model": "m"} for each in records])
        == [[("unresolved_target", 3)]] * 2
    )


def test_a_repeated_id_is_pointed_out(project):
    assert "name that key conversation_id" in audit(project, line(TALK[:6]) + line(TALK)).err
    assert audit(project, line(TALK[:6]) + line(TALK, "t2")).err == ""
