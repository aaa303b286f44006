"""The frameworks' pages and examples run. The model is scripted, and guesses."""

import json
import re
import runpy
import sys
from importlib import import_module
from pathlib import Path

import frameworks.on_openai_agents  # noqa: F401 - It turns tracing off.
import pytest
from agents import _config
from agents.models import _openai_shared
from frameworks import shop
from test_docs import examples, write_files

ROOT = Path(__file__).parents[3]


def forget_the_files():
    """Each example stands for a process of its own."""
    for name in ("shop", "agent", "measured", "careless"):
        sys.modules.pop(name, None)


@pytest.fixture(autouse=True)
def own_files(project):
    forget_the_files()
    yield
    forget_the_files()


def guessing(body):
    done = "Refunded by" in json.dumps(body["messages"])
    return "It is refunded." if done else shop.call("refund", method="card")


def run_examples(page):
    programs = [text for kind, title, text in examples(page) if kind == "python" and not title]
    assert programs
    for program in programs:
        assert "assert " in program
        exec(program, {})
        forget_the_files()


def test_a_frameworks_page_runs_and_its_agent_is_measured(
    framework, project, server, tmp_path, monkeypatch
):
    page = f"docs/integrations/{framework.replace('_', '-')}.md"
    server.script, server.strict = guessing, True
    monkeypatch.setattr(_openai_shared, "_use_responses_by_default", True)  # So that it is undone.
    _config.set_default_openai_api("chat_completions")
    monkeypatch.syspath_prepend(tmp_path)
    for each in ("docs/integrations/index.md", page):
        write_files(each, tmp_path)
    run_examples(page)
    arms = project.cli("eval", "--json").json["arms"]
    assert (arms["guess"]["passed"], arms["ask"]["passed"], arms["guess"]["errors"]) == (0, 1, 0)
    manual = (ROOT / page).read_text("utf-8")
    names = import_module(f"askfirst.adapters.{framework}").__all__
    assert [name for name in names if name not in manual] == []


def test_the_page_on_watching_runs():
    run_examples("docs/guides/watch-in-production.md")


def test_an_example_refunds_the_wrong_customer_until_it_asks(framework, monkeypatch, capfd):
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.setattr("sys.argv", ["example"])
    runpy.run_path(str(ROOT / "examples" / f"{framework}_agent.py"), run_name="__main__")
    out = capfd.readouterr().out
    [_, _, in_readme] = examples("README.md")[0]
    assert {*in_readme.splitlines()} <= {*out.splitlines()}
    without, gated = out.split("With askfirst")
    assert (re.findall(r"Refunded (\w+)", without), "email" in without) == (["W100"], False)
    assert re.findall(r"give me the email|Refunded \w+", gated) == [
        "give me the email",
        "Refunded W200",
    ]


def test_each_cell_of_the_guarantees_names_a_test_that_exists_or_states_a_limit():
    page = (ROOT / "docs/integrations/guarantees.md").read_text("utf-8")
    links = dict(re.findall(r'^\[(\w+)\]: (\S+ "\w+")$', page, re.M))
    for target in links.values():
        file, test = target.replace('"', "").split()
        assert f"def {test}(" in (ROOT / "docs/integrations" / file).read_text("utf-8"), target
    assert set(re.findall(r"\]\[(\w+)\]", page)) == {*links}
    rows = [line.split("|")[2:-1] for line in page.splitlines() if line.startswith("|")][2:]
    assert {len(cells) for cells in rows} == {4}
    for cell in (cell.strip() for cells in rows for cell in cells):
        named = re.findall(r"\]\[(\w+)\]", cell)
        assert named or re.fullmatch(r"No: .{10,}", cell), cell
