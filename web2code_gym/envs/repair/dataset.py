"""An environment's tasks, at its own difficulty or another."""

from collections.abc import Callable
from typing import Self

import numpy as np
from cachetools import LRUCache

from web2code_gym.corruption.datasets import Tasks, open_tasks
from web2code_gym.corruption.difficulty import Difficulty
from web2code_gym.corruption.sampling import DEFAULT_TURNS
from web2code_gym.corruption.task_set import TaskSet
from web2code_gym.envs.core import Options, TaskDataset
from web2code_gym.envs.repair.config import RepairConfig
from web2code_gym.validation import picked
from web2code_gym.workspace import DEFAULT_VIEWPORT, Viewport

_LEVELS_KEPT = 10


class RepairDataset(TaskDataset):
    def __init__(self, config: RepairConfig, task_set: TaskSet | None = None) -> None:
        self._config, self._task_set = config, task_set or (TaskSet(config.tasks) if config.tasks else None)
        self._levels: LRUCache[Difficulty | None, Tasks] = LRUCache(_LEVELS_KEPT)
        turns = config.turns or (self._task_set.manifest.turns if self._task_set else DEFAULT_TURNS)
        super().__init__(self.tasks().count, turns, self.tasks().endless)

    @property
    def digest(self) -> str | None:
        return self._task_set.digest if self._task_set else None

    @property
    def viewports(self) -> set[Viewport]:
        """Of both splits, so that they share one observation space."""
        return (
            {page.viewport for page in self._task_set.manifest.pages}
            if self._task_set
            else {DEFAULT_VIEWPORT}
        )

    def tasks(self, difficulty: Difficulty | None = None) -> Tasks:
        if difficulty not in self._levels:
            config = self._config
            evident = config.kind == "micro" and not config.reference
            self._levels[difficulty] = open_tasks(
                config.kind,
                self._task_set,
                config.split,
                config.turns,
                difficulty or config.difficulty,
                evident,
                config.operators,
                config.varied,
            )
        return self._levels[difficulty]

    def pick(self, rng: np.random.Generator, options: Options) -> tuple[int, int]:
        tasks = self.tasks(difficulty_in(options))
        size = TaskDataset(tasks.count, repeats=tasks.endless).size
        return picked("task", options["task"], size) if "task" in options else int(rng.integers(size)), 0

    def portable(self, share: Callable[[bytes], Callable[[], bytes]]) -> Self:
        return type(self)(self._config, self._task_set and self._task_set.portable(share))


def difficulty_in(options: Options) -> Difficulty | None:
    return Difficulty.parse(options["difficulty"]) if "difficulty" in options else None
