"""Where a store's file goes."""

from pathlib import Path

import pytest
from loops import deferred

from askfirst import Inbox


@pytest.mark.parametrize("given", ["~/a.db", "sqlite:///~/a.db"])
def test_a_tilde_is_the_home_folder(project, monkeypatch, tmp_path, given):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    deferred(Inbox(given))
    assert (Path("home/a.db").exists(), Path("~").exists()) == (True, False)


def test_a_store_that_a_release_put_in_a_folder_named_tilde_still_opens(project, monkeypatch):
    monkeypatch.setenv("HOME", str(Path("home").absolute()))
    entry = deferred(Inbox(Path("~/a.db").absolute()))
    assert [each.id for each in Inbox("~/a.db").waiting()] == [entry.id]
