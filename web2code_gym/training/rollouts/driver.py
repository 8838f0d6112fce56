"""Plays groups of episodes to their end, as many at once as keeps the policy and the workers busy."""

import asyncio
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from web2code_gym.envs.core import Review, Transition
from web2code_gym.envs.prompts import Chat
from web2code_gym.errors import RunError, Web2CodeError
from web2code_gym.models.replies import Answer
from web2code_gym.seeding import seeded
from web2code_gym.training.messages import remembered
from web2code_gym.training.policies.policy import Policy, Request
from web2code_gym.training.rollouts.pool import Assignment, Pool
from web2code_gym.training.rollouts.worker import Prompt, Worker
from web2code_gym.training.run_config import RunConfig
from web2code_gym.training.runs.log import RunWriter
from web2code_gym.training.runs.records import Episode, Failure, Step

_MOST_FAILURES_IN_A_ROW = 10
_SECONDS_TO_ANSWER = 0.002


class Group(NamedTuple):
    task: int
    episodes: tuple[int, ...]


class _Reply(NamedTuple):
    answer: Answer
    seconds: float


class Driver:
    def __init__(
        self,
        config: RunConfig,
        policy: Policy,
        pool: Pool,
        log: RunWriter,
        notify: Callable[[Episode | Failure], None],
    ) -> None:
        self._config, self._policy, self._pool, self._log, self._notify = config, policy, pool, log, notify
        self._with_oracle = config.policy == "oracle"
        self._in_flight = 0
        self._failed_groups: set[int] = set()

    async def play(self, groups: Iterable[Group]) -> None:
        most = self._config.resources.in_flight
        try:
            async with asyncio.TaskGroup() as running:
                for group in groups:
                    while self._in_flight and (
                        self._in_flight + len(group.episodes) > most or not self._pool.has_room
                    ):
                        self._pool.changed.clear()
                        await self._pool.changed.wait()
                        # An episode whose answer is ready goes first.
                        await asyncio.sleep(_SECONDS_TO_ANSWER)
                    self._in_flight += len(group.episodes)
                    running.create_task(self._group(group, running))
                    # Lets the group take its worker before the pool is asked again.
                    await asyncio.sleep(0)
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _group(self, group: Group, running: asyncio.TaskGroup) -> None:
        with self._pool.assign() as assignment:
            try:
                prompt = await self._pool.call(assignment, Worker.reset, group.task, self._with_oracle)
                replies = await self._ask((prompt.message,), prompt, group.episodes, 0)
            except Web2CodeError as error:
                for number in group.episodes:
                    self._fail(number, group.task, error)
                return
            pairs = zip(group.episodes, replies, strict=True)
            await asyncio.wait(
                [running.create_task(self._episode(assignment, group.task, prompt, *pair)) for pair in pairs]
            )

    async def _episode(
        self, assignment: Assignment, task: int, prompt: Prompt, number: int, reply: _Reply
    ) -> None:
        page, domain, turns = prompt.about.page, prompt.about.domain, prompt.about.turns
        chat: Chat = (prompt.message,)
        steps: list[Step] = []
        try:
            while True:
                transition, review = await self._pool.call(
                    assignment, Worker.step, prompt.state, reply.answer.action, self._with_oracle
                )
                steps.append(self._step(chat, prompt, reply, transition, review))
                if not transition.state:
                    break
                prompt = transition.state
                chat = (*remembered(chat, reply.answer.text, self._config.prompt), prompt.message)
                [reply] = await self._ask(chat, prompt, (number,), len(steps))
        except Web2CodeError as error:
            self._fail(number, task, error)
        else:
            self._failed_groups.clear()
            self._finish(
                Episode(episode=number, task=task, page=page, domain=domain, task_turns=turns, steps=steps)
            )

    async def _ask(self, chat: Chat, prompt: Prompt, episodes: tuple[int, ...], step: int) -> list[_Reply]:
        seeds = tuple(seeded("answer", self._config.seed, each, step).getrandbits(31) for each in episodes)
        began = time.perf_counter()
        answers = await self._policy(Request(chat, episodes, seeds, step, prompt))
        seconds = round(time.perf_counter() - began, 4)
        return [_Reply(answer, seconds) for answer in answers]

    def _step(
        self, chat: Chat, prompt: Prompt, reply: _Reply, transition: Transition[Any], review: Review
    ) -> Step:
        blobs, answer = self._log.blobs, reply.answer
        return Step(
            turn=prompt.turn,
            attempt=prompt.attempt,
            operators=list(prompt.about.operators),
            defect_dimensions=list(prompt.about.dimensions),
            state=prompt.about.digest,
            prompt=blobs.put_chat(chat),
            answer=answer.text,
            finish=answer.finish,
            draft=answer.is_draft,
            reasoning=answer.reasoning,
            refusal=answer.refusal,
            tool_calls=answer.tool_calls,
            tokens=blobs.put(answer.tokens.model_dump_json().encode(), "json") if answer.tokens else None,
            patch=review.patch,
            oracle_patch=review.oracle_patch,
            feedback=transition.feedback,
            reward=transition.reward,
            info=transition.info,
            timings={"policy": reply.seconds, **transition.timings},
            pictures={
                name: blobs.put(jpeg, "jpg") for name, jpeg in {**prompt.pictures, **review.pictures}.items()
            },
        )

    def _fail(self, number: int, task: int, error: Web2CodeError) -> None:
        self._finish(Failure(episode=number, task=task, message=str(error)))
        self._failed_groups.add(number // self._config.group)
        if len(self._failed_groups) >= _MOST_FAILURES_IN_A_ROW:
            raise RunError(
                f"Stopped after {_MOST_FAILURES_IN_A_ROW} tasks in a row had failed. The last: {error}"
            )

    def _finish(self, record: Episode | Failure) -> None:
        self._log.append(record)
        self._in_flight -= 1
        self._pool.changed.set()
        self._notify(record)
