"""Why an answer ended, in each server's words."""

from typing import Literal

from web2code_gym.models.faults import UnfinishedAnswer

Finish = Literal["stop", "length", "overflow"]

# OpenAI's names, then TGI's, Together's, and Anthropic's as gateways hand them on.
_ENDED = {"stop", "tool_calls", "function_call", "eos_token", "stop_sequence", "eos"}
_ENDED |= {"end_turn", "tool_use", "refusal"}
# vLLM says `repetition` when it cuts off a model that loops. That is the model's doing, so it is scored.
_CUT_OFF = {"length", "max_tokens", "model_length", "model_context_window_exceeded", "repetition"}
_CUT_OFF |= {"max_output_tokens"}
_BROKEN_OFF = {"abort", "error", "content_filter"}


def read_finish(reason: str | None, native: str = "") -> Literal["stop", "length"]:
    """Raises `UnfinishedAnswer` for `abort`, `error`, `content_filter`, None and any unknown reason.

    A gateway may say `stop` and give its provider's word as `native`. That counts where it is plainly worse.
    """
    if reason == "stop" and native.lower() in _CUT_OFF | _BROKEN_OFF:
        reason = native
    name = (reason or "").lower()
    if name in _ENDED:
        return "stop"
    if name in _CUT_OFF:
        return "length"
    raise UnfinishedAnswer(f"The answer was broken off, with finish_reason {reason!r}.")
