import pytest
from proxies import AGENTS, POLICY, careless, proxy


@pytest.fixture(params=AGENTS, ids=["chat", "responses", "messages"])
def kind(request):
    return request.param


@pytest.fixture
def upstream(server):
    server.script, server.strict = careless, True
    return server


@pytest.fixture
def url(upstream, tmp_path):
    with proxy(POLICY, upstream.url, tmp_path / "proxy.db") as running:
        yield running
