"""What a server's error means, whichever server wrote it."""

import re

from web2code_gym.errors import ModelError

_OVERFLOW = re.compile(
    "|".join(
        [
            # The error codes of OpenAI and llama.cpp.
            r"context.(length|window).exceeded|exceed_context_size_error",
            # vLLM, SGLang, OpenAI and OpenRouter.
            r"maximum (context|model|prompt) length|(prompt|input) is too long",
            # "Context size has been exceeded" is left out: llama.cpp says it when other requests fill it.
            r"(exceed|longer than|greater than).{0,60}context.(length|size|window|limit)",
            # SGLang, OpenAI and Gemini.
            r"input (length|tokens|token count).{0,40}(exceeds? the (maximum|configured)|only supports)",
            # TGI.
            r"`inputs` (tokens \+ `max_new_tokens` must be|must have less than)",
            # `transformers serve`.
            r"model takes at most",
        ]
    ),
    re.I,
)
# Enough in a refusal. A server that has failed, as for want of memory, may name the context in its advice.
_CONTEXT = re.compile(r"context.?(length|size|window)", re.I)
_MEMORY = re.compile("memory", re.I)
_RATE_LIMIT = re.compile(r"rate.?limit|per.min|quota", re.I)
# As SGLang and OpenAI, vLLM, and TGI put it.
_LIMIT_TOO_HIGH = re.compile(
    r"max_(completion_)?tokens( is too large|=\d+ cannot be greater)|`max_new_tokens` must be <="
)
# A validation error goes on to repeat the request, and a page may hold any words.
_ECHO = re.compile(r"""['"]input\\*['"]:""")


class RequestRefused(ModelError):
    """The server does not take the request as it is written, so sending it again is no use."""

    said = ""

    def names(self, field: str) -> bool:
        # The `n` of an escaped line end is no field.
        return bool(re.search(rf"(?<!\\)\b{field}\b", self.said))


class Overflow(RequestRefused):
    """The prompt does not fit the context, alone or with the room that was asked for the answer."""


class LimitTooHigh(RequestRefused):
    """The model can't write as many tokens as were asked for."""


class PassingFault(ModelError):
    """The server is down, busy or silent, and may come back."""

    busy = False
    retry_after: float | None = None


class NotACompletion(PassingFault):
    """Such as a proxy's sign-in page."""


class UnfinishedAnswer(PassingFault):
    """The server broke an answer off, so its text says nothing about the model."""


def is_overflow(error: str) -> bool:
    """`error` is a message, a code, or a whole error body."""
    said = _without_echo(error)
    return bool(_OVERFLOW.search(said)) and not _RATE_LIMIT.search(said)


def ran_out_of_tokens(error: object) -> bool:
    """OpenAI may send an error instead of an answer that met the token limit while reasoning."""
    return "max_tokens or model output limit was reached" in _without_echo(str(error))


def fault_for(status: int, error: object, message: str) -> ModelError:
    """`error` is what the server sent, and `message` what the user is told."""
    said = _without_echo(str(error))
    # The status does not tell an overflow: TGI gives it 422, and gateways 413 or 500.
    names_context = _CONTEXT.search(said) and not _MEMORY.search(said)
    if (status != 429 and is_overflow(said)) or (status in (400, 422) and names_context):
        return Overflow(message)
    if status in (400, 422) or (status == 403 and "logprobs" in said):  # OpenAI forbids them to some models.
        refusal = (LimitTooHigh if _LIMIT_TOO_HIGH.search(said) else RequestRefused)(message)
        refusal.said = said
        return refusal
    # TGI answers 424 when its engine fails. OpenAI also answers 429 when the account's money has run out.
    if (status in (408, 409, 424, 429) or status >= 500) and "insufficient_quota" not in said:
        fault = PassingFault(message)
        fault.busy = status == 429
        return fault
    return ModelError(message)


def error_in(body: object) -> object:
    """None if there is none. Most servers put it under `error`, and Gemini puts that in a list."""
    if isinstance(body, list) and body:
        body = body[0]
    if not isinstance(body, dict):
        return None
    return body if body.get("object") == "error" else body.get("error") or None


def words_of(error: object) -> str:
    """All of an error that is not in OpenAI's form, as FastAPI's is not."""
    if not isinstance(error, dict) or not error.get("message"):
        return str(error or "")
    # OpenRouter says only that its provider failed, and gives the provider's words beside that.
    metadata = error.get("metadata")
    return f"{error['message']} {metadata.get('raw', '') if isinstance(metadata, dict) else ''}"


def _without_echo(said: str) -> str:
    return _ECHO.split(said, maxsplit=1)[0]
