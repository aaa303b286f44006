"""Structured output, on the real clients and on the real llama.cpp. No trained model is run."""

import asyncio

import gguf
import numpy as np
import pytest
from model_server import Fail, in_turn

from askfirst._messages import Message
from askfirst._models import ModelError, open_model, read_object

SCHEMA = {
    "type": "object",
    "properties": {"method": {"enum": ["card", "voucher"]}},
    "required": ["method"],
    "additionalProperties": False,
}
CARD = '{"method": "card"}'
PLACES = {
    "openai:scripted": ["response_format", "json_schema"],
    "openai:gpt-5.6": ["text", "format"],
    "anthropic:claude-sonnet-4-6": ["output_config", "format"],
}

pytestmark = pytest.mark.usefixtures("waits")


def texts(name, *schemas, **settings):
    async def ask():
        model = open_model(name, **settings)
        try:
            replies = [await model.complete([Message("user", "How?")], [], s) for s in schemas]
            return [reply.message.text for reply in replies]
        finally:
            await model.close()

    return asyncio.run(ask())


def sent(server, name):
    outer, inner = PLACES[name]
    return [body.get(outer, {}).get(inner, {}).get("schema") for body in server.requests]


@pytest.mark.parametrize("name", PLACES)
def test_a_schema_goes_out_in_the_providers_own_form(server, name):
    server.script = in_turn(CARD, "By card.")
    assert texts(name, SCHEMA, None) == [CARD, "By card."]
    assert sent(server, name) == [SCHEMA, None]


@pytest.mark.parametrize("name", PLACES)
@pytest.mark.parametrize(
    "refusal", [Fail(400, "Unknown key."), Fail(422), Fail(500, "response_format must be text")]
)
def test_a_schema_that_is_refused_is_left_out_from_then_on(server, name, refusal):
    server.script = in_turn(refusal, "By card.")
    assert texts(name, SCHEMA, SCHEMA) == ["By card."] * 2
    assert sent(server, name) == [SCHEMA, None, None]


def test_an_outage_is_no_refusal(server):
    server.script = in_turn(Fail(500), Fail(429), CARD)
    assert texts("openai:scripted", SCHEMA) == [CARD]
    assert sent(server, "openai:scripted") == [SCHEMA] * 3


def test_a_request_that_fails_without_its_schema_too_is_an_error(server):
    server.script = in_turn(Fail(400, "The prompt is too long."))
    with pytest.raises(ModelError, match="too long"):
        texts("openai:scripted", SCHEMA)


def test_a_model_that_is_known_to_take_no_schema_gets_none(server):
    assert texts("anthropic:scripted", SCHEMA) == ["Done."]
    assert "output_config" not in server.requests[0]


@pytest.mark.parametrize(
    ("text", "read"),
    [
        (f" {CARD}\n", True),
        (f"```json\n{CARD}\n```", True),
        (f"Not this: {CARD}", False),
        (CARD[:-1], False),
        (f"[{CARD}]", False),
        ("[" * 5000, False),
    ],
    ids=range(6),
)
def test_only_a_whole_object_is_read(text, read):
    assert read_object(text) == ({"method": "card"} if read else None)


def write_noise(path, template):
    """A GGUF file of a few random weights, which can write JSON only under a grammar."""
    special = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
    tokens, width = [*special, *gguf.vocab.bytes_to_unicode().values(), "ab"], 32
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(4096)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(width)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_merges(["a b"])
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL] * 3 + [gguf.TokenType.NORMAL] * 257)
    writer.add_eos_token_id(2)
    if template:
        writer.add_chat_template(template)
    squares = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"]
    shapes = {"token_embd": (len(tokens), width), "output": (len(tokens), width)}
    shapes |= dict.fromkeys(["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"], (width,))
    shapes |= {f"blk.0.{name}": (width, width) for name in squares}
    random = np.random.default_rng(0)
    for name, shape in shapes.items():
        writer.add_tensor(f"{name}.weight", random.standard_normal(shape, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


OWN = "{% for m in messages %}[{{ m.role }}] {{ m.content }}\n{% endfor %}"
OWN += "{% if add_generation_prompt %}[assistant] {% endif %}"


@pytest.mark.parametrize("template", [None, OWN], ids=["askfirst's template", "its own"])
def test_a_local_model_is_held_to_the_schema(tmp_path, template):
    write_noise(tmp_path / "noise.gguf", template)
    [held] = texts(f"local:{tmp_path / 'noise.gguf'}", SCHEMA)
    assert read_object(held) in ({"method": "card"}, {"method": "voucher"})
