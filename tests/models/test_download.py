"""First use, with a folder standing in for the hub. `test_local.py` uses the real one."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx2
import huggingface_hub
import pytest

from askfirst._errors import InputError
from askfirst._models import open_model
from askfirst._models.download import download

SMOLLM2 = '{"model_type": "llama", "vocab_size": 49152, "torch_dtype": "bfloat16"}'
SMOLLM3 = '{"model_type": "smollm3", "vocab_size": 128256, "torch_dtype": "bfloat16"}'
CHECKPOINT = {"config.json": SMOLLM2, "tokenizer.json": "{}", "model.safetensors": "weights"}


@pytest.fixture
def hub(monkeypatch):
    state = SimpleNamespace(files={}, fetched=[], cached={})

    def info(repo):
        return SimpleNamespace(
            sha="0" * 40, siblings=[SimpleNamespace(rfilename=name) for name in state.files]
        )

    def fetch(repo, name, revision, local_dir):
        state.fetched.append(name)
        (local_dir / name).write_text(state.files[name])
        return local_dir / name

    fakes = {
        "model_info": info,
        "hf_hub_download": fetch,
        "get_hf_file_metadata": lambda url: SimpleNamespace(size=2_500_000_000),
        "try_to_load_from_cache": lambda repo, name, revision: state.cached.get(name),
    }
    for name, fake in fakes.items():
        monkeypatch.setattr(huggingface_hub, name, fake)
    return state


def test_one_gguf_file_is_announced_and_fetched_once_by_two_at_a_time(hub, tmp_path, capsys):
    names = ["m-F16.gguf", "mmproj-Q4_K_M.gguf", "m-Q4_K_M.gguf", "a-Q4_K_M-00001-of-00002.gguf"]
    hub.files = {name: name for name in names}
    path = tmp_path / "m.gguf"
    with ThreadPoolExecutor() as pool:
        list(pool.map(download, ["me/m"] * 2, [path] * 2))
    assert hub.fetched == [path.read_text()] == ["m-Q4_K_M.gguf"]
    out, err = capsys.readouterr()
    assert out == ""
    assert "2.5 GB" in err
    assert str(path) in err


def test_a_file_in_the_users_hub_cache_is_used_and_left_there(hub, tmp_path):
    theirs = tmp_path / "theirs"
    theirs.write_text("weights")
    hub.files, hub.cached = {"m.gguf": ""}, {"m.gguf": str(theirs)}
    download("me/m", tmp_path / "m.gguf")
    assert (tmp_path / "m.gguf").read_text() == theirs.read_text()
    assert hub.fetched == []


def test_an_interrupted_conversion_is_redone_and_its_source_removed(hub, tmp_path, monkeypatch):
    def interrupted(family, config, tokenizer, shards, out):
        out.write_text("half")
        raise KeyboardInterrupt

    hub.files = CHECKPOINT
    path = tmp_path / "m.gguf"
    monkeypatch.setattr("askfirst._models.download.convert", interrupted)
    with pytest.raises(KeyboardInterrupt):
        download("me/m", path)
    assert not path.exists()
    monkeypatch.setattr("askfirst._models.download.convert", lambda *a: a[-1].write_text("whole"))
    download("me/m", path)
    assert path.read_text() == "whole"
    assert {file.name for file in tmp_path.iterdir()} <= {"m.gguf", "m.lock"}


def test_another_architecture_is_refused_before_its_weights_are_fetched(hub, tmp_path):
    hub.files = CHECKPOINT | {"config.json": '{"model_type": "bert"}'}
    with pytest.raises(InputError, match="converts only SmolLM2"):
        download("me/m", tmp_path / "m.gguf")
    assert hub.fetched == ["config.json"]


def test_a_pinned_model_needs_no_listing_and_all_its_shards_are_converted(
    hub, tmp_path, monkeypatch
):
    shards = {f"model-0000{n}-of-00002.safetensors": str(n) for n in (1, 2)}
    hub.files = {"config.json": SMOLLM3, "tokenizer.json": "{}", **shards}
    monkeypatch.setattr(huggingface_hub, "model_info", None)
    monkeypatch.setattr(
        "askfirst._models.download.convert",
        lambda *a: a[-1].write_text("".join(shard.read_text() for shard in a[-2])),
    )
    download("HuggingFaceTB/SmolLM3-3B", tmp_path / "m.gguf")
    assert (tmp_path / "m.gguf").read_text() == "12"


def test_no_network_is_an_input_error_with_a_cure(tmp_path, monkeypatch):
    def unreachable(repo):
        raise httpx2.ConnectError("no route")

    monkeypatch.setenv("ASKFIRST_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "model_info", unreachable)
    with pytest.raises(InputError, match=r"Could not download me/m.*local:FILE\.gguf"):
        open_model("local:me/m").load()


def test_a_cache_that_cannot_be_written_names_its_variable(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ASKFIRST_CACHE", str(tmp_path / "file"))
    with pytest.raises(InputError, match="ASKFIRST_CACHE"):
        open_model("local").load()
