"""A scripted reply as each provider streams it, a few characters at a time."""

import json


def _bits(text):
    return [text[start : start + 7] for start in range(0, len(text or ""), 7)]


def _chat(reply):
    [choice] = reply["choices"]
    head = {key: reply[key] for key in ("id", "created", "model")}
    head["object"], message = "chat.completion.chunk", choice["message"]
    deltas = [{"role": "assistant", "content": ""}]
    for key in ("reasoning_content", "content"):
        deltas += [{key: bit} for bit in _bits(message.get(key))]
    for index, call in enumerate(message.get("tool_calls", ())):
        parts = [call | {"function": call["function"] | {"arguments": ""}}]
        parts += [{"function": {"arguments": bit}} for bit in _bits(call["function"]["arguments"])]
        deltas += [{"tool_calls": [part | {"index": index}]} for part in parts]
    for delta in deltas:
        yield head | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield head | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
    yield head | {"choices": [], "usage": reply["usage"]}


def _messages(reply):
    opening = {"content": [], "stop_reason": None, "usage": reply["usage"] | {"output_tokens": 1}}
    yield {"type": "message_start", "message": reply | opening}
    yield {"type": "ping"}
    for index, block in enumerate(reply["content"]):
        if block["type"] == "tool_use":
            empty, bits = {"input": {}}, _bits(json.dumps(block["input"]))
            deltas = [{"type": "input_json_delta", "partial_json": bit} for bit in bits]
        else:
            empty = {key: "" for key in block if key != "type"}
            deltas = [{"type": f"{k}_delta", k: bit} for k in empty for bit in _bits(block[k])]
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
        yield {"type": "content_block_stop", "index": index}
    usage = {"output_tokens": reply["usage"]["output_tokens"]}
    yield {"type": "message_delta", "delta": {"stop_reason": reply["stop_reason"]}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(reply):
    yield {"type": "response.created", "response": reply | {"output": [], "status": "in_progress"}}
    for index, item in enumerate(reply["output"]):
        yield {"type": "response.output_item.added", "output_index": index, "item": item}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {"type": f"response.{reply['status']}", "response": reply}


def streamed(reply):
    events = _chat if "choices" in reply else _responses if "output" in reply else _messages
    lines = [
        (f"event: {each['type']}\n" if "type" in each else "") + f"data: {json.dumps(each)}\n\n"
        for each in events(reply)
    ]
    return "".join([*lines, *["data: [DONE]\n\n"] * (events is _chat)]).encode()
