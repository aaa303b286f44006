"""`askfirst proxy` as a process: stopped, killed, and one of two."""

import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import cycle
from pathlib import Path

import httpx2
import pytest
from proxies import EMAIL, POLICY, REQUEST, TOOLS, ChatAgent, ProxyProcess, careless, proxy

from askfirst._proxy import listen


@pytest.fixture
def flags(project, upstream):
    project.write("policy.yaml", json.dumps(POLICY))
    return ["--policy", "policy.yaml", "--upstream", upstream.url]


def converse(upstream, agent):
    """All that the model was sent, and all that the user and the tools got."""
    start = len(upstream.requests)
    said = [agent.say(REQUEST), agent.say(EMAIL)]
    return said, agent.ran, upstream.requests[start:]


def test_a_kill_between_any_two_requests_changes_nothing(flags, upstream, url):
    class Killing(ChatAgent):
        def step(self):
            with ProxyProcess(*flags) as running:
                self.url = running.url
                return super().step()

    assert converse(upstream, Killing("", TOOLS)) == converse(upstream, ChatAgent(url, TOOLS))
    assert Path(".askfirst/.gitignore").exists()


def test_two_proxies_on_one_postgresql_decide_as_one(kind, upstream, url, database, postgres):
    class Alternating(kind):
        def step(self):
            self.url = next(urls)
            if len(self.replies) == 3 and kind is ChatAgent:
                postgres.stop()
                postgres.start()
            return super().step()

    with ExitStack() as both:
        urls = cycle([both.enter_context(proxy(POLICY, upstream.url, database)) for _ in "ab"])
        assert converse(upstream, Alternating("", TOOLS)) == converse(upstream, kind(url, TOOLS))


def test_sigterm_finishes_the_request_and_the_log_can_be_audited(flags, upstream, project):
    arrived, stopping = threading.Event(), threading.Event()

    def slow(body):
        arrived.set()
        stopping.wait(60)
        return careless(body)

    upstream.script = slow
    with ProxyProcess(*flags) as running, ThreadPoolExecutor() as pool:
        assert running.url.startswith("http://127.0.0.1:")
        reply = pool.submit(ChatAgent(running.url, TOOLS).say, "Export it.")
        arrived.wait(60)
        running.process.send_signal(signal.SIGTERM)
        with suppress(httpx2.TransportError):
            while httpx2.get(f"{running.url}/health", timeout=60).is_success:
                pass
        stopping.set()
        assert "tall" in reply.result()
        assert running.process.wait(60) == 0
    project.write("proxy.log", running.log)
    assert "unstated_choice" in project.cli("audit", "proxy.log", "--json").out
    assert "Export it" not in running.log


def test_bad_flags_are_named(flags, project):
    taken, url = listen("127.0.0.1", 0)
    with taken:
        for more, problem in [
            (["--port", url.rpartition(":")[2]], "already in use"),
            (["--keep", "0"], "--keep"),
            (["--upstream", "api.example.com"], "must be an http"),
            (["--policy", "absent.yaml"], "absent.yaml"),
        ]:
            done = project.cli("proxy", *flags, *more)
            assert (done.status, problem in done.err) == (2, True), done.err
