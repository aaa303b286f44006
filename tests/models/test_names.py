import subprocess
import sys

import pytest

from askfirst._errors import InputError
from askfirst._models import open_model


@pytest.mark.parametrize(
    ("name", "base_url", "says"),
    [
        ("gpt-4o", None, "openai:NAME"),
        ("antropic:claude", None, "Did you mean 'anthropic:claude'"),
        ("groq:llama", None, "openrouter.*set base_url"),
        ("azure:prod", None, "AZURE_OPENAI_ENDPOINT"),
        ("google:gemini", None, "GOOGLE_API_KEY"),
        ("openrouter:a/b", None, "OPENROUTER_API_KEY"),
        ("openai-responses:gpt", None, "OPENAI_API_KEY"),
        (42, None, "a name or a pydantic-ai Model"),
        ("openai", None, "no name"),
        ("local:", None, "no name"),
        ("local:smollm", None, "local:OWNER/NAME"),
        ("local:../up", None, "local:OWNER/NAME"),
        ("local:absent.gguf", None, "absent.gguf cannot be read"),
        ("local", "http://localhost:1", "takes no base_url"),
        ("anthropic:claude", None, "ANTHROPIC_API_KEY"),
        ("openai:gpt", None, "OPENAI_API_KEY"),
        ("openai:gpt", "localhost:8000", "not an http or https URL"),
        ("openai:gpt", "http://localhost:port", "not an http or https URL"),
        ("openai:gpt", "", "not an http or https URL"),
    ],
)
def test_a_bad_name_or_setting_says_how_to_mend_it(name, base_url, says):
    with pytest.raises(InputError, match=says):
        open_model(name, base_url=base_url)


def test_a_bad_url_in_the_environment_names_its_variable(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "nowhere")
    with pytest.raises(InputError, match="OPENAI_BASE_URL"):
        open_model("openai:gpt")


def test_a_file_is_relative_to_the_folder_and_must_be_gguf(tmp_path):
    (tmp_path / "m.gguf").write_bytes(b"GGUF")
    before = open_model("local:m.gguf", folder=tmp_path)
    assert (before.name, before.serial) == ("local:m.gguf", True)
    (tmp_path / "m.gguf").write_bytes(b"GGUF, replaced")
    assert open_model("local:m.gguf", folder=tmp_path).identity != before.identity
    (tmp_path / "m.gguf").write_text("<html>")
    with pytest.raises(InputError, match="not in GGUF format"):
        open_model("local:m.gguf", folder=tmp_path)


def test_identity_holds_the_settings_and_no_secret(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-secret")
    url = "http://me:secret@localhost:1/v1?key=secret"
    assert "secret" not in open_model("openai:llama3:8b", base_url=url).identity
    changes = [{}, {"base_url": url}, {"temperature": 0.5}, {"max_tokens": 9}]
    assert len({open_model("openai:gpt", **each).identity for each in changes}) == len(changes)


def test_opening_a_model_loads_no_heavy_library():
    code = """
import sys
from askfirst._models import open_model
open_model("local"), open_model("openai:gpt", base_url="http://localhost:1")
assert not {"pydantic_ai", "xllamacpp", "gguf", "numpy", "huggingface_hub"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
