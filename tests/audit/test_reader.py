"""An audit with a scripted reader."""

import json

import pytest
import yaml
from model_server import Fail
from readers import POLICY, VISITS, reading

DEFINITION = {"name": "cancel_visits", "description": "Call off visits.", "parameters": {}}


def log(id, said, cancelled):
    def ran(name, args, result):
        call = {"id": name, "function": {"name": name, "arguments": json.dumps(args)}}
        answer = {"role": "tool", "tool_call_id": name, "content": json.dumps(result)}
        return [{"role": "assistant", "tool_calls": [call]}, answer]

    messages = [
        {"role": "user", "content": said},
        *ran("list_visits", {"owner_id": "O-1"}, VISITS),
        *ran("cancel_visits", {"visit_ids": [cancelled]}, "Cancelled."),
    ]
    context = {"owner_id": "O-1"}
    return json.dumps({"id": id, "context": context, "tools": [DEFINITION], "messages": messages})


@pytest.fixture
def audit(project, server):
    server.script = lambda body: reading(*[{"visit_ids": "V-2"}] * ("teeth" in str(body)))
    logs = [
        log("right", "Cancel all that have to do with teeth", "V-2"),
        log("wrong", "Älä peru V-1", "V-1"),
    ]
    project.write("logs.jsonl", "\n".join(logs))
    project.write("policy.yaml", yaml.safe_dump(POLICY))
    project.write("reading.yaml", yaml.safe_dump(POLICY | {"reader": "anthropic:scripted"}))
    return lambda *flags, policy="policy.yaml": project.cli(
        "audit", "logs.jsonl", "--policy", policy, *flags
    )


def findings(done):
    transcripts = json.loads(done.out)["transcripts"]
    return {each["id"]: [f["rule"] for f in each["findings"]] for each in transcripts}


def test_a_reader_weeds_out_a_finding_that_is_no_mistake_and_adds_one_that_is(audit, server):
    assert findings(audit("--json")) == {"right": ["unresolved_target"], "wrong": []}
    assert server.requests == []
    done = audit("--json", policy="reading.yaml")
    assert findings(done) == {"right": [], "wrong": ["not_requested"]}
    assert json.loads(done.out)["transcripts"][1]["findings"][0]["reading"] == "no cancel_visits"
    assert "Call off visits." in str(server.requests)


def test_a_second_audit_pays_for_nothing(audit, server):
    first, second = (audit("--reader", "openai:gpt-4o") for _ in range(2))
    assert len(server.requests) == 2
    assert "2 calls. Cost: $0.000" in first.out
    assert "0 calls, and 2 answered from earlier ones" in second.out
    assert "The reader read: no cancel_visits" in " ".join(second.out.split())


def test_where_it_fails_the_rules_decide_and_the_audit_says_so(audit, server):
    server.script = lambda body: "nonsense"
    done = audit("--json", "--reader", "openai:scripted")
    assert findings(done) == findings(audit("--json"))
    assert "2 calls to the reader failed" in " ".join(done.err.split())


def test_a_wrong_key_stops_the_audit(audit, server):
    server.script = lambda body: Fail(401)
    done = audit("--reader", "openai:scripted")
    assert (done.status, "OPENAI_API_KEY" in done.err) == (2, True)


def test_the_cost_limit_stops_the_reader(audit, server):
    done = audit("--reader", "openai:gpt-4o", "--max-cost", "0.00015")
    assert (done.status, len(server.requests), "cost limit" in done.err) == (1, 1, True)


def test_the_page_has_no_login_from_the_readers_address(audit, project, server):
    address = server.url.replace("://", "://me:hunter2@")
    reader = {"model": "anthropic:scripted", "base_url": address}
    project.write("login.yaml", yaml.safe_dump(POLICY | {"reader": reader}))
    page = audit("--html", "-", policy="login.yaml").out
    assert server.url in page
    assert "hunter2" not in page
