"""Sends a request within its time limit, repeats it through passing faults, and keeps the key secret."""

import asyncio
import os
import random
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from pydantic import TypeAdapter, ValidationError

from web2code_gym.errors import ModelError
from web2code_gym.models.endpoint import Endpoint
from web2code_gym.models.faults import (
    NotACompletion,
    PassingFault,
    UnfinishedAnswer,
    error_in,
    fault_for,
    ran_out_of_tokens,
    words_of,
)
from web2code_gym.models.replies import Answer, Completion

# The openai package wants a key even for a server that checks none.
_NO_KEY = "no-key-given"
_LONGEST_QUOTE = 300
_SHORTEST_SECRET = 12
_FIRST_PAUSE, _LONGEST_PAUSE, _LONGEST_RETRY_AFTER = 0.5, 8.0, 120.0
_JSON: TypeAdapter[Any] = TypeAdapter(Any)


class Connection:
    def __init__(self, endpoint: Endpoint) -> None:
        import openai  # Slow to import, and most runs ask no model.

        self._endpoint, key = endpoint, _api_key(endpoint)
        if not (key.isascii() and key.isprintable()):
            raise ModelError(f"The API key for {endpoint.label} holds characters that HTTP can't carry.")
        # The library's timeout starts anew with every byte, and its retries miss faults under status 200.
        self._client = openai.AsyncOpenAI(
            base_url=endpoint.base_url, api_key=key, timeout=None, max_retries=0
        )
        # The first use of `chat` imports much, which must not count against the time limit.
        self._create = self._client.chat.completions.with_raw_response.create

    async def close(self) -> None:
        await self._client.close()

    async def send(self, request: dict[str, Any]) -> list[Answer | None]:
        """None stands for a choice that was broken off. At least one is an answer."""
        pause = _FIRST_PAUSE
        for _ in range(self._endpoint.retries):
            try:
                return await self._post(request)
            except NotACompletion:
                raise
            except PassingFault as fault:
                await asyncio.sleep(fault.retry_after or pause * random.SystemRandom().uniform(0.75, 1))
                pause = min(2 * pause, _LONGEST_PAUSE)
        return await self._post(request)

    async def _post(self, request: dict[str, Any]) -> list[Answer | None]:
        status, headers, body = await self._exchange(request)
        try:
            return _read(status, body, self._endpoint)
        except PassingFault as fault:
            fault.retry_after = _retry_after(headers)
            raise

    async def _exchange(self, request: dict[str, Any]) -> tuple[int, Mapping[str, str], str]:
        import openai

        endpoint = self._endpoint
        try:
            async with asyncio.timeout(endpoint.timeout):
                reply = await self._create(model=endpoint.model, messages=[], extra_body=request)
            return reply.status_code, reply.headers, reply.text
        except openai.APIStatusError as error:
            return error.status_code, error.response.headers, error.response.text
        except TimeoutError:
            advice = "If it is only slow, raise `timeout` (`server.timeout` for a policy)."
            problem = f"did not answer within {endpoint.timeout:g} s. {advice}"
        except openai.OpenAIError as error:
            cause = error.__cause__ or error
            problem = f"can't be reached: {quote(str(cause) or repr(cause), endpoint)}"
        # Raised out here, it keeps no link to the library's error, whose request holds the key.
        raise PassingFault(f"{endpoint.label} {problem}")


def quote(said: str, endpoint: Endpoint) -> str:
    """A server's words, fit for an error message."""
    return repr(" ".join(said.replace(_api_key(endpoint), "***").split())[:_LONGEST_QUOTE])


def _read(status: int, body: str, endpoint: Endpoint) -> list[Answer | None]:
    # A placeholder such as "x" or "EMPTY" is no secret, and could be part of any answer.
    if len(key := _api_key(endpoint)) >= _SHORTEST_SECRET:
        body = body.replace(key, "***")
    data: object = body
    with suppress(ValidationError):
        data = _JSON.validate_json(body)
    if (error := error_in(data)) or status >= 300:
        if ran_out_of_tokens(error):
            return [Answer("", "length")]
        raise _fault(status, error or data, endpoint)
    completion = None
    with suppress(ValidationError):
        completion = Completion.model_validate(data)
    if not completion:
        raise NotACompletion(
            f"{endpoint.label} sent something other than a chat completion: {quote(body, endpoint)}"
        )
    answers = list(completion.answers(endpoint.max_tokens))
    if any(isinstance(each, Answer) for each in answers):
        return [each if isinstance(each, Answer) else None for each in answers]
    if error := completion.choices[0].error:
        raise _fault(status, error, endpoint)
    raise UnfinishedAnswer(f"{endpoint.label} gave no whole answer: {quote(str(answers[0]), endpoint)}")


def _fault(status: int, error: object, endpoint: Endpoint) -> ModelError:
    said = quote(words_of(error), endpoint)
    if status >= 300:
        return fault_for(status, error, f"{endpoint.label} answered with status {status}: {said}")
    # A gateway sends status 200 before the model has begun, and later gives the real one as the code.
    code = error.get("code") if isinstance(error, dict) else None
    real = code if isinstance(code, int) and 400 <= code < 600 else 500
    return fault_for(real, error, f"{endpoint.label} answered with an error: {said}")


def _retry_after(headers: Mapping[str, str]) -> float | None:
    seconds, given = 0.0, headers.get("retry-after", "")
    with suppress(ValueError, OverflowError):
        if milliseconds := headers.get("retry-after-ms"):
            seconds = float(milliseconds) / 1000
        else:
            seconds = parsedate_to_datetime(given).timestamp() - time.time() if ":" in given else float(given)
    return min(seconds, _LONGEST_RETRY_AFTER) if seconds > 0 else None


def _api_key(endpoint: Endpoint) -> str:
    key = os.getenv("OPENAI_API_KEY", "") if endpoint.api_key is None else endpoint.api_key.get_secret_value()
    return key.strip() or _NO_KEY
