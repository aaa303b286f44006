import pytest
from model_server import Say
from suites import ASKS, agent, clear, lines, policy

import askfirst

DATABASE = """
    import sqlite3
    from contextlib import asynccontextmanager, closing, contextmanager
    from contextvars import ContextVar

    tenant = ContextVar("tenant", default=None)

    def note(word):
        with open("tools.log", "a") as log:
            print(word, file=log)

    @{manager}
    {set_up} TOOLS(context):
        assert tenant.get() is None
        note("in")
        token = tenant.set(context["name"])
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute("CREATE TABLE names (name)")

            {tool} add():
                database.execute("INSERT INTO names VALUES (?)", [tenant.get()])
                return database.execute("SELECT * FROM names").fetchall()

            yield [add]
        tenant.reset(token)
        note("out")
"""


@pytest.mark.parametrize("sync", [False, True], ids=["async agent", "sync agent"])
@pytest.mark.parametrize(
    ("manager", "set_up", "tool"),
    [
        ("contextmanager", "def", "def"),
        ("asynccontextmanager", "async def", "async def"),
        ("asynccontextmanager", "async def", "def"),
    ],
)
def test_a_context_manager_gives_each_episode_its_own_database(
    project, sync, manager, set_up, tool
):
    report = project.evaluate(
        agent('return await task.call("add")', sync=sync),
        [clear(name, context={"name": name}) for name in "ab"],
        tools=DATABASE.format(manager=manager, set_up=set_up, tool=tool),
    )
    assert [each.answer for each in report.episodes] == ['[["a"]]'] * 2 + ['[["b"]]'] * 2
    assert not any(each.error for each in report.episodes)
    assert sorted(lines("tools.log")) == ["in"] * 4 + ["out"] * 4


def test_the_tools_are_cleaned_up_after_a_crash(project):
    tools = DATABASE.format(manager="contextmanager", set_up="def", tool="def")
    assert project.episode(agent("1 / 0"), clear(context={"name": "a"}), tools=tools).error
    assert lines("tools.log") == ["in", "out"]


ODD = """
    import asyncio, sys, threading
    from contextlib import contextmanager

    def hang(): threading.Event().wait()
    async def hang_async(): await asyncio.Event().wait()
    def leave(): sys.exit(3)
    async def leave_async(): sys.exit(3)
    def rows(): yield from (1, 2)
    def broken(): return "Error: no such table"

    TOOLS = [hang, hang_async, leave, leave_async, rows, broken]
"""


@pytest.mark.parametrize("sync", [False, True], ids=["async agent", "sync agent"])
@pytest.mark.parametrize(
    ("tool", "timeout", "reason"),
    [
        ("hang", 0.2, "timed out"),
        ("hang_async", 0.2, "timed out"),
        ("leave", 60, "SystemExit: 3"),
        ("leave_async", 60, "SystemExit: 3"),
    ],
)
def test_a_tool_that_hangs_or_exits_ends_only_its_episode(project, sync, tool, timeout, reason):
    calls = agent(f"await task.call({tool!r})", sync=sync)
    for episode in project.evaluate(calls, tools=ODD, timeout=timeout).episodes:
        assert episode.error
        assert reason in episode.reason


def test_a_clean_up_that_hangs_times_out(project):
    tools = """
        import asyncio
        from contextlib import asynccontextmanager

        @asynccontextmanager
        async def TOOLS(context):
            yield []
            await asyncio.sleep(10)
    """
    assert "timed out" in project.episode(agent("return 900"), tools=tools, timeout=0.2).reason


def test_recording_a_result_does_not_use_up_a_generator(project):
    assert project.episode(agent('return sum(await task.call("rows"))'), tools=ODD).answer == "3"


def test_a_tool_that_always_fails_earns_a_warning(project):
    report = project.evaluate(agent('await task.call("broken")'), tools=ODD)
    assert "Every call to broken failed (2 of them), such as with: Error: no such table" in (
        report.warnings
    )


def test_tools_that_write_run_only_when_the_suite_says_so(project):
    with pytest.raises(askfirst.InputError, match=r"writes: send\. .*`run_writes: true`"):
        project.evaluate(agent('await task.call("send", to="Sam")'), run_writes=False)
    assert lines("sent.log") == []


def test_tools_that_only_read_need_no_leave(project):
    reads = policy()
    reads["tools"]["send"] = {"effect": "read"}
    assert project.episode(ASKS, policy=reads, run_writes=False).passed


def test_tools_made_for_each_episode_keep_their_own_types_and_defaults(project, server):
    tools = """
        from contextlib import contextmanager
        from typing import Literal

        @contextmanager
        def TOOLS(context):
            def pick(branch: Literal[context["name"]], size: int = context["size"]):
                return [context["name"], size]
            yield [pick]
    """

    def script(body):
        if body["messages"][-1]["role"] == "tool":
            return body["messages"][-1]["content"]
        branch = body["tools"][0]["function"]["parameters"]["properties"]["branch"]
        return Say(calls=[("pick", {"branch": branch["const"]})])

    server.script = script
    given = [("a", 1), ("b", 1), ("b", 2)]
    cases = [clear(f"{name}{n}", context={"name": name, "size": n}) for name, n in given]
    built_in = {"model": "openai:scripted"}
    report = project.evaluate(built_in, cases, tools=tools, arms="guess", policy=None)
    assert [each.answer for each in report.episodes] == ['["a", 1]', '["b", 1]', '["b", 2]']
