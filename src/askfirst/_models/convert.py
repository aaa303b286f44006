"""From a SmolLM2 or SmolLM3 checkpoint to a GGUF file, without torch and one tensor at a time."""

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track

from askfirst._errors import InputError

Json = dict[str, Any]
Kind = gguf.GGMLQuantizationType
Token = gguf.TokenType

FOUR_BITS_FROM = 1_000_000_000  # Bytes of source weights. Smaller models lose too much at 4 bits.
ROWS_AT_ONCE = 256  # A multiple of the head size, so that no head is split.


@dataclass(frozen=True, slots=True)
class Family:
    architecture: gguf.MODEL_ARCH
    pre_tokenizer: str
    """llama.cpp's name for the way that text is split before the merges."""


# By `model_type` and `vocab_size`, since other Llama models have other tokenizers.
FAMILIES = {
    ("llama", 49152): Family(gguf.MODEL_ARCH.LLAMA, "smollm"),
    ("smollm3", 128256): Family(gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe"),
}


@dataclass(frozen=True, slots=True)
class Tensor:
    name: str
    shape: tuple[int, ...]
    shard: Path
    offset: int
    kind: Kind


def find_family(config: Json) -> Family | None:
    if config.get("torch_dtype", config.get("dtype")) != "bfloat16" or config.get("rope_scaling"):
        return None
    return FAMILIES.get((config.get("model_type", ""), config.get("vocab_size", 0)))


def convert(
    family: Family, config: Json, tokenizer: Json, shards: Sequence[Path], out: Path
) -> None:
    size = sum(shard.stat().st_size for shard in shards)
    kind = Kind.Q4_0 if size >= FOUR_BITS_FROM else Kind.Q8_0
    head_size = config["hidden_size"] // config["num_attention_heads"]
    names = gguf.get_tensor_name_map(family.architecture, config["num_hidden_layers"])
    tensors = [tensor for shard in shards for tensor in _list_tensors(shard, names, kind)]
    with closing(gguf.GGUFWriter(out, gguf.MODEL_ARCH_NAMES[family.architecture])) as writer:
        writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{kind.name}"])
        writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
        _add_architecture(writer, config, head_size)
        _add_tokenizer(writer, config, tokenizer, family.pre_tokenizer)
        for tensor in tensors:
            packed = gguf.quant_shape_to_byte_shape(tensor.shape, tensor.kind)
            writer.add_tensor_info(
                tensor.name, packed, np.dtype(np.uint8), math.prod(packed), tensor.kind
            )
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for tensor in track(tensors, "Converting", console=Console(stderr=True)):
            writer.write_tensor_data(np.concatenate(list(_pack(tensor, head_size))))


def _list_tensors(shard: Path, names: gguf.TensorNameMap, kind: Kind) -> Iterator[Tensor]:
    with shard.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        start = file.tell()
    header.pop("__metadata__", None)
    for source, entry in header.items():
        name = names.get_name(source, try_suffixes=(".weight",))
        if name is None or entry["dtype"] != "BF16":
            raise InputError(
                f"The checkpoint's tensor {source} ({entry['dtype']}) is not one of SmolLM's. "
                "Convert the model with llama.cpp, and use local:FILE.gguf."
            )
        shape = tuple(entry["shape"])
        # The embedding is also the output layer, so it keeps 8 bits.
        own = Kind.F32 if len(shape) == 1 else Kind.Q8_0 if name == "token_embd.weight" else kind
        yield Tensor(name, shape, shard, start + entry["data_offsets"][0], own)


def _pack(tensor: Tensor, head_size: int) -> Iterator[NDArray[Any]]:
    width = tensor.shape[-1]
    height = math.prod(tensor.shape[:-1])
    with tensor.shard.open("rb") as file:
        file.seek(tensor.offset)
        for start in range(0, height, ROWS_AT_ONCE):
            data = file.read(min(ROWS_AT_ONCE, height - start) * width * 2)
            # A bfloat16 is the upper half of a float32.
            bits = np.frombuffer(data, "<u2").astype(np.uint32) << 16
            rows = bits.view(np.float32).reshape(-1, width)
            if tensor.name.endswith(("attn_q.weight", "attn_k.weight")):
                # llama.cpp rotates neighbouring rows, where the checkpoint pairs a head's halves.
                rows = rows.reshape(-1, 2, head_size // 2, width).swapaxes(1, 2).reshape(-1, width)
            yield gguf.quantize(rows, tensor.kind)


def _add_architecture(writer: gguf.GGUFWriter, config: Json, head_size: int) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(config.get("rope_parameters", config)["rope_theta"])


def _add_tokenizer(writer: gguf.GGUFWriter, config: Json, tokenizer: Json, pre: str) -> None:
    ids: dict[str, int] = dict(tokenizer["model"]["vocab"])
    types = {}
    for token in tokenizer["added_tokens"]:
        ids[token["content"]] = token["id"]
        # A control token is left out of the output. `<tool_call>` is not one, and must stay.
        types[token["content"]] = Token.CONTROL if token["special"] else Token.USER_DEFINED
    tokens = sorted(ids, key=ids.__getitem__)
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre)
    writer.add_token_list(tokens)
    writer.add_token_types([types.get(each, Token.NORMAL) for each in tokens])
    writer.add_token_merges([each if isinstance(each, str) else " ".join(each) for each in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)  # The chat template writes it.
