"""One chat request. Nothing outlives it, so threads and forked processes have no connection to share."""

import os
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from web2code_gym.errors import ModelError
from web2code_gym.models.endpoint import Endpoint
from web2code_gym.models.messages import Message

# The openai package wants a key even for a server that checks none.
_NO_KEY = "no-key-given"
_LONGEST_QUOTE = 300


class RequestRefused(ModelError):
    """The server does not take the request as it is written, so sending it again is no use."""


class Reply(NamedTuple):
    text: str
    cut_short: bool


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    """The openai package hands on whatever came with status 200, a proxy's sign-in page included."""

    choices: list[_Choice] = Field(min_length=1)


def complete(endpoint: Endpoint, messages: list[Message], **options: Any) -> Reply:
    import openai  # Slow to import, and most runs ask no model.

    key = _api_key(endpoint)
    if not (key.isascii() and key.isprintable()):
        raise ModelError(f"The API key for {endpoint.label} holds characters that HTTP can't carry.")
    request: dict[str, Any] = {
        "model": endpoint.model,
        "messages": messages,
        "max_completion_tokens": endpoint.max_tokens,
        "temperature": endpoint.temperature,
        **options,
    }
    failure = ModelError
    try:
        with openai.OpenAI(
            base_url=endpoint.base_url, api_key=key, timeout=endpoint.timeout, max_retries=endpoint.retries
        ) as client:
            body = client.chat.completions.with_raw_response.create(**request).text
        choice = _Completion.model_validate_json(body).choices[0]
        return Reply(choice.message.content or "", choice.finish_reason == "length")
    except ValidationError:
        reason = f"sent something other than a chat completion: {quote(body, endpoint)}"
    except openai.APITimeoutError:
        reason = f"did not answer within {endpoint.timeout:g} s. Raise `timeout` if it is only slow."
    except openai.APIStatusError as error:
        reason = f"answered with status {error.status_code}: {quote(error.message, endpoint)}"
        if error.status_code in (400, 422):
            failure = RequestRefused
    except openai.OpenAIError as error:
        reason = f"can't be reached: {quote(str(error.__cause__ or error), endpoint)}"
    # Raised out here, it keeps no link to the library's error, whose request holds the key.
    raise failure(f"{endpoint.label} {reason}")


def quote(said: str, endpoint: Endpoint) -> str:
    """A server's words, fit for an error message."""
    return repr(" ".join(said.replace(_api_key(endpoint), "***").split())[:_LONGEST_QUOTE])


def _api_key(endpoint: Endpoint) -> str:
    key = os.getenv("OPENAI_API_KEY", "") if endpoint.api_key is None else endpoint.api_key.get_secret_value()
    return key.strip() or _NO_KEY
