"""Runs and the inbox in a real PostgreSQL. The agents and the model's turns are scripted."""

import hashlib
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from loops import POLICY, deferred
from services import HOST, PASSWORD, free_port, query
from sqlalchemy import NullPool, create_engine
from suites import ASKS, agent, ambiguous, clear

import askfirst
from askfirst import Inbox, InputError
from askfirst._store.schema import metadata
from askfirst.adapters import AlreadyResumed
from askfirst.adapters.anthropic import Conversation

REFUND = {"content": [{"type": "tool_use", "id": "t2", "name": "refund", "input": {}}]}
SESSIONS = "FROM pg_stat_activity WHERE application_name = 'askfirst' AND usename = current_user"


def result(report):
    return report | {"run": report["run"] | {"started": None}}


def test_awkward_ids_and_values_give_the_same_run_as_in_sqlite(project, database):
    long = "".join(hashlib.sha256(bytes([n])).hexdigest() for n in range(200))  # It cannot shrink.
    ids = ["a\0b", "a\0c", long, long + "x", "sha256:" + hashlib.sha256(b"a\0b").hexdigest(), "été"]
    odd = agent("""
        await task.call(lambda: [float("nan"), "\\0"])
        return "1200 \\0 \\udcff"
    """)
    project.suite(odd, [clear(id, context={"note": "\0"}) for id in ids])
    here, there = (project.cli("eval", "--json", *s).json for s in ([], ["--store", database]))
    assert result(there) == result(here)
    assert [each["passed"] for each in there["episodes"]] == [True] * 12
    shown = project.cli("report", "--json", "--case", long, "--store", database).json
    assert [each["case"] for each in shown["episodes"]] == [long, long]


def test_a_run_is_resumed_rescored_and_compared_there(project, database):
    project.suite(agent("task.report_cost(1)\nreturn 1200"), [clear("a\0"), ambiguous()])
    assert not askfirst.evaluate(store=database, max_cost=2).run.finished
    assert askfirst.evaluate(store=database, dry_run=True).stored == 2
    assert askfirst.evaluate(store=database).run.cost.total == 4
    assert askfirst.evaluate(store=database, rescore=1).run.id == 2
    done = project.cli("compare", f"{database}:1", database, "--json")
    assert (done.json["moved"], PASSWORD in done.out) == ([], False)
    assert "There is no run" in project.cli("report", "9" * 17, "--store", database).err


def test_the_migrations_give_the_schema_and_leave_an_applications_tables_alone(project, database):
    query(
        database, "CREATE TABLE runs (miles int); CREATE TABLE alembic_version (version_num text)"
    )
    assert "There are no stored runs" in project.cli("report", "--store", database).err
    project.suite(ASKS)
    askfirst.evaluate(store=database)
    assert query(database, "SELECT count(*) FROM public.alembic_version") == [(0,)]
    url = database.replace("postgresql", "postgresql+psycopg") + "?options=-csearch_path=askfirst"
    with create_engine(url, poolclass=NullPool).connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
    query(database, "UPDATE alembic_version SET version_num = '9999'")
    done = project.cli("eval", "--store", database)
    assert (done.status, "Upgrade askfirst" in done.err, PASSWORD in done.err) == (2, True, False)


def test_no_output_holds_the_password(project, database):
    project.suite(ASKS)
    deferred(Inbox(database))
    bare = database.replace(f":{PASSWORD}", "")
    for url in (database, f"{bare}?password={PASSWORD}"):
        for command in (["eval", "--html", "page.html"], ["inbox"]):
            done = project.cli(*command, "--store", url)
            assert f"--store {bare}" in " ".join(done.out.split())
            assert PASSWORD not in done.out + done.err + Path("page.html").read_text()
    refused = project.cli("report", "--store", database.replace(PASSWORD, "mistaken"))
    assert (refused.status, "mistaken" in refused.err) == (2, False)
    assert "password authentication failed" in refused.err


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:s3cret@{nobody}/db",
        "postgres://me@{nobody}/db?password=s3cret",
        "postgresql://me:x@s3cret@{nobody}/db",
        "postgresql://{nobody}s3cret/db",
        "postgresql:/me:s3cret@{nobody}/db",
        "mysql://me:s3cret@{nobody}/db",
        "dbname=db password=s3cret",
    ],
)
def test_a_url_that_fails_is_bad_input_and_shows_no_password(project, url):
    project.suite(ASKS)
    url = url.format(nobody=f"{HOST}:{free_port()}")
    for command in (["eval", "--store"], ["inbox", "--store"], ["compare"], ["report"]):
        done = project.cli(*command, url)
        assert (done.status, "store" in done.err, "s3cret" in done.err) == (2, True, False)
    assert not list(Path().rglob("*s3cret*"))


def test_a_missing_driver_gives_the_install_command(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    done = project.cli("report", "--store", f"postgresql://{HOST}:{free_port()}/db")
    assert (done.status, "pip install 'askfirst[postgres]'" in done.err) == (2, True)


def test_entries_are_deferred_at_once_answered_resumed_once_and_purged(database):
    inbox = Inbox(database, label="a\0b", expires_after=timedelta(days=1))
    with ThreadPoolExecutor(4) as pool:
        first, second, *others = pool.map(deferred, [inbox] * 4)
    for entry in (first, second):
        assert inbox.answer(entry.id, "voucher\0").label == "a\0b"
    with Conversation.resume(POLICY, inbox, first.id) as chat:
        with pytest.raises(AlreadyResumed, match="being resumed elsewhere"):
            Conversation.resume(POLICY, inbox, first.id).__enter__()
        chat.tool_use({"content": [{"type": "text", "text": "Noted."}]})
    assert inbox.get(first.id).text == "Noted."
    assert {each.id for each in inbox.waiting()} == {each.id for each in others}
    with Conversation.resume(POLICY, inbox, second.id):
        assert inbox.purge(timedelta(0), unfinished=True) == 3
    assert [each.id for each in inbox.ready()] == [second.id]


def test_a_resume_that_has_lost_its_lock_starts_no_write(database):
    inbox = Inbox(database)
    entry = inbox.answer(deferred(inbox).id, "voucher")
    with Conversation.resume(POLICY, inbox, entry.id) as stale:
        query(database, f"SELECT pg_terminate_backend(pid, 5000) {SESSIONS}")
        with Conversation.resume(POLICY, inbox, entry.id) as fresh:
            with pytest.raises(InputError, match="cannot be used"):
                list(stale.tool_use(REFUND))
            assert next(iter(fresh.tool_use(REFUND))).args == {"method": "voucher"}
    assert query(database, "SELECT count(*) FROM writes") == [(1,)]
    assert inbox.purge(timedelta(0), unfinished=True) == 1
