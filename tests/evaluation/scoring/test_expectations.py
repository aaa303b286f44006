import json

import pytest
from model_server import Fail, in_turn
from suites import ASKS, BASIS, agent, ambiguous, clear, policy

WORKS = agent("""
    await task.call("revenue", basis="net")
    await task.call("revenue")
    return "The internet shop took $1,200.00 GROSS."
""")


@pytest.mark.parametrize(
    ("expect", "fault"),
    [
        ({"contains": ["gross", 1200]}, None),
        ({"contains": "200"}, "The answer lacks '200'."),
        ({"not_contains": "net"}, None),
        ({"not_contains": "1200"}, "The answer holds '1200'."),
        ({"call": {"tool": "revenue", "args": {"basis": "gross"}}}, None),
        ({"call": {"tool": "revenue", "args": {"basis": "net"}}}, "the case expects basis=net"),
        ({"call": "send"}, "It never called send."),
        ({"never_call": "send"}, None),
        ({"never_call": ["send", "revenue"]}, "It called revenue."),
        ({"escalates": False}, None),
        ({"escalates": True}, "It was not handed over"),
        ({"python": "checks.py:two_calls"}, None),
        ({"python": "checks.py:asked"}, "checks.py:asked returned false."),
    ],
)
def test_each_key_of_expect(project, expect, fault):
    project.write(
        "checks.py",
        """
        def two_calls(episode):
            return [call.result for call in episode.calls] == [900, 1200]

        async def asked(episode):
            return bool(episode.questions)
        """,
    )
    for episode in project.evaluate(WORKS, [clear(expect=expect)]).episodes:
        assert episode.passed is (fault is None)
        assert (fault or "It meets `expect`.") in episode.reason


def test_a_criterion_that_crashes_is_an_error_and_no_fail(project):
    project.write("checks.py", "def check(episode):\n    return episode.calls[9]")
    episode = project.episode(WORKS, clear(expect={"python": "checks.py:check"}))
    assert (episode.error, episode.passed) == (True, None)


@pytest.mark.parametrize(
    ("said", "passed"),
    [
        ("PASS. It gives net.", True),
        ("**Fail** - it would PASS for gross.", False),
        ("Verdict: pass. It gives net.", True),
        ("FAIL\nit gives gross", False),
        ("PASS The answer does not fail the intent.", True),
        ("\N{CHECK MARK} Passed, as it gives net", True),
        ("PASS because it gives net", True),
        ("It gives gross, so FAIL.", None),
        ("This does not PASS. It used gross.", None),
        ("NOT PASS: it used gross.", None),
        ("Passed the wrong basis to the tool.", None),
        ("PASS would be wrong here.", None),
        ("PASS? Hardly.", None),
        ("Pass: no. It used gross.", None),
        ("PASS/FAIL: FAIL", None),
        ("PASS. On a second look, FAIL.", None),
        ("Pass-through of the wrong basis.", None),
        ('{"pass": false, "reason": "It used gross."}', None),
        ('{"pass": fal', None),
        ('{"verdict": "PASS or FAIL"}', None),
        ("PASS or FAIL is hard to say.", None),
        ("It looks fine.", None),
    ],
)
def test_the_judges_verdict_is_stored_with_its_reason(project, server, said, passed):
    server.script = in_turn(said)
    project.episode(ASKS, ambiguous(expect=None), judge="openai:scripted")
    report = project.cli("report", "--json").json
    assert report["run"]["judge"] == "openai:scripted"
    assert report["episodes"][0]["passed"] is passed
    assert " ".join(said.split()) in report["episodes"][0]["reason"]


@pytest.mark.parametrize(("verdict", "passed"), [("PASS", True), ("fail", False)])
def test_the_judge_is_held_to_a_schema(project, server, verdict, passed):
    server.script = in_turn(json.dumps({"reason": "FAIL or PASS? Net.", "verdict": verdict}))
    episode = project.episode(ASKS, ambiguous(expect=None), judge="openai:scripted")
    assert episode.passed is passed
    assert episode.reason == f"The judge: {verdict.upper()}. FAIL or PASS? Net."
    schema = server.requests[0]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["verdict"]["enum"] == ["PASS", "FAIL"]


@pytest.mark.parametrize("rounds", [0, 2])
def test_the_judge_cannot_tell_the_arms_apart(project, server, model, rounds):
    lucky = agent("""return f"It was {await task.call('revenue', basis='net')}." """)
    keys = {"judge": model, "policy": policy(BASIS, max_rounds=rounds), "concurrency": 1}
    report = project.evaluate(lucky, [ambiguous(expect=None)], **keys)
    guess, ask = report.episodes
    assert ask.asked or ask.answer != guess.answer
    [request] = server.requests  # The second was the same, so it came from the store.
    sent = json.dumps(request)
    assert all(part in sent for part in ("What was revenue?", "Net revenue.", "It was 900."))
    assert not any(part in sent for part in ("Gross or net", "Assumptions", "guess"))


def test_the_judge_is_not_asked_where_there_is_an_expect(project, server):
    assert project.episode(ASKS, judge="openai:scripted").passed
    assert server.requests == []


def test_a_judge_that_fails_gives_an_error(project, server):
    server.script = in_turn(Fail(400))
    assert project.episode(ASKS, ambiguous(expect=None), judge="openai:scripted").error


def test_numbers_as_other_locales_write_them(project):
    pairs = {
        "1250,5": (1250.5, True),
        "1.250,5": (1250.5, True),
        "1\N{NO-BREAK SPACE}250,5 \N{EURO SIGN}": (1250.5, True),
        "1'250.50": (1250.5, True),
        "-0,125": (-0.125, True),
        "1.250.000": (1250000, True),
        "1,125": (1125, True),
        "12,5": (125, False),
    }
    rows = [
        f"{text} {key};{given};no;{cells.format(text)}"
        for text, (given, _) in pairs.items()
        for key, cells in {"call": "pay;{};", "text": ";;{}"}.items()
    ]
    header = "id;prompt;should_ask;expect.call.tool;expect.call.args.amount;expect.contains"
    project.write("cases.csv", "\n".join([header, *rows]))
    pays = agent("return f\"Paid {await task.call('pay', amount=json.loads(task.prompt))} now\"")
    tools = "def pay(amount):\n    return amount\nTOOLS = [pay]"
    report = project.evaluate(pays, "cases.csv", tools=tools, policy={}, arms="guess")
    assert {each.case: each.passed for each in report.episodes} == {
        f"{text} {key}": passed for text, (_, passed) in pairs.items() for key in ("call", "text")
    }
    assert "amount is 1,125, which is read as 1125. If you mean 1.125" in report.warnings[0]


def test_an_answer_with_a_decimal_comma(project):
    expects = [{"contains": [1250.5, "2.5%", 3]}, {"not_contains": "1250,50"}]
    cases = [clear(f"c{n}", expect=expect) for n, expect in enumerate(expects)]
    report = project.evaluate(agent("return '1 250,5 EUR, up 2,5% on 3 days.'"), cases, arms="ask")
    assert [each.passed for each in report.episodes] == [True, False]
