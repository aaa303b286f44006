"""The examples of docs/integrations/claude-sdk.md run, on a scripted model."""

import subprocess
import sys
from pathlib import Path

import pytest
from claude_cli import ask, step_of, tool_names
from test_docs import examples, write_files

import askfirst
from askfirst.adapters import claude_sdk

PAGE = "docs/integrations/claude-sdk.md"
PROGRAMS = [text for kind, title, text in examples(PAGE) if kind == "python" and not title]


@pytest.fixture(autouse=True)
def page(claude):
    def script(body):
        if "AskUserQuestion" not in tool_names(body):
            return "April was quiet."
        return step_of([ask(("Which report?", "March", "April")), "March was busy."], body)

    claude.script = script
    write_files(PAGE, Path())


@pytest.mark.parametrize("program", PROGRAMS, ids=["terminal", "inbox"])
def test_a_program_asks_and_answers(claude, program):
    out = subprocess.check_output([sys.executable, "-B", "-c", program], input="1\n", text=True)
    assert out.endswith("March was busy.\n")
    assert len(claude.requests) == 2


def test_the_suite_runs_and_the_policy_is_the_ready_one():
    assert askfirst.evaluate("askfirst.yaml").to_dict()["gain"]["estimate"] == 1
    assert askfirst.Policy.load("coding.yaml") == claude_sdk.CODING_POLICY
