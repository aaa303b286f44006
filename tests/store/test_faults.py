"""Short forms of benchmarks/recovery.py. The model is scripted."""

import sys
from random import Random

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="These faults need Linux.")
mishaps = pytest.importorskip("mishaps")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with mishaps.Lab(tmp_path_factory.mktemp("lab"), size=24) as ready:
        yield ready


def test_a_run_that_is_killed_again_and_again_ends_as_a_clean_one(lab):
    assert mishaps.kills(lab, Random(1), most=4).total() > 0


@pytest.mark.parametrize("same_suite", [True, False], ids=["one suite", "two suites"])
def test_two_runs_in_one_folder_each_end_as_a_clean_one(lab, same_suite):
    mishaps.two_at_once(lab, same_suite)


def test_two_runs_in_one_database_each_end_as_a_clean_one(lab, database):
    mishaps.two_at_once(lab, True, database)


@pytest.mark.parametrize("freed_in_time", [True, False], ids=["waited out", "resumed"])
def test_a_full_disk_loses_nothing(lab, freed_in_time):
    mishaps.full_disk(lab, Random(0), freed_in_time=freed_in_time)


def test_a_database_crash_that_outlasts_the_time_out_makes_no_episode_an_error(lab, postgres):
    mishaps.database_restart(lab, Random(0), postgres, "immediate", down=3, timeout=3)


def test_a_cluster_with_postgresql_loses_a_worker_and_gives_the_same_result(lab, cluster, database):
    mishaps.killed_worker(lab, Random(0), cluster, database)
