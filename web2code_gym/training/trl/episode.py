"""One episode, as TRL's `environment_factory` wants it. Each public method but two becomes a tool."""

import asyncio
from collections.abc import Callable
from typing import Any

from web2code_gym.training.rollouts.examiner import Mark, Posed
from web2code_gym.training.rollouts.examiners import Examiners
from web2code_gym.training.trl.content import Block, blocks

_HOW = {"type": "text", "text": "\n\nSend each answer with the submit_patch tool. It returns the next task."}


class Episode:
    def __init__(self, examiners: Examiners, first_turn: Callable[[int, float | None], Posed]) -> None:
        self._examiners, self._first_turn = examiners, first_turn
        self._one_at_a_time = asyncio.Lock()
        self.marks: list[tuple[int, Mark]] = []
        """Each with its turn."""
        self.now: Posed | None = None
        self.turns = 0
        self.fault: Exception | None = None

    def reset(self, task: int, level: float | None = None, **_: Any) -> list[Block]:
        self.marks, self.fault, self.now = [], None, self._first_turn(task, level)
        self.turns = self.now.state.turns
        return [*blocks(self.now.said), dict(_HOW)]

    async def submit_patch(self, patch: str) -> list[Block]:
        """Applies your answer, and shows what to do next.

        Args:
            patch: The answer, in the form that the task asks for.
        """
        # TRL runs all the calls of one message at once.
        async with self._one_at_a_time:
            if self.now and not self.fault:
                state = self.now.state
                try:
                    asked = self._examiners.ask("advance", (state, str(patch)))
                    [(mark, self.now)] = await asyncio.wrap_future(asked)
                except Exception as error:
                    # TRL would show it to the model and go on, so the reward function raises it again.
                    self.fault = error
                    raise
                self.marks.append((state.turn, mark))
            return (
                blocks(self.now.said) if self.now else [{"type": "text", "text": "That was the last task."}]
            )
