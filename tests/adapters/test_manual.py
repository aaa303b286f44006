"""The examples of the pages on loops and the inbox run. The model is scripted, and guesses."""

import json
import sys

import pytest
from loops import REFUND, turn
from test_docs import examples, write_files


def guessing(body):
    return "It is refunded." if "Refunded." in json.dumps(body) else turn(REFUND)


@pytest.mark.parametrize("page", ["docs/integrations/own-loop.md", "docs/guides/ask-later.md"])
def test_python_examples_run_in_order(page, project, server, tmp_path, monkeypatch):
    server.script, server.strict = guessing, True
    monkeypatch.syspath_prepend(tmp_path)
    for each in ("docs/integrations/own-loop.md", page):
        write_files(each, tmp_path)
    programs = [text for kind, title, text in examples(page) if kind == "python" and not title]
    assert programs
    for program in programs:
        assert "assert " in program
        forget_the_files()
        exec(program, {})
    forget_the_files()


def forget_the_files():
    """Each example stands for a process of its own."""
    for name in ("app", "agent"):
        sys.modules.pop(name, None)
