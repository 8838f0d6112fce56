"""Keeps each episode with the worker that has its renders, and moves it if that worker is lost."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from web2code_gym.errors import BrowserError, RunError
from web2code_gym.training.rollouts.worker import Machine, Worker

P = ParamSpec("P")
R = TypeVar("R")
Call = Callable[..., Awaitable[Any]]
"""Takes a method's name and its arguments."""

# One at work and one on its way, so that a worker never waits for the driver.
_CALLS_SENT = 2
_MOST_FAULTS = 3
RESTART_SECONDS = 3.0
LONGEST_ABSENCE = 600.0


class WorkerLost(RunError):
    """Its process ended during the call, which may be to blame."""


class WorkerAway(RunError):
    """It is restarting, or has no node to run on."""


@dataclass(eq=False)
class _Link:
    call: Call
    sending: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_CALLS_SENT))
    calls: int = 0
    assignments: int = 0
    away_until: float = 0.0
    checked: bool = False

    @property
    def away(self) -> bool:
        return time.monotonic() < self.away_until


@dataclass
class Assignment:
    """A group's place with a worker."""

    link: _Link


class Pool:
    def __init__(self, workers: Sequence[Call]) -> None:
        self._links = [_Link(call) for call in workers]
        self._machine: Machine | None = None
        self.changed = asyncio.Event()

    @property
    def has_room(self) -> bool:
        """A busy worker would have to switch between more pages, and a switch costs more than a render."""
        return not self._freest().calls

    async def machine(self) -> Machine:
        """What all workers have in common. Scores from another Chromium or other fonts would not compare."""
        for link in self._links:
            link.checked = False
        await asyncio.gather(*(self.call(Assignment(link), Worker.machine) for link in self._links))
        assert self._machine
        return self._machine

    @contextmanager
    def assign(self) -> Iterator[Assignment]:
        assignment = Assignment(self._freest())
        assignment.link.assignments += 1
        try:
            yield assignment
        finally:
            assignment.link.assignments -= 1

    async def call(
        self,
        assignment: Assignment,
        method: Callable[Concatenate[Any, P], R],
        *arguments: P.args,
        **_: P.kwargs,
    ) -> R:
        """Calls change nothing, so one that may have been half done is safe to repeat."""
        faults, give_up = 0, time.monotonic() + LONGEST_ABSENCE
        while True:
            link = assignment.link
            try:
                return cast(R, await self._send(link, method.__name__, *arguments))
            except (WorkerAway, WorkerLost, BrowserError) as fault:
                faults += not isinstance(fault, WorkerAway)
                if faults == _MOST_FAULTS or time.monotonic() > give_up:
                    raise
            if not link.away:
                link.away_until, link.checked = time.monotonic() + RESTART_SECONDS, False
            assignment.link.assignments -= 1
            assignment.link = self._freest()
            assignment.link.assignments += 1
            await asyncio.sleep(assignment.link.away_until - time.monotonic())

    async def _send(self, link: _Link, method: str, *arguments: Any) -> Any:
        link.calls += 1
        try:
            async with link.sending:
                if link.away:
                    raise WorkerAway("A worker did not come back.")
                # Ray may have restarted it on another node.
                if not link.checked:
                    self._check(await link.call("machine"))
                    link.checked = True
                return await link.call(method, *arguments)
        finally:
            link.calls -= 1
            self.changed.set()

    def _check(self, machine: Machine) -> None:
        self._machine = self._machine or machine
        if machine != self._machine:
            raise RunError(
                f"Workers differ in Chromium or fonts, so their scores would too: {self._machine} and"
                f" {machine}. Run `web2code doctor` on every node."
            )

    def _freest(self) -> _Link:
        return min(self._links, key=lambda link: (link.away, link.calls, link.assignments))
