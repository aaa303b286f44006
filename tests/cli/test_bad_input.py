import pytest
from suites import ASKS, clear

HEAD = "id,prompt,should_ask,intent\n"
BUILT_IN = {"model": "openai:scripted"}


@pytest.fixture
def refusal(project, server):
    """The message of a command that must exit with 2, having called no model."""

    def refusal(*arguments):
        done = project.cli(*arguments)
        assert (done.status, done.out, server.requests) == (2, "", [])
        assert "Traceback" not in done.err
        return done.err

    return refusal


def assert_names(message, parts):
    assert [part for part in parts if part not in message] == [], message


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("id,prompt\na,Hi", ["cases.csv, row 1", "'should_ask' is missing", "--columns"]),
        (HEAD + "a,Hi,no\nb,Ho,maybe", ["cases.csv, row 3", "'maybe'", "yes"]),
        (HEAD + "a,Hi,no\na,Ho,no", ["cases.csv, row 3", "'a'", "row 2", "Change one"]),
        (HEAD + "a,Hi,yes", ["cases.csv, row 2", "no intent", "Write what"]),
        ("", ["cases.csv", "no cases", "Add at least one"]),
    ],
)
def test_a_bad_file_of_cases(project, refusal, text, parts):
    project.write("cases.csv", text)
    project.suite(BUILT_IN, "cases.csv")
    assert_names(refusal("eval"), parts)


@pytest.mark.parametrize(
    ("keys", "parts"),
    [
        ({"run_write": True}, ["run_write", "Did you mean 'run_writes'?"]),
        ({"agent": {"modle": "openai:scripted"}}, ["modle", "Did you mean 'model'?"]),
        ({"agent": {"model": "opneai:x"}}, ["'opneai:x'", "Did you mean 'openai:x'?"]),
        ({"policy": {"max_round": 1}}, ["max_round", "Did you mean 'max_rounds'?"]),
        ({"cases": [clear(expect={"contain": "x"})]}, ["contain", "Did you mean 'contains'?"]),
        ({"cases": [clear(expect={"call": "revenu"})]}, ["revenu", "Did you mean revenue?"]),
        ({"cases": [clear(expect={"python": "no.py:f"})]}, ["no.py", "Paths start at the suite"]),
        ({"agent": {"python": "agent.py"}}, ["'agent.py'", "FILE.py:NAME"]),
        ({"run_writes": False}, ["send", "run_writes: true"]),
        ({"tools": "TOOLS = 3"}, ["3", "a list of functions"]),
        ({"tools": "async def TOOLS(context): raise SystemExit"}, ["a context manager"]),
        ({"tools": "def TOOLS(context): 1 / 0"}, ["ZeroDivisionError", "yield a list"]),
        ({"agent": "import absent"}, ["agent.py fails to import at line 1", "absent", "install"]),
        ({"agent": "def run(task:"}, ["agent.py fails to import", "line 1", "Mend the file"]),
        ({"agent": "raise SystemExit(1)"}, ["agent.py fails to import", "SystemExit"]),
        ({"agent": "def runs(task): pass"}, ["agent.py has no run", "Did you mean runs?"]),
        ({"agent": "def run(): pass"}, ["agent.py:run", "one argument"]),
    ],
)
def test_a_bad_suite(project, refusal, keys, parts):
    project.suite(**{"agent": BUILT_IN, "user": "openai:scripted", **keys})
    assert_names(refusal("eval"), ["askfirst.yaml, line", *parts])


@pytest.mark.parametrize(
    ("command", "parts"),
    [
        ("eval absent.yaml", ["absent.yaml", "askfirst init"]),
        ("eval --arms guess,aks", ["'aks'", "Did you mean ask?"]),
        ("eval --interruption-cost -1", ["-1", "from 0 up"]),
        ("eval --interruption-cost nan", ["nan", "from 0 up"]),
        ("eval --markdown absent/out.md", ["absent/out.md", "a folder that exists"]),
        ("eval --json --markdown -", ["Give --markdown a file"]),
        ("eval --columns prompt", ["KEY=HEADER"]),
        ("demo --chat --json --model openai:scripted", ["--chat"]),
        ("report --store absent.db", ["absent.db", "askfirst eval"]),
        ("report 7", ["no run 7", "The latest are: 1"]),
        ("report absent.csv", ["absent.csv"]),
        ("report --case vage", ["'vage'", "Did you mean vague?"]),
        ("report --case vague --markdown out.md", ["--case", "--markdown"]),
    ],
)
def test_a_bad_command(project, refusal, command, parts):
    project.evaluate(ASKS)
    project.suite(BUILT_IN)
    assert_names(refusal(*command.split()), parts)


def test_a_refused_suite_leaves_no_run_behind(project, refusal):
    project.suite(ASKS, run_writes=False)
    refusal("eval")
    assert project.evaluate(ASKS).run.id == 1


@pytest.mark.parametrize("own", [True, False])
@pytest.mark.parametrize(
    ("expect", "cure"),
    [
        ({"call": {"tool": "revenue", "args": {"Basis": "net"}}}, "Did you mean basis?"),
        ({"call": {"tool": "revenue", "args": {"month": "May"}}}, "It takes: basis."),
        ({"call": "revenu"}, "Did you mean revenue?"),
        ({"call": "\uff52\uff45\uff56\uff45\uff4e\uff55\uff45"}, "Did you mean revenue?"),
        ({"never_call": "revenu"}, "Did you mean revenue?"),
    ],
)
def test_a_slip_in_what_a_case_expects(project, refusal, own, expect, cure):
    project.suite(ASKS if own else BUILT_IN, [clear(expect=expect)])
    assert_names(refusal("eval"), ["askfirst.yaml, line", cure])


def test_the_cases_are_neither_run_as_a_suite_nor_written_over(project, refusal):
    project.suite(ASKS)
    project.write("cases.csv", HEAD)
    assert "`cases: cases.csv`" in refusal("eval", "cases.csv")
    assert "would replace cases.csv" in refusal("eval", "--markdown", "cases.csv")
