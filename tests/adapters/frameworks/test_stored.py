"""A conversation outlives its process, and what the first release stored still opens."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from frameworks import Chat, first_process
from frameworks.first_process import app_in

from askfirst import Gate, Inbox, InputError, Question
from askfirst._inbox import Round, Saved, defer

FIRST = json.loads(Path(__file__).with_name("conversations_1.json").read_text("utf-8"))
EMAIL, DONE = "sp@example.org", "Your refund is on its way."


@pytest.fixture(scope="module")
def left(tmp_path_factory):
    """The folder of a process that has exited, and what it left there for each framework."""
    folder = tmp_path_factory.mktemp("first")
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-m", first_process.__name__, folder], env=env, check=True)
    return folder, json.loads((folder / "left.json").read_text())


def test_a_pause_is_resumed_by_another_process(framework, left):
    (folder, saved), ran = left, []
    with app_in(folder, framework, ran) as app:
        done = app.reply(Chat(saved[framework]["paused"], None, None), EMAIL)
    assert (ran, done.output) == (["refund C2"], DONE)


def test_an_entry_is_resumed_by_another_process(framework, left):
    (folder, saved), ran = left, []
    inbox = Inbox(folder / "inbox.db")
    with app_in(folder, framework, ran, ask=inbox) as app:
        done = app.resume(inbox.answer(saved[framework]["entry"], EMAIL).id)
    assert (ran, done.output) == (["refund C2"], DONE)


def entry_of_format(version, framework, inbox):
    stored = FIRST["entries"][framework]
    payload = stored["payload"].replace("askfirst:1:", f"askfirst:{version}:")
    asked = [Question(**each) for each in FIRST["questions"]]
    saved = Saved(Gate.restore(None, stored["gate"]), payload)
    entry = defer(inbox, framework, Round(asked, "", ""), saved)
    return inbox.answer(entry.id, EMAIL).id


def test_an_entry_of_the_first_format_is_resumed_and_a_newer_is_refused(framework, inbox, tmp_path):
    ran = []
    with app_in(tmp_path, framework, ran, ask=inbox) as app:
        with pytest.raises(InputError, match=r"format 2.*Upgrade askfirst"):
            app.resume(entry_of_format(2, framework, inbox))
        assert app.resume(entry_of_format(1, framework, inbox)).output == DONE
    assert ran == ["refund C2"]


@pytest.mark.parametrize(
    ("start", "error"),
    [("askfirst:1:", None), ("askfirst:2:", "Upgrade askfirst"), ("askfirst:1:AAAA", "unchanged")],
)
def test_a_history_of_the_first_format_goes_on_and_any_other_is_refused(tmp_path, start, error):
    chat, ran = Chat(FIRST["paused"].replace("askfirst:1:", start), None, None), []
    with app_in(tmp_path, "pydantic_ai", ran) as app:
        if error:
            with pytest.raises(InputError, match=error):
                app.reply(chat, EMAIL)
        else:
            assert app.reply(chat, EMAIL).output == DONE
    assert ran == ([] if error else ["refund C2"])
