"""Conversion of a tiny made-up checkpoint that has SmolLM3's layout."""

import json

import gguf
import numpy as np
import pytest

from askfirst._errors import InputError
from askfirst._models.convert import convert, find_family

CONFIG = {
    "model_type": "smollm3",
    "torch_dtype": "bfloat16",
    "vocab_size": 128256,
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_attention_heads": 8,
    "num_key_value_heads": 2,
    "num_hidden_layers": 1,
    "max_position_embeddings": 64,
    "rms_norm_eps": 1e-6,
    "rope_theta": 5e6,
    "bos_token_id": 2,
    "eos_token_id": 2,
}
TOKENIZER = {
    "model": {"vocab": {"b": 1, "a": 0}, "merges": [["a", "b"]]},
    "added_tokens": [
        {"id": 2, "content": "<|im_end|>", "special": True},
        {"id": 3, "content": "<tool_call>", "special": False},
    ],
}
ROWS = np.arange(8, dtype=np.float32).repeat(32).reshape(8, 32)


def shard(path, name):
    data = (ROWS.view(np.uint32) >> 16).astype("<u2").tobytes()
    entry = {"dtype": "BF16", "shape": ROWS.shape, "data_offsets": [0, len(data)]}
    header = json.dumps({"__metadata__": {}, name: entry}).encode()
    path.write_bytes(len(header).to_bytes(8, "little") + header + data)
    return path


def converted(folder, *names):
    shards = [shard(folder / str(place), name) for place, name in enumerate(names)]
    convert(find_family(CONFIG), CONFIG, TOKENIZER, shards, folder / "m.gguf")
    return gguf.GGUFReader(folder / "m.gguf")


def test_every_shard_is_read_and_attention_rows_are_put_in_llama_cpps_order(tmp_path):
    file = converted(
        tmp_path, "model.embed_tokens.weight", "model.layers.0.self_attn.k_proj.weight"
    )
    rows = {t.name: gguf.dequantize(t.data, t.tensor_type)[:, 0].round() for t in file.tensors}
    assert rows["token_embd.weight"].tolist() == [0, 1, 2, 3, 4, 5, 6, 7]
    assert rows["blk.0.attn_k.weight"].tolist() == [0, 2, 1, 3, 4, 6, 5, 7]
    assert file.fields["general.architecture"].contents() == "smollm3"


def test_added_tokens_join_the_vocabulary_and_only_special_ones_are_control_tokens(tmp_path):
    fields = converted(tmp_path, "model.embed_tokens.weight").fields
    assert fields["tokenizer.ggml.tokens"].contents() == ["a", "b", "<|im_end|>", "<tool_call>"]
    types = [gguf.TokenType(each).name for each in fields["tokenizer.ggml.token_type"].contents()]
    assert types == ["NORMAL", "NORMAL", "CONTROL", "USER_DEFINED"]


def test_a_tensor_of_another_architecture_is_named(tmp_path):
    with pytest.raises(InputError, match=r"vision\.weight"):
        converted(tmp_path, "vision.weight")
