import pytest
from readers import Scripted


@pytest.fixture
def reader(server):
    return Scripted(server)
