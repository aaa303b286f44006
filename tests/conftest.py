import os

import pytest
from hypothesis import settings
from model_server import ModelServer, in_turn
from services import NO_POSTGRES, Cluster, Postgres, postgres_programs
from suites import Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_real_provider(monkeypatch):
    for provider in ("ANTHROPIC", "OPENAI"):
        monkeypatch.delenv(f"{provider}_API_KEY", raising=False)
        monkeypatch.delenv(f"{provider}_BASE_URL", raising=False)


@pytest.fixture
def project(tmp_path, monkeypatch, capfd):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    for variable in ("FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("COLUMNS", "100")
    return Project(capfd)


@pytest.fixture
def server(monkeypatch, no_real_provider):
    """Where `openai:scripted` and `anthropic:scripted` are served. Set its `script`."""
    with ModelServer(in_turn("Done.")) as running:
        for provider in ("ANTHROPIC", "OPENAI"):
            monkeypatch.setenv(f"{provider}_API_KEY", "dummy-key-0123456789")
            monkeypatch.setenv(f"{provider}_BASE_URL", running.url)
        yield running


@pytest.fixture(params=["openai", "anthropic"])
def model(request, server):
    return f"{request.param}:scripted"


@pytest.fixture(scope="session")
def postgres():
    """A server of the tests' own, on loopback."""
    if not postgres_programs():
        (pytest.fail if os.environ.get("REQUIRE_POSTGRES") else pytest.skip)(NO_POSTGRES)
    with Postgres() as running:
        yield running


@pytest.fixture
def database(postgres):
    """The URL of an empty database, with its password."""
    return postgres.new_database()


@pytest.fixture(scope="session")
def cluster():
    """A Dask scheduler and two workers, on loopback."""
    with Cluster() as running:
        yield running
