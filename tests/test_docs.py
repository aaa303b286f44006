"""The examples in the docs run, and the pages keep up with the code."""

import io
import json
import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest
import yaml

from askfirst._cli import main
from askfirst._evaluation.suite.keys import SuiteFile

ROOT = Path(__file__).parents[1]
FENCE = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.M | re.S)


def examples(page):
    return FENCE.findall((ROOT / page).read_text("utf-8"))


def write_files(page, folder):
    for _, title, text in examples(page):
        if title:
            (folder / title).write_text(text, "utf-8")


@pytest.mark.parametrize(
    "page",
    [
        "docs/guides/write-a-policy.md",
        "docs/guides/identify-records.md",
        "docs/guides/speak-other-languages.md",
        "docs/guides/write-a-suite.md",
    ],
)
def test_python_examples_run_with_the_files_of_their_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(page, tmp_path)
    programs = [text for kind, title, text in examples(page) if kind == "python" and not title]
    assert programs
    for program in programs:
        assert "assert " in program
        exec(program, {})


def test_the_readers_examples_run_with_a_scripted_reader(project, server, tmp_path):
    page, server.script = "docs/guides/add-a-reader.md", lambda body: '{"calls": [{"id": "RX-1"}]}'
    write_files(page, tmp_path)
    [program] = (text for kind, _, text in examples(page) if kind == "python")
    exec(program, {})
    card = project.cli("check", "conversations.yaml", "--policy", "policy.yaml", "--json").json
    assert (len(card["rules"]["mistakes"]), card["with_reader"]["mistakes"]) == (1, [])


def test_the_tutorial_prints_what_it_shows(project, tmp_path, monkeypatch, capfd):
    for name in ("PYDANTIC_AI_NO_BANNER", "PYDANTIC_AI_NO_VERSION_CHECK"):
        monkeypatch.setenv(name, "1")
    monkeypatch.setattr("sys.stdin", io.StringIO("express\n"))
    monkeypatch.syspath_prepend(tmp_path)
    printed, checked = "", 0
    for kind, title, text in examples("docs/tutorial.md"):
        if title:
            project.write(title, text)
        elif text.startswith("askfirst"):
            done = project.cli(*shlex.split(text)[1:])
            assert done.status == 0, done.err
            printed = done.out
        elif kind == "sh":
            runpy.run_path(text.split()[1])
            del sys.modules["agent"], sys.modules["standin"]
            printed = "".join(capfd.readouterr())
        else:
            for line in text.splitlines():
                assert " ".join(line.split()) in " ".join(printed.split())
            checked += 1
    assert checked == 4


def test_the_recipe_for_pytest_passes_and_can_fail(tmp_path):
    write_files("docs/guides/run-in-ci.md", tmp_path)
    recipe = runpy.run_path(str(tmp_path / "test_asking.py"))["test_it_asks_only_when_it_must"]
    recipe(tmp_path)
    recipe.__globals__["agent"] = lambda task: "I ordered a large box."
    with pytest.raises(AssertionError):
        recipe(tmp_path)


def test_the_table_of_outcomes_is_read(tmp_path, capsys):
    write_files("docs/guides/work-with-runs.md", tmp_path)
    with pytest.raises(SystemExit, match="0"):
        main(["report", str(tmp_path / "outcomes.csv"), "--json"])
    assert json.loads(capsys.readouterr().out)["gain"]["estimate"] == 1


def test_the_commands_of_the_pages_run(project, server):
    server.script = lambda body: "Reason: It is clear.\nAsk: no"
    project.cli("init")
    write_files("docs/guides/draft-cases-from-tickets.md", Path())
    write_files("docs/guides/audit-logs.md", Path())
    for page in (
        "draft-cases-from-tickets",
        "read-a-report",
        "work-with-runs",
        "run-in-ci",
        "audit-logs",
        "share-a-report",
    ):
        blocks = [text for kind, _, text in examples(f"docs/guides/{page}.md") if kind == "sh"]
        for line in "".join(blocks).splitlines():
            command, _, file = line.partition("#")[0].partition(" > ")
            words = shlex.split(command)[1:]
            done = project.cli(*words, *["--model", "openai:scripted"] * ("draft" in words))
            assert done.status == 0, (line, done.err)
            if file:
                project.write(file.strip(), done.out)


def test_the_model_example_is_a_valid_part_of_a_suite():
    [(_, _, text)] = examples("docs/guides/choose-a-model.md")
    assert SuiteFile(cases=[], **yaml.safe_load(text)).agent.base_url


@pytest.mark.parametrize("page", ["README.md", "CONTRIBUTING.md", "CHANGELOG.md"])
def test_links_lead_somewhere(page):
    """`make docs` checks those of the other pages."""
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", (ROOT / page).read_text("utf-8"))
    assert [target for target in targets if not (ROOT / target).exists()] == []
