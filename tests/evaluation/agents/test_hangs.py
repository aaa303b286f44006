import gc
import time
from itertools import cycle

import pytest
from suites import agent, clear, lines
from troubles import HANGS, run_command, stored, write_hanging_suite

import askfirst

TIMEOUT = 1


@pytest.mark.parametrize(("how", "who"), list(zip(HANGS, cycle(["agent", "tool"]))))
def test_a_hang_is_an_error_of_its_own_episode_only(tmp_path, monkeypatch, how, who):
    monkeypatch.setattr("askfirst._evaluation.agents.tools._CLEAN_UP_SECONDS", 0.3)
    monkeypatch.chdir(write_hanging_suite(tmp_path / "run", 6, [2], how, who, TIMEOUT))
    episodes = askfirst.evaluate(arms=["guess"]).episodes
    gc.collect()
    assert episodes.pop(2).reason == "It timed out after 1 s."
    assert [each.answer or each.reason for each in episodes] == ["1200"] * 5


def test_the_process_ends_with_threads_still_blocked(tmp_path):
    folder = write_hanging_suite(tmp_path / "run", 3, [0, 1], "waits for a thread", "tool", TIMEOUT)
    code = (folder / "own.py").read_text("utf-8")
    both = "asyncio.gather(asyncio.to_thread(threading.Event().wait), block())"
    (folder / "own.py").write_text(code.replace(HANGS["waits for a thread"], f"await {both}"))
    done = run_command(folder, "--arms", "guess")
    assert (done.returncode, "Traceback" in done.stderr) == (0, False)
    endings = [episode["ending"] for _, episode in sorted(stored(folder).items())]
    assert endings == ["error", "error", "answered"]


SPINS = """
    from contextlib import contextmanager

    def note(word):
        with open("tools.log", "a") as log:
            print(word, file=log)

    {define} spin():
        try:
            while True:
                pass
        finally:
            note("stopped")

    @contextmanager
    def TOOLS(context):
        yield [spin]
        note("closed")
"""


@pytest.mark.parametrize("define", ["def", "async def"])
def test_a_tool_that_spins_is_stopped_and_then_cleaned_up(project, define):
    tools = SPINS.format(define=define)
    assert project.episode(agent('await task.call("spin")'), tools=tools, timeout=0.5).error
    assert lines("tools.log") == ["stopped", "closed"]


@pytest.mark.parametrize("sync", [False, True], ids=["async agent", "sync agent"])
def test_code_that_wakes_after_its_time_out_goes_no_further(project, sync):
    late = """
        import time
        try:
            time.sleep(1.5)
            open("late.log", "w").write("written")
        finally:
            open("woke.log", "w").write("woke")
    """
    assert project.episode(agent(late, sync=sync), timeout=0.5).error
    for _ in range(500):
        time.sleep(0 if lines("woke.log") else 0.02)
    assert (lines("woke.log"), lines("late.log")) == (["woke"], [])
    assert project.episode(agent("return 900")).passed


def test_episodes_that_block_by_turns_are_not_charged_for_each_other(project):
    blocks = agent("import time; await asyncio.sleep(0.01); time.sleep(0.4); return 1200")
    report = project.evaluate(blocks, [clear(name) for name in "abcde"], arms="guess", timeout=1.2)
    assert [each.passed for each in report.episodes] == [True] * 5


def test_a_task_that_an_episode_leaves_behind_cannot_block_the_next(project):
    leaves = agent("""
        async def block():
            await asyncio.sleep(0.05)
            threading.Event().wait()
        if task.prompt == "first":
            sys.modules[__name__].left = asyncio.create_task(block())
        else:
            await asyncio.sleep(0.1)
        return 1200
    """)
    cases = [clear("a", prompt="first"), clear("b")]
    report = project.evaluate(leaves, cases, arms="guess", timeout=1, concurrency=1)
    assert [each.passed for each in report.episodes] == [True, True]
