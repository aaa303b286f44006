import time

import pytest
from model_server import Fail, Hang, in_turn
from troubles import FAULTS, Unreliable, guesser, stored, write_suite

import askfirst


@pytest.fixture
def play(model, server, tmp_path, monkeypatch):
    def play(name, script, count, agent=None, **keys):
        folder = write_suite(tmp_path / name, count, {"model": model, **(agent or {})}, **keys)
        monkeypatch.chdir(folder)
        server.script = script
        return askfirst.evaluate(), stored(folder)

    return play


def test_three_faults_in_ten_change_nothing(play, waits):
    clean, expected = play("clean", guesser, 10)
    faulty, episodes = play("faulty", script := Unreliable(seed=1), 10, {"request_timeout": 1})
    assert set(script.counts) == {"answered", *FAULTS}
    assert len(waits) >= script.counts.total() - script.counts["answered"]
    assert (len(episodes), clean.gain.estimate) == (20, 0.5)
    assert (episodes, faulty.arms, faulty.gain) == (expected, clean.arms, clean.gain)


def test_a_hang_and_a_long_wait_do_not_use_up_the_episodes_time(play):
    troubles = iter([Hang(), Fail(429, headers={"Retry-After": "2"})])
    report, _ = play("run", lambda body: next(troubles, None) or guesser(body), 1, timeout=1.5)
    assert [each.answer for each in report.episodes] == ["Revenue was 1200.", "Revenue was 900."]


def test_slow_replies_do_use_it_up(play):
    report, _ = play("run", lambda body: time.sleep(0.3) or guesser(body), 1, timeout=0.5)
    assert all(each.error for each in report.episodes)


def test_a_wrong_key_stops_the_run_with_calls_still_under_way(play, server, tmp_path):
    with pytest.raises(askfirst.InputError, match="_API_KEY"):
        play("run", in_turn(Hang(), Hang(), Fail(401), Hang()), 50, concurrency=4)
    assert len(server.requests) <= 4
    assert stored(tmp_path / "run") == {}
