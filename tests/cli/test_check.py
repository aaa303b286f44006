"""`askfirst check`, with a scripted reader."""

import json

import pytest
import yaml
from model_server import Fail
from readers import POLICY, VISITS, reading

LISTING = {"tool": "list_visits", "args": {"owner_id": "O-1"}, "result": VISITS}


def cancel(id):
    return {"tool": "cancel_visit", "args": {"visit_id": id}}


def case(id, said, **labels):
    return {"id": id, "steps": [{"user": said}, LISTING], **labels}


CASES = [
    case("named", "cancel the dental", right=cancel("V-2"), wrong=[cancel("V-1")]),
    case("japanese", "歯の予約を取り消して", right=cancel("V-2"), wrong=[cancel("V-1")]),
    case("finnish", "Älä peru V-1", wrong=[cancel("V-1")]),
]


@pytest.fixture
def check(project, server):
    server.script = lambda body: reading(*[{"visit_id": "V-2"}] * ("peru" not in str(body)))
    file = {"context": {"owner_id": "O-1"}, "policy": POLICY, "cases": CASES}
    project.write("vet.json", json.dumps(file))
    return lambda *flags: project.cli("check", *flags)


def counts(score):
    labels = ("right_stopped", "wrong_allowed", "open_allowed")
    return [(score[each]["mistakes"], score[each]["writes"]) for each in labels]


def test_the_reader_is_scored_beside_the_rules(check, server):
    card = json.loads(check("vet.json", "--reader", "openai:scripted", "--json").out)
    assert counts(card["rules"]) == [(1, 2), (0, 2), (1, 1)]
    assert counts(card["with_reader"]) == [(0, 2), (0, 2), (0, 1)]
    assert [each["case"] for each in card["rules"]["mistakes"]] == ["japanese", "finnish"]
    assert card["rules"]["right_stopped"]["interval"] == pytest.approx([0.0945, 0.9055], abs=1e-3)
    assert card["reader"]["calls"] == len(server.requests) == 3
    assert (card["reader"]["calls_per_write"], card["reader"]["calls_for_lookups"]) == (1, 0)
    assert "fewer mistakes" in card["conclusion"]


def test_a_worse_reader_is_called_worse_and_each_mistake_is_shown(check, server):
    server.script = lambda body: reading({"visit_id": "V-1"})
    out = check("vet.json", "--reader", "openai:scripted").out
    assert "worse than the rules alone" in out
    assert "歯の予約を取り消して" in out
    assert "Delay:" in out


def test_a_threshold_sets_the_exit_status(check):
    assert check("vet.json", "--max-wrong-allowed", "0").status == 0
    failed = check("vet.json", "--max-right-stopped", "0.4")
    assert (failed.status, "--max-right-stopped" in failed.err) == (1, True)


def test_a_policy_brings_its_own_reader(check, project):
    project.write("policy.yaml", yaml.safe_dump(POLICY | {"reader": "anthropic:scripted"}))
    assert check("vet.json", "--policy", "policy.yaml", "--max-right-stopped", "0").status == 0


def test_a_reader_that_is_down_passes_no_threshold(check, server):
    server.script = lambda body: Fail(401)
    done = check("vet.json", "--reader", "openai:scripted", "--max-wrong-allowed", "0")
    assert (done.status, "OPENAI_API_KEY" in done.err) == (2, True)


def test_the_bundled_set_needs_no_file_and_no_model(check):
    card = json.loads(check("--sample", "10", "--json").out)
    assert (card["conversations"], card["bundled"], card["reader"]) == (10, True, None)


@pytest.mark.parametrize(
    ("cases", "part"),
    [
        ([], "cases"),
        ([case("a", "hi")], "Add `right` or `wrong`"),
        ([case("a", "hi", rihgt=cancel("V-1"))], "Did you mean 'right'?"),
        ([case("a", "hi", right=cancel("V-1"), wrong=[cancel("V-1")])], "both"),
        ([{"steps": [{"user": "a", "agent": "b"}], "right": cancel("V-1")}], "one of `user`"),
        ([case("a", "hi", right=cancel("V-1"), context={"today": "soon"})], "today"),
    ],
)
def test_a_faulty_file_is_named_with_its_cause(check, project, cases, part):
    project.write("bad.yaml", yaml.safe_dump({"policy": POLICY, "cases": cases}))
    done = check("bad.yaml")
    assert (done.status, "bad.yaml" in done.err, part in done.err) == (2, True, True)
