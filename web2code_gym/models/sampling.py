"""Answers from a served policy: many requests at once, through faults, with vLLM's extras where they work."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

from web2code_gym.models.client import Client
from web2code_gym.models.endpoint import Endpoint
from web2code_gym.models.faults import Overflow, PassingFault, UnfinishedAnswer
from web2code_gym.models.messages import ApiMessage
from web2code_gym.models.replies import Answer

# In the order in which they are given up, if a refusal names none.
_EXTRAS = "repetition_penalty", "top_k", "return_token_ids", "logprobs", "top_p", "n", "seed"
_MOST_STRIKES = 3
_LONGEST_PAUSE = 5.0


class Sampler:
    def __init__(
        self, endpoint: Endpoint, *, top_p: float, tokens: bool, patience: float, tools: Sequence[object] = ()
    ) -> None:
        """`patience` is how many seconds a server that has answered before may be away."""
        self._endpoint, self._tokens, self._patience = endpoint, tokens, patience
        self._required: dict[str, Any] = {"top_p": top_p} if top_p < 1 else {}
        self._required |= {"tools": list(tools)} if tools else {}
        self._client = Client(endpoint, [name for name in _EXTRAS if name not in self._required])
        self._replies = 0

    async def close(self) -> None:
        await self._client.aclose()

    async def sample(self, messages: list[ApiMessage], seeds: Sequence[int]) -> list[Answer]:
        """One answer for each seed. Every failure is a `ModelError`."""
        if not self._endpoint.temperature:
            # vLLM refuses several greedy answers, which would all be the same.
            return [await self._one(messages, seeds[0])] * len(seeds)
        given = dict(enumerate(await self._persist(messages, seeds)))
        # Those that the server broke off, or never wrote because it ignores `n`.
        missing = [index for index in range(len(seeds)) if not given.get(index)]
        try:
            async with asyncio.TaskGroup() as asking:
                more = {index: asking.create_task(self._one(messages, seeds[index])) for index in missing}
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        return [given.get(index) or more[index].result() for index in range(len(seeds))]

    def request(self, messages: list[ApiMessage], seeds: Sequence[int]) -> dict[str, Any]:
        return self._client.request(messages, self._fields(seeds))

    def _fields(self, seeds: Sequence[int]) -> dict[str, Any]:
        fields: dict[str, Any] = {"seed": seeds[0]}
        fields |= {"return_token_ids": True, "logprobs": True} if self._tokens else {}
        # vLLM fills in what is left out from the model's own generation_config.json.
        fields |= {"repetition_penalty": 1}
        fields |= {"top_k": -1, "top_p": 1} if self._endpoint.temperature else {}
        fields |= {"n": len(seeds)} if len(seeds) > 1 else {}
        return fields | self._required

    async def _one(self, messages: list[ApiMessage], seed: int) -> Answer:
        return next(each for each in await self._persist(messages, [seed]) if each is not None)

    async def _persist(self, messages: list[ApiMessage], seeds: Sequence[int]) -> list[Answer | None]:
        """Waits for a server that is down or busy, but not for a request that alone keeps failing."""
        strikes, pause, give_up = 0, 0.1, None
        while True:
            replies = self._replies
            try:
                answers = await self._client.ask(messages, self._fields(seeds))
            except Overflow:
                return [Answer("", "overflow") for _ in seeds]
            except PassingFault as fault:
                give_up = give_up or time.monotonic() + self._patience
                is_up = isinstance(fault, UnfinishedAnswer) or self._replies > replies
                strikes += is_up and not fault.busy
                if strikes == _MOST_STRIKES or time.monotonic() >= give_up or not (is_up or replies):
                    raise
                await asyncio.sleep(pause := min(2 * pause, _LONGEST_PAUSE))
            else:
                self._replies += 1
                return answers
