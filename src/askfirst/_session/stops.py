"""Why a model's turn ended, in whichever provider's words."""

from typing import Literal

Stop = Literal["whole", "paused", "cut_off", "broken", "refused"]
"""Only the calls of a whole turn run. The model goes on from a paused one. The text of a turn
that is cut off stands, and that of a broken one does not. A refusal needs a person."""

_REASONS: dict[Stop, str] = {
    "paused": "pause_turn compaction",
    "cut_off": "length max_tokens max_output_tokens model_context_window_exceeded incomplete",
    "broken": "error schema_enforcement_failed server_timeout insufficient_system_resource "
    "malformed_function_call malformed_tool_use malformed_model_output",
    "refused": "refusal content_filter content_filtered guardrail_intervened safety recitation "
    "prohibited_content blocklist spii",
}
_STOPS = {reason: stop for stop, reasons in _REASONS.items() for reason in reasons.split()}


def stop_of(*reasons: object) -> Stop:
    """By the first of `reasons` that says that the turn is not whole."""
    names = (str(each).rpartition(":")[2].strip().lower() for each in reasons)
    return next((_STOPS[name] for name in names if name in _STOPS), "whole")
