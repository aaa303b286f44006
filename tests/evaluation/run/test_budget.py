"""Cost, `--dry-run` and `--max-cost`. The model is scripted, under the name of a priced one."""

from pathlib import Path

import pytest
from suites import ASKS, agent, clear

import askfirst

PRICED, UNPRICED = {"model": "openai:gpt-4o"}, {"model": "openai:scripted"}
CASES = [clear(f"c{n}", prompt=f"Gross revenue in week {n}?") for n in range(10)]
CALL = (10 * 2.5 + 20 * 1.25 + 5 * 10) / 1e6
SPENDS = agent("task.report_cost(0.01)\nreturn '1200'")


def test_a_run_is_priced_by_its_tokens_and_a_stored_reply_is_free(project, server):
    assert project.evaluate(PRICED, CASES).run.cost.total == pytest.approx(20 * CALL)
    assert askfirst.evaluate().run.cost.total == 0


@pytest.mark.parametrize("keys", [UNPRICED, ASKS])
def test_an_unknown_price_is_never_zero(project, server, keys):
    project.suite(keys, CASES)
    assert project.cli("eval", "--dry-run", "--json").json["cost"]["total"] is None
    assert "Estimated cost: unknown" in project.cli("eval", "--dry-run").out
    assert "Cost: unknown for the agent" in project.cli("eval").out


def test_a_limit_that_cannot_be_held_is_refused(project, server):
    project.suite(UNPRICED)
    done = project.cli("eval", "--max-cost", "1")
    assert (done.status, "is unknown" in done.err, server.requests) == (2, True, [])


def test_a_dry_run_needs_no_key_and_touches_nothing(project, server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    project.suite(PRICED, CASES)
    found = project.cli("eval", "--dry-run", "--repeats", "3", "--json").json
    assert (found["episodes"], server.requests, Path(".askfirst").exists()) == (60, [], False)
    assert found["cost"]["total"] == pytest.approx(3 * askfirst.evaluate(dry_run=True).cost.total)


def test_after_a_run_the_estimate_is_what_that_cost(project):
    project.evaluate(SPENDS, CASES)
    assert askfirst.evaluate(dry_run=True).cost.total == pytest.approx(0.2)


@pytest.mark.parametrize(("keys", "each"), [(PRICED, CALL), (SPENDS, 0.01)])
def test_a_limit_stops_the_run_within_it_and_the_run_resumes(project, server, keys, each):
    project.suite(keys, CASES)
    limit = f"{7.5 * each:.8f}"
    stopped = project.cli("eval", "--max-cost", limit)
    assert (stopped.status, "raise --max-cost" in stopped.out) == (1, True)
    project.cli("eval", "--max-cost", limit)
    assert len(project.cli("report", "--json").json["episodes"]) == 7
    assert askfirst.evaluate(dry_run=True).stored == 7
    run = project.cli("eval", "--json").json["run"]
    assert (run["id"], run["finished"]) == (1, True)
    assert run["cost"]["total"] == pytest.approx(20 * each)


def test_a_limit_says_that_it_cannot_cover_an_agent_that_reports_nothing(project):
    project.suite(ASKS, CASES)
    assert "covers only what your agent reports" in project.cli("eval", "--max-cost", "1").out


@pytest.mark.parametrize("limit", ["-1", "nan"])
def test_a_bad_limit(project, limit):
    project.suite(ASKS)
    assert project.cli("eval", "--max-cost", limit).status == 2
