"""Outputs that cannot be written, and a run that measured nothing."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
from suites import ASKS, agent, ambiguous, clear

OUTCOMES = "case,arm,passed\nc1,guess,no\nc1,ask,yes\n"


@pytest.fixture
def full_disk(monkeypatch):
    def fill(after=0):
        left = iter(range(after))

        def fsync(_):
            if next(left, None) is None:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        monkeypatch.setattr(os, "fsync", fsync)

    return fill


@pytest.mark.parametrize(
    "command",
    [
        "report o.csv --html out.html",
        "report o.csv --markdown out.md",
        "report o.csv --csv out.csv",
        "compare o.csv o.csv --junit out.xml",
    ],
)
def test_a_failed_write_leaves_the_earlier_file(project, full_disk, command):
    project.write("o.csv", OUTCOMES)
    assert project.cli(*command.split()).status == 0
    project.write("o.csv", OUTCOMES + "c2,guess,no\nc2,ask,no\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    full_disk()
    done = project.cli(*command.split())
    assert (done.status, "No space left" in done.err) == (2, True)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_replaced_file_keeps_its_mode_and_its_links(project):
    project.write("o.csv", OUTCOMES)
    Path("real.md").touch(0o640)
    Path("link.md").symlink_to("real.md")
    project.cli("report", "o.csv", "--markdown", "link.md")
    assert "pay off" in Path("real.md").read_text("utf-8")
    assert (Path("link.md").is_symlink(), Path("real.md").stat().st_mode & 0o777) == (True, 0o640)


def test_init_leaves_no_half_of_a_suite(project, full_disk):
    full_disk(after=2)
    assert project.cli("init").status == 2
    assert list(Path().iterdir()) == []


def askfirst(*arguments, **streams):
    return subprocess.run([sys.executable, "-m", "askfirst", *arguments], text=True, **streams)


def test_a_full_standard_output_is_an_error_and_the_files_are_written(project):
    project.write("o.csv", OUTCOMES)
    with Path("/dev/full").open("wb") as full:
        done = askfirst(
            "report", "o.csv", "--markdown", "o.md", stdout=full, stderr=subprocess.PIPE
        )
    assert done.returncode == 2
    assert done.stderr.startswith("askfirst: Standard output cannot be written: No space left")
    assert len(done.stderr.splitlines()) == 1
    assert Path("o.md").exists()


def test_a_reader_that_has_gone_and_a_full_log_change_no_status(project):
    project.suite(ASKS)
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe, Path("/dev/full").open("wb") as full:
        assert askfirst("eval", stdout=pipe, stderr=full).returncode == 0


@pytest.mark.parametrize(("crashes", "status"), [("True", 2), ("'gross' in task.prompt", 0)])
def test_a_run_of_nothing_but_errors_does_not_exit_with_0(project, crashes, status):
    project.suite(agent(f"assert not {crashes}, 'no key'\nreturn '900'"), [ambiguous(), clear()])
    done = project.cli("eval", "--json")
    assert (done.status, "no key" in done.out) == (status, True)
    assert ("Every episode ended in an error" in done.err) is bool(status)
