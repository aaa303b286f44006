import itertools

import pytest

from askfirst._models.endpoint import VARIABLES


@pytest.fixture(autouse=True)
def no_real_provider(monkeypatch):
    for variable in itertools.chain(*VARIABLES.values()):
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture
def waits(monkeypatch):
    """The seconds that retries asked to sleep for. None of them is slept."""
    asked = []

    async def record(seconds):
        asked.append(seconds)

    monkeypatch.setattr("askfirst._models.retries.sleep", record)
    return asked
