from contextlib import suppress
from typing import Annotated, Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from askfirst._errors import InputError
from askfirst._files.documents import Document, read_yaml


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Finds(Strict):
    entity: str
    id: str = "@"


class Tool(Strict):
    effect: Literal["read", "write"] = "write"
    finds: Annotated[list[Finds], BeforeValidator(lambda v: v if type(v) is list else [v])] = []


class Agent(Strict):
    model: str

    @field_validator("model")
    @classmethod
    def known(cls, model):
        if model != "local":
            raise ValueError("Use 'local'.")
        return model


class Settings(Strict):
    max_rounds: int | None = Field(2, ge=0)
    tools: dict[str, Tool] = {}
    agent: Agent | None = None
    user: str | Agent = "rules"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "a.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_yaml(tmp_path / "a.yaml")

    return read


@pytest.mark.parametrize("text", ["yes", "No", "on", "off", "2024-06-13", "12:30", "007", "12e45"])
def test_what_looks_like_text_stays_text(read, text):
    assert read(f"a: {text}").data == {"a": text}


def test_json_values_keep_their_types_and_keys_are_text(read):
    data = read("1: [true, False, null, -3, 2.5, '4', !!str 5]").data
    assert data == {"1": [True, False, None, -3, 2.5, "4", "5"]}


def test_merges_give_way_to_own_keys_and_earlier_merges(read):
    data = read("a: &a {x: 1, y: 1}\nb: &b {x: 2, z: 2}\nc: {y: 3, <<: [*a, *b]}").data
    assert data["c"] == {"x": 1, "y": 3, "z": 2}


def test_where_gives_the_nearest_known_line(read):
    document = read("# note\na:\n  - x\n  - b: 1\n    c: 2\n")
    assert document.where("a", 1, "c").endswith("a.yaml, line 5")
    assert document.where("a", 1, "absent").endswith("a.yaml, line 4")


def test_a_file_of_comments_is_an_empty_mapping(read):
    assert read("# nothing\n").validate(Settings) == Settings()


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_round: 1", "line 1: max_round: unknown key. Did you mean 'max_rounds'?"),
        ("zzz: 1", "The keys here are 'max_rounds', 'tools', 'agent', 'user'."),
        ("tools:\n  t:\n    efect: read", "line 3: tools.t.efect: unknown key. Did you mean"),
        ("tools:\n  t:\n    finds:\n      entiti: x", "line 4: tools.t.finds.entiti: unknown"),
        (
            "tools: {t: {finds: [{entity: x, idd: y}]}}",
            "finds[0].idd: unknown key. Did you mean 'id'",
        ),
        ("user:\n  modle: local", "line 2: user.modle: unknown key. Did you mean 'model'?"),
        ("user: [1]", "user: expected text or keys and values, but found [1]."),
        ("\nagent: {}", "line 2: agent: the key 'model' is missing."),
        ("agent:\n  model: x", "line 2: agent.model: Use 'local'."),
        ("agent: {model: 4}", "expected text, but found 4. Put it in quotes."),
        ("tools: {t: {effect: reed}}", "expected 'read' or 'write', but found 'reed'."),
        ("max_rounds: -1", "should be greater than or equal to 0, but found -1."),
        (" \n", "a.yaml is empty"),
        ("```yaml\na: 1\n```", "wrapped in a Markdown code fence"),
        ("- a", "line 1: expected keys and values, but found ['a']."),
        ("a: 1\nb: 2\na: 3", "line 3: 'a' is already set on line 1."),
        ("a: 1\nb: c: d", "line 2: this is not valid YAML"),
        ("a:\xa01\nb: 2", "Line 1 has a no-break space."),
        ("a: 1\n---\nb: 2", "line 3: a second document"),
        ("a: !!python/name:os.getcwd", "is not read"),
        ("a: &a [*a]", "*a has no complete &a"),
        ("a: 1\nb: \x00", "line 2: YAML allows no control characters"),
        (b"a: 1\nb: caf\xe9", "line 2: this is not UTF-8 text. Save the file as UTF-8"),
        pytest.param("[" * 60 + "]" * 60, "nested over 50 levels", id="deep"),
        pytest.param(BOMB, "aliases expand to more than", id="aliases"),
    ],
)
def test_a_mistake_is_one_line_with_its_place_and_cure(read, text, message):
    with pytest.raises(InputError) as caught:
        read(text).validate(Settings)
    [line] = str(caught.value).splitlines()
    assert message in line


def test_python_data_gets_the_same_message_without_a_line():
    with pytest.raises(InputError, match=r"^the policy: agnet: unknown key. Did you mean 'agent'"):
        Document({"agnet": {}}, source="the policy").validate(Settings)


def test_a_missing_file_a_folder_and_a_huge_file_are_named(tmp_path, read, monkeypatch):
    with pytest.raises(InputError, match="does not exist"):
        read_yaml(tmp_path / "absent.yaml")
    with pytest.raises(InputError, match="is no file's name"):
        read_yaml(tmp_path / "data\x001.yaml")
    with pytest.raises(InputError, match="too long"):
        read_yaml(tmp_path / ("a" * 300))
    with pytest.raises(InputError, match="is a folder"):
        read_yaml(tmp_path)
    monkeypatch.setattr("askfirst._files.text.MAX_FILE_BYTES", 3)
    with pytest.raises(InputError, match="over the limit"):
        read("a: 1")


PIECES = [*"[]{},'\"\n\t|>?!#%1", ": ", "- ", "  ", "&a ", "*a", "<<", "tools", "user", "---"]


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_gives_a_model_or_an_input_error(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    path.write_text(text)
    with suppress(InputError):
        read_yaml(path).validate(Settings)
