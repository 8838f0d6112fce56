"""Answers from a served policy: many requests at once, through faults, with vLLM's extras where they work."""

import asyncio
import re
import time
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from web2code_gym.models.client import (
    Completion,
    PassingFault,
    RequestRefused,
    client_options,
    explained,
    read_completion,
)
from web2code_gym.models.endpoint import Endpoint
from web2code_gym.models.messages import Message

Finish = Literal["stop", "length", "overflow"]
# In the order in which they are given up, if a refusal names none.
_EXTRAS = "repetition_penalty", "top_k", "return_token_ids", "logprobs", "top_p", "n", "seed"
# As vLLM, OpenAI, `transformers serve`, SGLang and llama.cpp put it.
_OVERFLOW = re.compile(
    r"context.(length|size|window)|maximum model length|model takes at most|prompt is too long", re.I
)
_MOST_STRIKES = 3
_LONGEST_PAUSE = 5.0


class Tokens(BaseModel):
    """Each is None if the server doesn't give it."""

    prompt_ids: list[int] | None
    ids: list[int] | None
    logprobs: list[float] | None


class Answer(NamedTuple):
    text: str
    finish: Finish = "stop"
    """`length` was cut at the token limit. `overflow` was never written, as the prompt did not fit."""
    tokens: Tokens | None = None


def is_overflow(refusal: str) -> bool:
    return bool(_OVERFLOW.search(refusal))


class Sampler:
    def __init__(self, endpoint: Endpoint, *, top_p: float, tokens: bool, patience: float) -> None:
        """`patience` is how many seconds a server that has answered before may be away."""
        import openai  # Slow to import, and most runs ask no model.

        self._endpoint, self._patience = endpoint, patience
        self._client = openai.AsyncOpenAI(**client_options(endpoint))
        self._options = {"temperature": endpoint.temperature} | ({"top_p": top_p} if top_p < 1 else {})
        self._optional = [name for name in _EXTRAS if name not in self._options]
        self._left_out: set[str] = set() if tokens else {"return_token_ids", "logprobs"}
        self._replies = 0

    async def close(self) -> None:
        await self._client.close()

    async def sample(self, messages: list[Message], seeds: Sequence[int]) -> list[Answer]:
        """One answer for each seed. Every failure is a `ModelError`."""
        if not self._endpoint.temperature:
            # vLLM refuses several greedy answers, which would all be the same.
            return (await self._negotiate(messages, seeds[:1]))[:1] * len(seeds)
        answers = await self._negotiate(messages, seeds)
        more = await asyncio.gather(*(self._negotiate(messages, [seed]) for seed in seeds[len(answers) :]))
        return (answers + [each[0] for each in more])[: len(seeds)]

    def request(self, messages: list[Message], seeds: Sequence[int]) -> dict[str, Any]:
        extras = {"return_token_ids": True, "logprobs": True, "seed": seeds[0]}
        # vLLM fills in what is left out from the model's own generation_config.json.
        extras |= {"repetition_penalty": 1} | (
            {"top_k": -1, "top_p": 1} if self._endpoint.temperature else {}
        )
        extras |= {"n": len(seeds)} if len(seeds) > 1 else {}
        return {
            "model": self._endpoint.model,
            "messages": messages,
            "max_completion_tokens": self._endpoint.max_tokens,
            **{name: value for name, value in extras.items() if name not in self._left_out},
            **self._options,
        }

    async def _negotiate(self, messages: list[Message], seeds: Sequence[int]) -> list[Answer]:
        """An extra is given up for good only once a request has succeeded without it."""
        request, dropped = self.request(messages, seeds), set()
        while True:
            try:
                completion = await self._persist(request)
            except RequestRefused as refusal:
                if is_overflow(refusal.said):
                    # vLLM also refuses a prompt that fits but leaves less room than the answer may take.
                    if request.pop("max_completion_tokens", None):
                        continue
                    return [Answer("", "overflow") for _ in seeds]
                if not (left := [name for name in self._optional if name in request]):
                    raise
                name = next((each for each in left if re.search(rf"\b{each}\b", refusal.said)), left[0])
                del request[name]
                dropped.add(name)
            else:
                self._left_out |= dropped
                return _answers(completion)

    async def _persist(self, request: dict[str, Any]) -> Completion:
        """Waits for a server that is down or busy, but not for a request that alone keeps failing."""
        strikes, pause, give_up = 0, 0.1, None
        while True:
            replies = self._replies
            try:
                completion = await self._post(request)
            except PassingFault as fault:
                give_up = give_up or time.monotonic() + self._patience
                strikes += self._replies > replies and not fault.busy
                if strikes == _MOST_STRIKES or time.monotonic() >= give_up or not (replies or self._replies):
                    raise
                await asyncio.sleep(pause := min(2 * pause, _LONGEST_PAUSE))
            else:
                self._replies += 1
                return completion

    async def _post(self, request: dict[str, Any]) -> Completion:
        import openai

        try:
            response = await self._client.chat.completions.with_raw_response.create(
                model=request["model"], messages=[], extra_body=request
            )
        except openai.OpenAIError as error:
            failure = explained(error, self._endpoint)
        else:
            return read_completion(response.text, self._endpoint)
        raise failure


def _answers(completion: Completion) -> list[Answer]:
    answers = []
    for choice in completion.choices:
        chosen = choice.logprobs.content if choice.logprobs else None
        logprobs = [each.logprob for each in chosen] if chosen else None
        tokens = Tokens(prompt_ids=completion.prompt_token_ids, ids=choice.token_ids, logprobs=logprobs)
        finish: Finish = "length" if choice.finish_reason == "length" else "stop"
        answers.append(
            Answer(choice.message.content or "", finish, tokens if tokens.ids or logprobs else None)
        )
    return answers
