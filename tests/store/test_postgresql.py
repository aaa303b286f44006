"""Runs and the inbox in a real PostgreSQL. The agents and the model's turns are scripted."""

import hashlib
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path
from urllib.parse import quote

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from loops import POLICY, deferred
from services import HOST, PASSWORD, free_port, query
from sqlalchemy import NullPool, create_engine, make_url
from suites import ASKS, agent, ambiguous, clear

import askfirst
from askfirst import Inbox, InputError
from askfirst._store import postgresql
from askfirst._store.location import locate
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
        "host={host} port={port} dbname=db password=s3cret",
        "host={host} port={port} password='s3cret",
        "postgresql://me:x@s3cret@{nobody},{nobody}/db",
        "postgresql://me:s3cret@{nobody},{nobody}/db",
    ],
)
def test_a_url_that_fails_is_bad_input_and_shows_no_password(project, url):
    project.suite(ASKS)
    url = url.format(host=HOST, port=(port := free_port()), nobody=f"{HOST}:{port}")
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


@pytest.fixture
def guest(postgres, database):
    """The URL of another user, who has no rights yet in a store that holds one entry."""
    deferred(Inbox(database))
    other = make_url(postgres.new_database())
    return other.set(database=make_url(database).database).render_as_string(hide_password=False)


def test_a_user_with_no_right_to_the_schema_is_told_what_to_grant(project, guest):
    for command in ("inbox", "report"):
        done = project.cli(command, "--store", guest)
        assert (done.status, "GRANT USAGE ON SCHEMA askfirst" in done.err) == (2, True)


def test_a_purge_by_one_who_cannot_rewrite_the_tables_says_so(project, database, guest):
    name = make_url(guest).username
    query(database, f"GRANT USAGE ON SCHEMA askfirst TO {name}")
    query(database, f"GRANT ALL ON ALL TABLES IN SCHEMA askfirst TO {name}")
    done = project.cli("inbox", "--purge", "0s", "--unfinished", "--store", guest)
    assert (done.status, "Erased" in done.out, "owns" in done.err) == (2, False, True)
    assert Inbox(database).waiting() == []
    assert Inbox(database).purge(timedelta(0)) == 0


@pytest.mark.parametrize("statement", ["SELECT 1", "SELECT id FROM askfirst.inbox"])
def test_a_purge_that_an_open_transaction_holds_back_says_so(database, monkeypatch, statement):
    monkeypatch.setattr(postgresql, "_PATIENCE", 0.05)
    deferred(inbox := Inbox(database))
    with psycopg.connect(database) as reader:
        reader.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        reader.execute(statement)
        with pytest.raises(InputError, match=r"are deleted, but .* purge again"):
            inbox.purge(timedelta(0), unfinished=True)
    monkeypatch.undo()
    assert inbox.purge(timedelta(0)) == 0


def test_a_database_that_is_serializable_by_default(database):
    setting = "default_transaction_isolation = serializable"
    query(database, f"ALTER DATABASE {make_url(database).database} SET {setting}")
    code = "import sys, askfirst; askfirst.Inbox(sys.argv[1]).waiting()"
    command = [sys.executable, "-c", code, database]
    with psycopg.connect(database, autocommit=True) as holder:
        holder.execute("SELECT pg_advisory_lock(%s)", [postgresql._number("upgrade")])
        starting = [subprocess.Popen(command) for _ in range(2)]
        waiting = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
        while holder.execute(waiting).fetchone() != (2,) and starting[0].poll() is None:
            time.sleep(0.05)
    assert [each.wait() for each in starting] == [0, 0]


@pytest.mark.parametrize(
    "form",
    [
        "postgresql+psycopg2://{user}:{password}@{host}:{port}/{user}",
        "postgresql+asyncpg://{user}:{password}@{host}:{port}/{user}",
        "postgresql://{user}:{password}@{host}:{closed},{host}:{port}/{user}",
        "host={host} port={port} dbname={user} user={user} password={password}",
        "user = {user} password='{password}' host={host},{host} port={closed},{port}",
    ],
)
def test_each_way_to_name_a_database(project, database, monkeypatch, form):
    entry, url = deferred(Inbox(database)), make_url(database)
    parts = {"user": url.username, "password": PASSWORD, "host": HOST, "port": url.port}
    done = project.cli("inbox", "--store", form.format(**parts, closed=free_port()))
    assert (entry.id in done.out, PASSWORD in done.out, list(Path().iterdir())) == (True, False, [])
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    shown = str(locate(form.format(**parts, closed=free_port())))
    assert [each.id for each in Inbox(shown).waiting()] == [entry.id]


def test_a_sockets_folder_is_decoded(project, tmp_path):
    done = project.cli("report", "--store", f"postgresql://me@{quote(str(tmp_path), safe='')}/db")
    assert f'socket "{tmp_path}/.s.PGSQL' in done.err
