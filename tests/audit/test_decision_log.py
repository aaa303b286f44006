"""The audit of a live gate's own log, as the application's logging or tracing wrote it."""

import io
import json
import logging
from pathlib import Path

import pytest
from logs import audit, line
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from askfirst.adapters.anthropic import Conversation

POLICY = {"tools": {"refund": {"args": {"method": {"choices": ["card", "voucher"]}}}}}
REQUESTS = ["Refund it.", "Refund it to my card.", "Refund it to my card.", "A voucher, please."]
REFUNDS = {
    "tool": "refund",
    "enforced": False,
    "unlisted": False,
    "calls": 4,
    "interrupted": 2,
    "share": 0.5,
    "reasons": [
        {"rule": "unstated_choice", "fact": "method", "kind": "ask", "count": 1}
        | {"examples": ["chat-0"]},
        {"rule": "contradicts_user", "fact": "method", "kind": "deny", "count": 1}
        | {"examples": ["chat-3"]},
    ],
}


class AsJson(logging.Formatter):
    def __init__(self, wrap):
        super().__init__()
        self.wrap = wrap

    def format(self, record):
        return json.dumps(self.wrap(record))


class Quoted(AsJson):
    def format(self, record):
        return f"level=info msg={self.wrap(record.getMessage())}"


def watch(**options):
    for number, request in enumerate(REQUESTS):
        logging.getLogger("askfirst.decisions").info("A line of the application's, {unclosed")
        chat = Conversation(POLICY, enforce=False, conversation_id=f"chat-{number}", **options)
        chat.hear(request)
        use = {"type": "tool_use", "id": "1", "name": "refund", "input": {"method": "card"}}
        list(chat.tool_use({"content": [use]}))


@pytest.fixture
def logged(caplog):
    def run(formatter, **options):
        caplog.set_level(logging.INFO, "askfirst.decisions")
        handler = logging.StreamHandler(text := io.StringIO())
        handler.setFormatter(formatter)
        logging.getLogger("askfirst").addHandler(handler)
        watch(**options)
        logging.getLogger("askfirst").removeHandler(handler)
        return text.getvalue()

    return run


@pytest.mark.parametrize("log_content", [False, True])
@pytest.mark.parametrize(
    "formatter",
    [
        logging.Formatter(logging.BASIC_FORMAT),
        logging.Formatter("[%(asctime)s] %(message)s (%(filename)s)\n  and a second line"),
        AsJson(lambda record: getattr(record, "askfirst", {"event": "other"})),
        AsJson(lambda record: {"level": "INFO", "message": record.getMessage()}),
        AsJson(lambda r: {"message": r.getMessage(), "askfirst": getattr(r, "askfirst", None)}),
        AsJson(lambda record: {"log": json.dumps({"message": record.getMessage()}) + "\n"}),
        AsJson(lambda r: {"role": hasattr(r, "askfirst") and "web", "message": r.getMessage()}),
        Quoted(json.dumps),
        Quoted(lambda text: json.dumps(json.dumps(text))),
        Quoted(lambda text: '"' + text.replace('"', '""') + '"'),
    ],
    ids=lambda _: "",
)
def test_each_way_of_logging_gives_the_same_shares(project, logged, formatter, log_content):
    done = audit(project, logged(formatter, log_content=log_content), "--json", policy=None)
    assert done.json["summary"]["decisions"] == {
        "conversations": 4,
        "interrupted": 2,
        "tools": [REFUNDS],
    }
    assert done.err == ""


@pytest.mark.parametrize("settings", [{"port": 80}, [{"port": 80}], [80, 443]])
@pytest.mark.parametrize("form", ["INFO %(message)s", "[%(asctime)s] %(message)s"])
def test_printed_json_among_the_lines_hides_no_decision(project, logged, settings, form):
    text = f"INFO settings:\n{json.dumps(settings, indent=2)}\n{logged(logging.Formatter(form))}"
    done = audit(project, text, "--json")
    assert (done.json["summary"]["decisions"]["tools"], done.err) == ([REFUNDS], "")


def test_broken_json_among_the_lines_hides_no_decision(project, logged):
    text = '[\n  {\n    "port": <Port 80>\n' + logged(logging.Formatter())
    assert audit(project, text, "--json").json["summary"]["decisions"]["tools"] == [REFUNDS]


def test_a_log_in_a_folder_is_read_however_late_its_first_decision_comes(project, logged):
    Path("logs").mkdir()
    Path("logs/app.log").write_text(f"GET /{'a' * 10_000}\n" * 150 + logged(logging.Formatter()))
    assert project.cli("audit", "logs", "--json").json["summary"]["decisions"]["tools"] == [REFUNDS]


def test_span_events_give_the_same_shares_however_often_they_are_exported(project):
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    with provider.get_tracer("shop").start_as_current_span("request"):
        watch()
    spans = "\n".join(each.to_json() for each in exporter.get_finished_spans() * 2)
    assert audit(project, spans, "--json").json["summary"]["decisions"]["tools"] == [REFUNDS]


def test_the_terminal_says_the_share_and_why(project, logged):
    Path("logs").mkdir()
    Path("logs/app.log").write_text(logged(logging.Formatter()))
    done = project.cli("audit", "logs", "--fail-on", "unstated_choice")
    assert all(each in done.out for each in ("2 (50%)", "1 ask: unstated_choice", "chat-0"))
    assert "would have interrupted 2 of 4 calls" in done.out
    assert "drafted" not in done.out
    assert done.status == 1
    assert project.cli("audit", "logs", "--fail-on", "round_cap").status == 0


def test_the_page_shows_the_shares(project, logged):
    audit(project, logged(logging.Formatter()), "--html", "page.html", policy=None)
    assert "<td>4</td><td>2 (50%)</td>" in Path("page.html").read_text("utf-8")


def test_a_record_that_is_cut_short_is_reported_beside_the_conversations(project, logged):
    text = logged(logging.Formatter()) + line() + "kind=ask rule=unstated_choice subj"
    summary = audit(project, text, "--json").json["summary"]
    assert [each["reason"] for each in summary["skipped"]] == ["it is a decision that is cut short"]
    assert (summary["findings"], summary["decisions"]["tools"]) == (1, [REFUNDS])


def test_an_application_log_with_no_decision_is_refused(project):
    assert audit(project, "INFO:app:started\n").status == 2
