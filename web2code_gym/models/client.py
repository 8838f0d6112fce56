"""One chat request, and what its failures mean."""

import os
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from web2code_gym.errors import ModelError
from web2code_gym.models.endpoint import Endpoint
from web2code_gym.models.messages import Message

# The openai package wants a key even for a server that checks none.
_NO_KEY = "no-key-given"
_LONGEST_QUOTE = 300
_SHORTEST_SECRET = 12


class RequestRefused(ModelError):
    """The server does not take the request as it is written, so sending it again is no use."""

    said = ""


class PassingFault(ModelError):
    """The server is down, busy or silent, and may come back."""

    busy = False


class Reply(NamedTuple):
    text: str
    cut_short: bool


class _Message(BaseModel):
    content: str | None = None


class _Logprob(BaseModel):
    logprob: float


class _Logprobs(BaseModel):
    content: list[_Logprob] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None
    token_ids: list[int] | None = None


class Completion(BaseModel):
    """The openai package hands on whatever came with status 200, a proxy's sign-in page included."""

    choices: list[_Choice] = Field(min_length=1)
    prompt_token_ids: list[int] | None = None


def complete(endpoint: Endpoint, messages: list[Message], **options: Any) -> Reply:
    """Nothing outlives the request, so threads and forked processes have no connection to share."""
    import openai  # Slow to import, and most runs ask no model.

    request: dict[str, Any] = {
        "model": endpoint.model,
        "messages": messages,
        "max_completion_tokens": endpoint.max_tokens,
        "temperature": endpoint.temperature,
        **options,
    }
    try:
        with openai.OpenAI(**client_options(endpoint)) as client:
            body = client.chat.completions.with_raw_response.create(**request).text
    except openai.OpenAIError as error:
        failure = explained(error, endpoint)
    else:
        choice = read_completion(body, endpoint).choices[0]
        return Reply(choice.message.content or "", choice.finish_reason == "length")
    # Raised out here, it keeps no link to the library's error, whose request holds the key.
    raise failure


def client_options(endpoint: Endpoint) -> dict[str, Any]:
    key = _api_key(endpoint)
    if not (key.isascii() and key.isprintable()):
        raise ModelError(f"The API key for {endpoint.label} holds characters that HTTP can't carry.")
    return {
        "base_url": endpoint.base_url,
        "api_key": key,
        "timeout": endpoint.timeout,
        "max_retries": endpoint.retries,
    }


def read_completion(body: str, endpoint: Endpoint) -> Completion:
    # A placeholder such as "x" or "EMPTY" is no secret, and could be part of any answer.
    if len(key := _api_key(endpoint)) >= _SHORTEST_SECRET:
        body = body.replace(key, "***")
    with suppress(ValidationError):
        return Completion.model_validate_json(body)
    raise PassingFault(
        f"{endpoint.label} sent something other than a chat completion: {quote(body, endpoint)}"
    )


def explained(error: Exception, endpoint: Endpoint) -> ModelError:
    """The openai package's error as one of ours."""
    import openai

    if isinstance(error, openai.APITimeoutError):
        advice = "Raise `timeout` if it is only slow."
        return PassingFault(f"{endpoint.label} did not answer within {endpoint.timeout:g} s. {advice}")
    if not isinstance(error, openai.APIStatusError):
        cause = error.__cause__ or error
        return PassingFault(
            f"{endpoint.label} can't be reached: {quote(str(cause) or repr(cause), endpoint)}"
        )
    # The library's own message leaves out a reason that is not in OpenAI's form, as FastAPI's is not.
    body = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
    status, said = error.status_code, quote(str(body or ""), endpoint)
    message = f"{endpoint.label} answered with status {status}: {said}"
    if status in (400, 422) or (status == 403 and "logprobs" in said):  # OpenAI forbids them to some models.
        refusal = RequestRefused(message)
        refusal.said = said
        return refusal
    # OpenAI also answers 429 when the account's money has run out, which no waiting mends.
    if (status in (408, 409, 429) or status >= 500) and error.type != "insufficient_quota":
        fault = PassingFault(message)
        fault.busy = status == 429
        return fault
    return ModelError(message)


def quote(said: str, endpoint: Endpoint) -> str:
    """A server's words, fit for an error message."""
    return repr(" ".join(said.replace(_api_key(endpoint), "***").split())[:_LONGEST_QUOTE])


def _api_key(endpoint: Endpoint) -> str:
    key = os.getenv("OPENAI_API_KEY", "") if endpoint.api_key is None else endpoint.api_key.get_secret_value()
    return key.strip() or _NO_KEY
