"""Logs as they are really saved, broken ones, and large ones."""

import gzip
import io
import json
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from logs import CARELESS, POLICY, agent, audit, line, ran, user

from askfirst._audit.io import json_stream, reading, spool

TWO = [{"id": name, "messages": CARELESS} for name in "ab"]
LINES = line(id="a") + line(id="b")
ROWS = [{"conversation_id": name, **each} for each in CARELESS for name in "ab"]
PROPERTY = settings(
    max_examples=80,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def ids_with_findings(done):
    return [each["id"] for each in done.json["transcripts"] if len(each["findings"]) == 1]


def skipped(done):
    return [(each["line"], each["reason"]) for each in done.json["summary"]["skipped"]]


@pytest.mark.parametrize(
    "text",
    [
        LINES.rstrip(),
        "\n\n" + LINES.replace("\n", "\r\n\r\n"),
        LINES.replace("\n", ""),
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        gzip.compress(LINES.encode()),
        gzip.compress(line(id="a").encode()) + gzip.compress(line(id="b").encode()),
        json.dumps(TWO),
        json.dumps(TWO, indent=2),
        "[\n" + ",\n".join(LINES.splitlines()) + "\n]",
        "[" + ",\n".join(LINES.splitlines()) + "]",
        "\n".join(json.dumps(each, indent=1) for each in TWO),
        json.dumps({"conversations": TWO}, indent=2),
        "".join(line(json.dumps(CARELESS), name) for name in "ab"),
        "".join(line(json.dumps(CARELESS, indent=1), name) for name in "ab"),
        "\n".join(map(json.dumps, ROWS)),
        json.dumps(ROWS),
        json.dumps({"data": ROWS}, indent=2),
        json.dumps({"items": ROWS}),
        "\n".join(json.dumps({"data": page}) for page in (ROWS[:6], ROWS[6:])),
        "\n".join(json.dumps(so_far) for so_far in (ROWS[:8], ROWS)),
        LINES.replace('"user"', '"User"').replace('"assistant"', '"ASSISTANT"'),
    ],
    ids=lambda _: "",
)
def test_any_way_of_saving_gives_the_same_result(project, text):
    done = audit(project, text, "--json", name="export")
    assert (ids_with_findings(done), skipped(done)) == (["a", "b"], [])


def test_standard_input_is_read_twice_for_a_draft(project, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(LINES.encode()))))
    assert ids_with_findings(project.cli("audit", "-", "--json")) == ["a", "b"]


def test_a_folder_is_read_to_any_depth_and_each_file_once(project):
    Path("logs/old").mkdir(parents=True)
    Path("logs/old/agent.log.1").write_text(line(id="b"))
    Path("logs/A.JSONL.gz").write_bytes(gzip.compress(line(id="a").encode()))
    Path("logs/.hidden.json").write_text(line())
    done = project.cli("audit", "logs", "logs/A.JSONL.gz", "--policy", POLICY, "--json")
    assert (ids_with_findings(done), done.err) == (["a", "b"], "")


def test_the_files_of_a_folder_that_are_passed_over_are_named(project):
    Path("logs").mkdir()
    Path("logs/export").write_text(f"[ {line().strip()} ]")
    Path("logs/README.md").write_text("[The logs](here)")
    Path("logs/march.csv").write_text("role,content")
    done = project.cli("audit", "logs", "--policy", POLICY, "--json")
    [warning] = done.json["summary"]["warnings"]
    assert ids_with_findings(done) == ["t1"]
    assert all(each in warning for each in ("2 files", "README.md", "march.csv"))


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("wrap", [list, lambda items: {"data": items, "page": {"next": None}}])
def test_each_bad_item_of_a_list_is_counted_and_spoils_no_other(project, wrap, indent):
    nameless = {"messages": [{"role": "assistant", "tool_calls": [{}]}]}
    items = [nameless, TWO[0], {"messages": None}, {"messages": '[{"role": "us'}, None, TWO[1]]
    done = audit(project, json.dumps(wrap(items), indent=indent), "--json")
    assert (ids_with_findings(done), len(skipped(done))) == (["a", "b"], 4)


@pytest.mark.parametrize("first", [True, False])
@pytest.mark.parametrize(
    ("broken", "reason"),
    [
        (line().encode()[:70], "cut short"),
        (b"Exported on Monday", "not valid JSON"),
        (b'{"id": "caf\xe9", "messages": []}', "not UTF-8"),
        (b'{"level": "info"}', "has the keys 'level'"),
        (b"null", "holds no messages"),
        (b'{"messages": ' + b"[" * 100_000, "nested too deeply"),
        (b'{"n": ' + b"9" * 5000 + b"}", "number that is too long"),
        (line([{"role": "assistant", "tool_calls": [{}]}]).encode().strip(), "lacks the key"),
        (line([{"role": "assistant", "tool_calls": 7}]).encode().strip(), "not of the shape"),
        (
            line([{"role": "model", "content": [{"invoke": {}}]}]).encode().strip(),
            "invoke",
        ),
        (line(context={"today": "soon"}).encode().strip(), "Write a date"),
    ],
    ids=lambda _: "",
)
def test_a_broken_line_is_reported_and_the_rest_is_read(project, broken, reason, first):
    parts = [line(id="a").encode(), line(id="b").encode()]
    parts.insert(0 if first else 1, broken + b"\n")
    done = audit(project, b"".join(parts), "--json")
    [(number, why)] = skipped(done)
    assert (ids_with_findings(done), number) == (["a", "b"], 1 if first else 2)
    assert reason in why
    assert f"log.jsonl, line {number}" in done.err


@pytest.mark.parametrize("policy", [POLICY, None])
@pytest.mark.parametrize("depth", [300, 800])
def test_deep_nesting_in_a_call_or_a_result_spoils_no_other_line(
    project, monkeypatch, depth, policy
):
    monkeypatch.setattr(reading, "_WORTH_A_PROCESS", 0 if depth > 500 and not policy else 4)
    deep = json.loads('{"a":' * depth + "1" + "}" * depth)
    calls = (ran("get_customer", deep, name="Sam"), ran("get_customer", "None.", name=deep))
    log = "".join(line(CARELESS + each, str(n)) for n, each in enumerate(calls))
    done = audit(project, log + line(id="b"), "--json", "--jobs", "2", policy=policy)
    assert "b" in ids_with_findings(done)
    assert {why for _, why in skipped(done)} <= {"it is nested too deeply"}
    assert done.json["summary"]["with_findings"] + len(skipped(done)) == 3  # None looks clean.


def test_a_message_that_is_not_understood_is_reported_and_its_conversation_read(project):
    done = audit(project, line([*CARELESS, {"role": "critic", "content": "Bad."}]), "--json")
    assert ids_with_findings(done) == ["t1"]
    assert "message 6 has the unknown role 'critic'" in done.err


def test_a_broken_item_of_a_printed_list_spoils_no_other(project):
    text = json.dumps([TWO[0], {"id": "BROKEN"}, TWO[1], TWO[0]], indent=2)
    done = audit(project, text.replace('"BROKEN"', "BROKEN")[:-200], "--json")
    assert ids_with_findings(done) == ["a", "b"]
    assert [why.split(",")[0] for _, why in skipped(done)] == [
        "it is not valid JSON (Expecting value)",
        "it is JSON that is cut short",
    ]


def test_a_title_above_a_printed_list_is_skipped(project):
    done = audit(project, "// Exported on Monday\n" + json.dumps(TWO, indent=2), "--json")
    assert (ids_with_findings(done), [number for number, _ in skipped(done)]) == (["a", "b"], [1])


def test_a_gzip_file_that_is_cut_short_is_read_as_far_as_it_goes(project):
    whole = gzip.compress("".join(line(id=str(n)) for n in range(60)).encode())
    done = audit(project, whole[:-30], "--json")
    assert 30 < len(ids_with_findings(done)) < 60
    assert "the rest of the file cannot be read" in done.err


@pytest.mark.parametrize(
    "text", ["", "[]", "a,b\n1,2\n", '{"a": 1}', b"\x89PNG\xff", line(user("Hi"))]
)
def test_when_nothing_can_be_read_it_lists_the_formats(project, text):
    done = audit(project, text, "--json")
    assert (done.status, done.out) == (2, "")
    assert all(name in done.err for name in ("log.jsonl", "openai-chat", "otel", "claude-code"))


def test_a_format_that_does_not_fit_is_refused_and_loses_no_call(project):
    assert ids_with_findings(audit(project, LINES, "--json", "--format", "OpenAI_chat")) == [
        "a",
        "b",
    ]
    for name, cause in [("anthropic", "holds openai-chat messages"), ("otle", "Did you mean otel")]:
        done = audit(project, LINES, "--format", name)
        assert (done.status, cause in done.err) == (2, True)


def test_a_conversation_over_the_limit_is_skipped(project, monkeypatch):
    for module in (json_stream, spool):
        monkeypatch.setattr(module, "MAX_RECORD", 2000)
    rows = "".join(json.dumps(each) + "\n" for each in CARELESS * 5)
    done = audit(project, line(CARELESS * 5) + rows + LINES, "--json")
    assert ids_with_findings(done) == ["a", "b"]
    assert [(number, "over the limit" in why) for number, why in skipped(done)] == [
        (1, True),
        (2, True),
    ]


def test_a_conversation_with_an_id_is_never_taken_for_the_start_of_another(project):
    done = audit(project, line(CARELESS[:4], "a", model="m") + line(id="b", model="m"), "--json")
    assert ids_with_findings(done) == ["a", "b"]


def test_several_processes_give_what_one_does(project, monkeypatch):
    monkeypatch.setattr(reading, "_BATCH", 2000)
    text = "".join(line(id=str(n)) + "broken\n" for n in range(30)) + "\n".join(
        map(json.dumps, ROWS)
    )
    one, two = (audit(project, text, "--json", "--jobs", n, policy=None).json for n in "12")
    assert one == two
    assert (one["summary"]["findings"], one["summary"]["skipped_count"]) == (32, 30)


WORDS = st.sampled_from(
    """role content type user assistant tool messages input output name id tool_calls function
    arguments parts part_kind tool-call tool_use tool_result message sessionId attributes traceId
    spans gen_ai.input.messages gen_ai.tool.name tools context text ai kwargs lc ask_user questions
    function_call system \ud800""".split()  # noqa: SIM905
)
VALUES = st.recursive(
    WORDS | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=5),
    max_leaves=15,
)


def paths(value, path=()):
    yield path
    inner = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value)
        if isinstance(value, list)
        else ()
    )
    for key, each in inner:
        yield from paths(each, (*path, key))


SEED = {"messages": CARELESS, "tools": [{"name": "x", "parameters": {}}], "context": {"a": 1}}


@PROPERTY
@given(VALUES, st.sampled_from(list(paths(SEED))[1:]), VALUES)
def test_no_json_crashes_it_or_spoils_another_line(project, value, path, replacement):
    mutant = holder = json.loads(json.dumps(SEED))
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = replacement
    text = f"{line(agent('Hello.'), 'kept')}{json.dumps(value)}\n{json.dumps(mutant)}\n"
    assert audit(project, text, "--json", policy=None).json["transcripts"][0]["id"] == "kept"


@PROPERTY
@given(st.integers(21, 400), st.sampled_from([None, 0, 2, "\t"]))
def test_a_printed_list_is_cut_into_the_same_items_wherever_a_chunk_ends(
    project, monkeypatch, chunk, indent
):
    monkeypatch.setattr(json_stream, "_CHUNK", chunk)
    done = audit(project, json.dumps(TWO, indent=indent), "--json")
    assert (ids_with_findings(done), skipped(done)) == (["a", "b"], [])
