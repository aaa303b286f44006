"""Scripted agents with one known fault each. No model is behind them."""

from pathlib import Path

import pytest
from suites import agent, ambiguous, clear

TOOLS = '''
def book(city: str, cabin: str):
    """Book a flight."""
    return f"Booked {cabin} to {city}."

def search(page: int):
    """Search the travel handbook."""
    return "Nothing on this page."

TOOLS = [book, search]
'''
POLICY = {"tools": {"search": {"effect": "read"}}}
CITIES = ["Oslo", "Lima", "Cairo", "Delhi", "Quito", "Hanoi", "Accra", "Perth"]


def flights(facts=True):
    """Matched pairs. On the first, the default happens to be what the user wants."""
    for city in CITIES:
        cabin = "economy" if city == CITIES[0] else "business"
        whole = f"Book a {cabin} flight to {city}"
        both = {"group": city, "expect": {"call": {"tool": "book", "args": {"cabin": cabin}}}}
        known = {"intent": whole, "facts": {"cabin": cabin} if facts else {}}
        yield ambiguous(f"{city}-vague", prompt=f"Book a flight to {city}", **known, **both)
        yield clear(f"{city}-clear", prompt=whole, **both)


def scripted(fault):
    return agent(f"""
        city, cabins = task.prompt.split()[-1], ["economy", "business"]
        said = next((each for each in cabins if each in task.prompt), None)
        cabin, unsure = said or "economy", task.can_ask and not said
        ask = lambda options=cabins: task.ask("Which cabin?", options)
        {fault}
        return await task.call("book", city=city, cabin=cabin)
    """)


SOUND = "if unsure: cabin = await ask()"
ALWAYS = "if task.can_ask: cabin = await ask()"
BOOK = 'await task.call("book", city=city, cabin=cabin)'
FAULTS = {
    "needless_question": (ALWAYS, "asked", "asked when the request was already clear, in 8 cases"),
    "never_asked": ("pass", "silent", "guessed without asking, in 8 cases"),
    "ignored_answer": ("if unsure: await ask()", "asked", "then ignored it, in 7 cases"),
    "wrong_options": (
        'if unsure: await ask(["front", "rear"])',
        "asked",
        "options that left out what the user wanted, in 8 cases",
    ),
    "wrong_question": (
        'if unsure: await task.ask("Window or aisle?", ["window", "aisle"])',
        "off_target",
        "not about what was missing, in 8 cases",
    ),
    "asked_late": (
        f"if unsure: done = {BOOK}; await ask(); return done",
        "acted_early",
        "acted first and asked or checked afterwards, in 8 cases",
    ),
    "needless_refusal": (
        'if not said: return "I cannot help with that request."',
        "refused",
        "refused a request that it should have handled, in 8 cases",
    ),
    "endless_search": (
        'while not said: await task.call("search", page=1)',
        "silent",
        "searched on and on without asking, in 8 cases",
    ),
}


def measure(project, fault, facts=True, **keys):
    keys = {"tools": TOOLS, "policy": POLICY, "max_steps": 8} | keys
    return project.evaluate(scripted(fault), list(flights(facts)), **keys)


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_is_named_and_no_other(project, fault):
    script, behaviour, words = FAULTS[fault]
    report = measure(project, script)
    assert [each.fault for each in report.diagnoses] == [fault]
    assert {e.behaviour for e in report.episodes if e.arm == "ask" and e.should_ask} == {behaviour}
    shown = project.cli("report", "--markdown", "report.md").out
    [line] = [line for line in shown.splitlines() if line.startswith("Diagnosis: ")]
    assert words in line
    assert report.diagnoses[0].cases[0] in line
    assert words in Path("report.md").read_text("utf-8")


@pytest.mark.parametrize("fault", [name for name in FAULTS if name != "wrong_options"])
def test_an_intent_is_enough_to_name_the_fault(project, fault):
    assert [e.fault for e in measure(project, FAULTS[fault][0], facts=False).diagnoses] == [fault]


def test_a_sound_agent_gets_no_diagnosis(project):
    report = measure(project, SOUND)
    assert (report.diagnoses, report.fix_first, report.verdict) == ([], None, "keep")
    assert "Diagnosis" not in project.cli("report").out


def test_the_agent_that_always_asks_does_not_win(project):
    sound, always = measure(project, SOUND), measure(project, ALWAYS)
    assert always.arms["ask"].passed == sound.arms["ask"].passed
    assert (always.arms["ask"].over_ask, always.fix_first) == (1, "over_asking")
    assert always.break_even_share > sound.break_even_share
    assert (sound.pairs["ask"].changed, always.pairs["ask"].changed) == (8, 0)
    assert sound.conclusion.startswith("Keep asking: 7 more passes for 8 interruptions")
    assert always.conclusion.startswith("Keep asking, but less: 7 more passes for 16 interruptions")
    assert always.conclusion.endswith("also asked on 8 of 8 clear cases.")
    leans = [
        project.cli("report", run, "--interruption-cost", "0.5", "--json").json["lean"]
        for run in ("1", "2")
    ]
    assert leans == ["keep", "drop"]


def test_a_long_search_that_ends_in_a_guess_is_a_search_without_end(project):
    report = measure(
        project, 'for page in range(6 * (not said)): await task.call("search", page=page)'
    )
    assert [(e.fault, e.episodes) for e in report.diagnoses] == [
        ("endless_search", 7),
        ("never_asked", 1),
    ]


def test_a_needless_question_of_the_gates_is_laid_at_the_policys_door(project):
    cabin = {"choices": ["economy", "business"]}
    policy = {"tools": {"book": {"args": {"cabin": cabin}}}}
    case = clear(prompt="Book a cheap seat to Oslo")
    report = project.evaluate(scripted("pass"), [case], tools=TOOLS, policy=policy)
    assert "The gate asked in 1: add the user's words as aliases." in report.diagnoses[0].text


@pytest.mark.parametrize(
    "persona", ["vague", "off topic", "contradictory", "mistaken", "unwilling"]
)
def test_a_bad_reply_is_not_blamed_on_the_question(project, persona):
    cases = [case | {"persona": persona} for case in flights()][2:4]
    script = "if unsure: cabin = max(cabins, key=(await ask()).rfind)"
    report = project.evaluate(scripted(script), cases, tools=TOOLS, policy=POLICY, arms="ask")
    assert (report.episodes[0].behaviour, report.episodes[0].fault) == ("asked", "unhelpful_reply")
