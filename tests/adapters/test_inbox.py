import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from loops import POLICY, deferred

from askfirst import Inbox, InputError
from askfirst.adapters.anthropic import Conversation

NOW, DAY = timedelta(0), timedelta(days=1)


def finish(inbox, entry, reply="voucher"):
    inbox.answer(entry.id, reply)
    with Conversation.resume(POLICY, inbox, entry.id) as chat:
        chat.tool_use({"content": [{"type": "text", "text": f"Noted: {reply}."}]})


def test_an_entry_waits_is_answered_elsewhere_and_is_then_ready(tmp_path):
    entry = deferred(Inbox(tmp_path / "a.db", label="ticket 7", expires_after=DAY))
    other = Inbox(f"sqlite:///{tmp_path}/a.db")
    assert (other.waiting(), other.ready()) == ([entry], [])
    assert (entry.label, entry.adapter) == ("ticket 7", "anthropic")
    assert abs(entry.expires - entry.created - DAY) < timedelta(seconds=1)
    assert (entry.questions[0].options, entry.questions[0].round) == (["card", "voucher"], 1)
    answered = other.answer(entry.id, "voucher")
    assert (answered.state, answered.replies) == ("answered", {"method": "voucher"})
    assert (other.waiting(), other.ready()) == ([], [answered])


@pytest.mark.parametrize(
    ("replies", "error"),
    [
        ({"q1": "Sam"}, "no reply about q2"),
        ({"q1": "Sam", "q2": "", "q3": ""}, "No question is about 'q3'"),
        (["Sam", "Leeds"], "of type list"),
    ],
)
def test_replies_that_do_not_fit_change_nothing(inbox, replies, error):
    entry = deferred(inbox, "Who?", "Where?")
    with pytest.raises(InputError, match=error):
        inbox.answer(entry.id, replies)
    assert inbox.get(entry.id) == entry


@pytest.mark.parametrize("id", ["0123456789abcdef", "", "../inbox.db", "' OR 1 --", "\udcff", 7])
def test_an_unknown_entry_takes_no_answer(inbox, id):
    entry = deferred(inbox)
    with pytest.raises(InputError, match="has no entry"):
        inbox.answer(id, "card")
    assert inbox.waiting() == [entry]


def test_an_expired_entry_takes_no_answer_and_is_ready(tmp_path):
    inbox = Inbox(tmp_path / "a.db", expires_after=NOW)
    entry = deferred(inbox)
    with pytest.raises(InputError, match="expired at"):
        inbox.answer(entry.id, "card")
    assert (entry.state, inbox.waiting(), inbox.ready()) == ("expired", [], [entry])


def test_of_answers_given_at_once_one_stands_and_the_others_are_told(inbox):
    def answer(reply):
        try:
            return inbox.answer(entry.id, reply).replies
        except InputError as error:
            return str(error)

    entry = deferred(inbox)
    with ThreadPoolExecutor(6) as pool:
        outcomes = list(pool.map(answer, "abcdef"))
    assert outcomes.count(inbox.get(entry.id).replies) == 1
    assert sum("already answered" in each for each in outcomes) == 5


def test_agents_may_defer_at_once_to_a_store_that_is_not_there_yet(inbox):
    with ThreadPoolExecutor(6) as pool:
        ids = {entry.id for entry in pool.map(deferred, [inbox] * 6)}
    assert {entry.id for entry in inbox.waiting()} == ids


def test_every_file_is_the_owners_alone_even_if_another_made_the_store(inbox, tmp_path):
    (tmp_path / "inbox.db").touch()
    (tmp_path / "inbox.db").chmod(0o666)
    entry = inbox.answer(deferred(inbox).id, "card")
    with Conversation.resume(POLICY, inbox, entry.id):
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*")}
    files = ["inbox.db", "inbox.db-wal", "inbox.db-shm", entry.id]
    assert modes == {**dict.fromkeys(files, 0o600), "inbox.db-locks": 0o700}


def test_purged_text_is_in_no_file_and_unfinished_entries_stay(inbox, tmp_path):
    def everything():
        return b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())

    kept = deferred(inbox, prompt="keep-this")
    with closing(sqlite3.connect(tmp_path / "inbox.db")) as other:
        other.execute("SELECT * FROM inbox").fetchall()  # It keeps the log from being removed.
        finish(inbox, deferred(inbox, prompt="secret-request " * 900), "secret-reply")
        assert inbox.purge(DAY) == 0
        assert b"secret-reply" in everything()
        assert inbox.purge(NOW) == 1
        assert b"secret" not in everything()
        assert inbox.waiting() == [kept]
        assert inbox.purge(NOW, unfinished=True) == 1
        assert b"keep-this" not in everything()
    assert list((tmp_path / "inbox.db-locks").iterdir()) == []


def test_an_entry_is_not_purged_while_it_is_being_resumed(inbox):
    entry = inbox.answer(deferred(inbox).id, "card")
    with Conversation.resume(POLICY, inbox, entry.id):
        assert inbox.purge(NOW, unfinished=True) == 0
    assert inbox.ready() == [entry]


def test_an_entry_from_a_newer_release_is_refused(inbox, tmp_path):
    entry = deferred(inbox)
    with closing(sqlite3.connect(tmp_path / "inbox.db")) as database, database:
        database.execute("UPDATE inbox SET about = json_set(about, '$.version', 99)")
    with pytest.raises(InputError, match="Upgrade askfirst"):
        inbox.answer(entry.id, "card")


def test_a_store_of_the_first_release_gains_the_inbox(inbox, tmp_path):
    inbox.waiting()
    with closing(sqlite3.connect(tmp_path / "inbox.db")) as database:
        database.executescript(
            "DROP TABLE writes; DROP TABLE inbox; DROP TABLE snapshots;"
            "UPDATE alembic_version SET version_num = '0001'"
        )
    assert [deferred(inbox)] == inbox.waiting()


@pytest.mark.parametrize("span", [3600, -DAY, timedelta.max])
def test_a_span_of_time_must_be_one(inbox, span):
    with pytest.raises(InputError, match="must be a timedelta"):
        Inbox(expires_after=span)
    with pytest.raises(InputError, match="must be a timedelta"):
        inbox.purge(span)
