"""Tasks for TRL: rows are drawn and answers scored on the rollout workers."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from itertools import islice
from statistics import fmean
from typing import Any, Literal, Self

from cachetools import LRUCache

from web2code_gym.corruption.sources import ENDLESS
from web2code_gym.envs.curriculum import Curriculum
from web2code_gym.errors import ConfigError
from web2code_gym.extras import require
from web2code_gym.seeding import seeded
from web2code_gym.training.course import open_course
from web2code_gym.training.recipe import PromptedGround
from web2code_gym.training.rollouts.examiner import Mark, Posed
from web2code_gym.training.rollouts.examiners import Examiners
from web2code_gym.training.trl.content import prompt_and_images, teaches, text_of
from web2code_gym.training.trl.episode import Episode
from web2code_gym.training.validation import validated

Method = Literal["sft", "grpo", "grpo-episodes"]
Log = Callable[[str, float], None]
_TASKS_KEPT, _TASKS_AT_A_WORKER = 512, 16


class TrlTasks:
    """`settings` are these keys of a training config: env, prompt, resources, curriculum and seed."""

    def __init__(self, env_id: str = "MTWeb2Code-micro-v0", **settings: Any) -> None:
        require("trl", "trl")
        ground = validated(PromptedGround, {"env_id": env_id, **settings})
        self._seed, self._settings = ground.seed, ground.settings()
        self.curriculum = Curriculum(**ground.curriculum.model_dump()) if ground.curriculum else None
        course = open_course(
            env_id, self._settings, ground.prompt, ground.seed, _TASKS_AT_A_WORKER, oracle=True
        )
        self._count, self._turns = ENDLESS if course.endless else course.count or 0, course.turns
        self._examiners = Examiners(course, ground.resources)
        self._posed: LRUCache[tuple[int, float | None, int], Future[list[Any]]] = LRUCache(_TASKS_KEPT)
        self._last_row = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._examiners.close()

    def dataset(self, method: Method, rows: int = 100_000) -> Any:
        """A `datasets.Dataset`. Rows are drawn when they are read, or ahead of that if read in order."""
        from datasets import Dataset

        if method not in ("sft", "grpo", "grpo-episodes"):
            raise ValueError(f"There is no method {method!r}. There are: sft, grpo, grpo-episodes.")
        return Dataset.from_dict({"row": range(rows)}).with_transform(_Rows(self, method))

    def environment_factory(self) -> Episode:
        return Episode(self._examiners, lambda task, level: self._draw(task, level, 1).result()[0][0])

    def reward(
        self,
        completions: Sequence[Any],
        task: Sequence[int],
        turn: Sequence[int],
        level: Sequence[float | None],
        environments: Sequence[Episode] | None = None,
        log_metric: Log = lambda name, value: None,
        **_: Any,
    ) -> list[float]:
        if environments:
            return self._pay_episodes(environments, level, log_metric)
        questions = list(zip(task, turn, level, strict=True))
        marks = self._marks(questions, list(map(text_of, completions)))
        self._report(marks, [(mark.guarded, at) for mark, at in zip(marks, level, strict=True)], log_metric)
        return [mark.reward for mark in marks]

    def _marks(self, questions: list[tuple[int, int, float | None]], answers: list[str]) -> list[Mark]:
        """Equal answers are scored once, and a group is split only as far as workers would be idle."""
        groups: dict[tuple[int, int, float | None], dict[str, None]] = defaultdict(dict)
        for question, answer in zip(questions, answers, strict=True):
            groups[question][answer] = None
        shares = math.ceil(self._examiners.count / len(groups))
        asked = [
            (question, some, self._examiners.ask("mark", *((state, answer) for answer in some)))
            for question, distinct in groups.items()
            for state in [self._turn(*question).state]
            for share in range(shares)
            if (some := list(distinct)[share::shares])
        ]
        marks = {
            (question, answer): mark
            for question, some, result in asked
            for answer, mark in zip(some, result.result(), strict=True)
        }
        return [marks[each] for each in zip(questions, answers, strict=True)]

    def _pay_episodes(
        self, episodes: Sequence[Episode], levels: Sequence[float | None], log: Log
    ) -> list[float]:
        """The mean over turns. An unanswered one counts as an invalid patch, so quitting never pays."""
        marks, results, rewards, left = [], [], [], []
        for episode, level in zip(episodes, levels, strict=True):
            if episode.fault:
                raise episode.fault
            last = dict(episode.marks)
            unanswered = set(range(episode.now.state.turn if episode.now else episode.turns, episode.turns))
            left.append(len(unanswered - last.keys()) / episode.turns)
            marks += [mark for _, mark in episode.marks]
            results += [(mark.guarded, level) for mark in last.values()]
            earned = sum(mark.reward for _, mark in episode.marks) / episode.turns
            rewards.append(earned - self._settings.invalid_penalty * left[-1])
        log("web2code/unanswered", fmean(left))
        self._report(marks, results, log)
        return rewards

    def _report(self, marks: list[Mark], results: list[tuple[float | None, float | None]], log: Log) -> None:
        from accelerate.utils import gather_object

        for name in "score", "guarded", "invalid", "no_op":
            known = [value for mark in marks if (value := getattr(mark, name)) is not None]
            log(f"web2code/{name}", fmean(known) if known else math.nan)
        if self.curriculum:
            # A group can lie across processes, so all of them have to be at one level.
            for guarded, level in gather_object(results):
                self.curriculum.record(guarded, level)
            log("web2code/difficulty", self.curriculum.level)

    def _rows(self, numbers: list[int], method: Method) -> list[dict[str, Any]]:
        per_task = 1 if method == "grpo-episodes" else self._turns
        level = self.curriculum.level if self.curriculum else None
        # Each process of a trainer reads every so many rows, and its next ones are as far ahead again.
        stride, self._last_row = max(0, numbers[0] - self._last_row), numbers[0]
        for number in (*numbers, *(each + stride for each in numbers)):
            self._draw(self._task_of(number // per_task), level, per_task)
        rows: list[dict[str, Any]] = []
        for number in numbers:
            task, turn = self._task_of(number // per_task), number % per_task
            row = {"task": task, "turn": turn, "level": level}
            if method == "grpo-episodes":
                rows.append({**row, "prompt": [{"role": "user", "content": []}]})
            elif method == "grpo":
                rows.append(prompt_and_images(self._turn(task, turn, level).said) | row)
            else:
                posed = self._lesson(number // per_task, turn, level)
                answer = {"role": "assistant", "content": [{"type": "text", "text": posed.oracle}]}
                rows.append(prompt_and_images(posed.said) | {"completion": [answer]})
        return rows

    def _lesson(self, slot: int, turn: int, level: float | None) -> Posed:
        """Turns of spare tasks stand in for those that would teach badly."""
        tasks = (self._task_of(slot + spare * _TO_A_SPARE) for spare in range(_SPARES))
        turns = (each for task in tasks for each in self._draw(task, level, self._turns).result()[0])
        lessons: Iterator[Posed] = filter(teaches, turns)
        if found := next(islice(lessons, turn, None), None):
            return found
        raise ConfigError(
            f"{_SPARES} tasks in a row give SFT too little. It needs tasks with a reference solution, "
            "and patches that quote only what env.excerpt shows."
        )

    def _task_of(self, slot: int) -> int:
        """A stored set is played through before any task comes again."""
        return (seeded("first task", self._seed).randrange(ENDLESS) + slot * _SCATTER) % self._count

    def _turn(self, task: int, turn: int, level: float | None) -> Posed:
        posed: list[Posed] = self._draw(task, level, self._turns).result()[0]
        return posed[turn % len(posed)]

    def _draw(self, task: int, level: float | None, turns: int) -> Future[list[Any]]:
        if (key := (task, level, turns)) not in self._posed:
            self._posed[key] = self._examiners.ask("pose", key)
        return self._posed[key]


# A prime above any count of stored tasks, so that its multiples reach every one.
_SCATTER = 2_147_483_629
_SPARES, _TO_A_SPARE = 30, 10_000_019


class _Rows:
    def __init__(self, tasks: TrlTasks, method: Method) -> None:
        self._tasks, self._method = tasks, method

    def __call__(self, batch: dict[str, list[int]]) -> dict[str, list[Any]]:
        rows = self._tasks._rows(batch["row"], self._method)
        return {name: [row[name] for row in rows] for name in rows[0]}

    def __reduce__(self) -> tuple[Any, ...]:
        """`datasets` pickles a transform for its fingerprint, and workers can't be pickled."""
        return str, (f"{self._method} {id(self._tasks)}",)
