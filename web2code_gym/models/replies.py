"""A chat completion -> answers, the same for a policy and for a judge."""

import json
import math
from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import (
    BaseModel,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
)

from web2code_gym.models.faults import UnfinishedAnswer
from web2code_gym.workspace.reasoning import mark_cut_off

Finish = Literal["stop", "length", "overflow"]

# OpenAI's names, then TGI's, Together's, and Anthropic's as gateways hand them on.
_ENDED = {"stop", "tool_calls", "function_call", "eos_token", "stop_sequence", "eos"}
_ENDED |= {"end_turn", "tool_use", "refusal"}
# vLLM says `repetition` when it cuts off a model that loops. That is the model's doing, so it is scored.
_CUT_OFF = {"length", "max_tokens", "model_length", "model_context_window_exceeded", "repetition"}
_CUT_OFF |= {"max_output_tokens"}
_BROKEN_OFF = {"abort", "error", "content_filter"}
# What OpenAI and vLLM write for minus infinity, which JSON lacks.
_LOWEST_LOGPROB = -9999.0


def read_finish(reason: str | None, native: str = "") -> Literal["stop", "length"]:
    """Why an answer ended, from a server's own word for it.

    Raises `UnfinishedAnswer` for `abort`, `error`, `content_filter`, None and any unknown reason.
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


class Tokens(BaseModel):
    """Each is None if the server doesn't give it whole."""

    prompt_ids: list[int] | None
    ids: list[int] | None
    logprobs: list[float] | None

    @field_validator("logprobs", mode="before")
    @classmethod
    def _finite(cls, given: list[float | None] | None) -> list[float] | None:
        known = [max(each, _LOWEST_LOGPROB) for each in given or () if each is not None and each < math.inf]
        return known if given and len(known) == len(given) else None


CALL_OPENS, CALL_CLOSES = "<tool_call>", "</tool_call>"


class ToolCall(BaseModel):
    name: str
    arguments: str

    def as_text(self) -> str:
        """As open models write it. Arguments that are not JSON stay a string."""
        try:
            arguments = json.loads(self.arguments or "{}")
        except (ValueError, RecursionError):
            arguments = self.arguments
        call = json.dumps({"name": self.name, "arguments": arguments}, ensure_ascii=False)
        return f"{CALL_OPENS}\n{call}\n{CALL_CLOSES}"


def as_call(name: str, /, **arguments: object) -> str:
    return ToolCall(name=name, arguments=json.dumps(arguments)).as_text()


class Answer(NamedTuple):
    text: str
    finish: Finish = "stop"
    """`length` was cut at the token limit. `overflow` was never written, as the prompt did not fit."""
    tokens: Tokens | None = None
    reasoning: str = ""
    """Only what the server gave apart from the text."""
    refusal: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    past_reasoning: bool = False
    """It is known that `text` follows the reasoning, even if it was cut off."""

    @property
    def is_draft(self) -> bool:
        return self.action != self.text

    @property
    def action(self) -> str:
        """The text to act on. It is marked if it may be a draft, and is then refused."""
        return mark_cut_off(self.text) if self.finish == "length" and not self.past_reasoning else self.text

    def with_calls_as_text(self) -> "Answer":
        parts = self.text, *(each.as_text() for each in self.tool_calls)
        return self._replace(text="\n".join(filter(None, parts)), tool_calls=())


def _or_none(given: object, validate: ValidatorFunctionWrapHandler) -> object:
    """Token data in a form that we don't know costs no answer."""
    try:
        return validate(given)
    except ValidationError:
        return None


_Ids = Annotated[list[int] | None, WrapValidator(_or_none)]


class _Logprob(BaseModel):
    logprob: float


class _Logprobs(BaseModel):
    content: list[_Logprob]


class _Message(BaseModel):
    content: str | list[str | dict[str, Any]] | None = None
    reasoning_content: Any = None
    reasoning: Any = None
    reasoning_details: Any = None
    refusal: str | None = None
    tool_calls: list[dict[str, Any]] | None = None
    function_call: dict[str, Any] | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    native_finish_reason: Any = None
    error: Any = None
    logprobs: Annotated[_Logprobs | None, WrapValidator(_or_none)] = None
    token_ids: _Ids = None


class _Usage(BaseModel):
    completion_tokens: int
    prompt_tokens: int | None = None


class Completion(BaseModel):
    """The openai package hands on whatever came with status 200, a proxy's sign-in page included."""

    choices: list[_Choice] = Field(min_length=1)
    prompt_token_ids: _Ids = None
    usage: Annotated[_Usage | None, WrapValidator(_or_none)] = None

    def answers(self, limit: float = math.inf) -> Iterator[Answer | UnfinishedAnswer]:
        """`limit` is the number of tokens that each answer was allowed."""
        for choice in self.choices:
            try:
                yield self._answer(choice, limit)
            except UnfinishedAnswer as fault:
                yield fault

    def _answer(self, choice: _Choice, limit: float) -> Answer:
        message = choice.message or _Message()
        answer = _read_message(message)
        written = bool(answer.text or answer.refusal or answer.tool_calls)
        reason = choice.finish_reason or self._implied_reason(choice, written, limit)
        finish = read_finish(reason, str(choice.native_finish_reason or ""))
        never_run = self.usage and self.usage.prompt_tokens == self.usage.completion_tokens == 0
        # Reasoning that takes the whole limit can leave a choice without a message.
        if choice.error or (finish == "stop" and not written and (never_run or not message.model_fields_set)):
            raise UnfinishedAnswer(f"The answer is missing, with finish_reason {choice.finish_reason!r}.")
        logprobs = [each.logprob for each in choice.logprobs.content] if choice.logprobs else None
        tokens = Tokens(prompt_ids=self.prompt_token_ids, ids=choice.token_ids, logprobs=logprobs)
        return answer._replace(finish=finish, tokens=tokens if tokens.ids or tokens.logprobs else None)

    def _implied_reason(self, choice: _Choice, written: bool, limit: float) -> str | None:
        """Some servers never give one. Ollama gives null when it breaks off, and then counts no tokens."""
        if self.usage and self.usage.completion_tokens >= limit * len(self.choices):
            return "length"
        if "finish_reason" not in choice.model_fields_set:
            return "stop"
        return "stop" if written and (not self.usage or self.usage.completion_tokens) else None


def _read_message(message: _Message) -> Answer:
    text, thoughts, refusal = "", "", ""
    calls = message.tool_calls or ([message.function_call] if message.function_call else [])
    for part in message.content if isinstance(message.content, list) else [message.content or ""]:
        kind = "text" if isinstance(part, str) else part.get("type", "text")
        if kind in ("thinking", "reasoning") or (isinstance(part, dict) and part.get("thought") is True):
            thoughts += _text_of(part)
        elif kind in ("text", "output_text"):
            text += _text_of(part)
        elif kind == "refusal":
            refusal += _text_of(part)
        elif kind == "tool_use" and isinstance(part, dict):
            calls = [*calls, part]
    # A server that fills several of these puts the same words in each.
    beside = map(_text_of, (message.reasoning_content, message.reasoning, message.reasoning_details))
    reasoning = next(filter(None, beside), thoughts)
    return Answer(
        text,
        reasoning=reasoning,
        refusal=message.refusal or refusal,
        tool_calls=tuple(map(_tool_call, calls)),
        # Some servers repeat unfinished reasoning as the text, so that the text is not empty.
        past_reasoning=bool(reasoning) and text.strip() not in ("", reasoning.strip()),
    )


def _text_of(part: object) -> str:
    """Parts nest: Mistral's thinking is a list of text parts."""
    if isinstance(part, list):
        return "".join(map(_text_of, part))
    if isinstance(part, dict):
        keys = "text", "thinking", "reasoning", "summary", "refusal"
        return _text_of(next(filter(None, map(part.get, keys)), ""))
    return part if isinstance(part, str) else ""


def _tool_call(call: dict[str, Any]) -> ToolCall:
    inner = call.get("function") or call.get("custom")
    named = inner if isinstance(inner, dict) else call
    given = named.get("arguments", named.get("input", ""))
    arguments = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
    return ToolCall(name=str(named.get("name") or ""), arguments=arguments)
