"""Runs the audit over the tasks of one environment."""

import multiprocessing
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Literal

from web2code_gym.corruption.task import Kind
from web2code_gym.corruption.task_set import TaskSet
from web2code_gym.envs.core import TaskDataset
from web2code_gym.envs.pictures import before_target_after
from web2code_gym.envs.repair.core import MacroCore, MicroCore, RepairCore
from web2code_gym.envs.repair.state import RepairState
from web2code_gym.pages.page import Split
from web2code_gym.pages.sites.folders import levels_in
from web2code_gym.pages.sites.task import LEVELS, Level
from web2code_gym.seeding import seeded
from web2code_gym.tools.audit.hill_climbing import Climb, climb
from web2code_gym.tools.audit.playing import PlayedTurn, Player, lost_ahead
from web2code_gym.tools.audit.turn import AuditTurn

_CORES: dict[Kind, type[RepairCore]] = {"micro": MicroCore, "macro": MacroCore}
_TRAINING_TASKS_TO_SAMPLE = 10_000


@dataclass(frozen=True)
class Audit:
    kind: Kind
    tasks: Path | None = None
    split: Split = "test"
    seed: int = 0
    climb_steps: int = 0
    """For each task, on one of its turns."""

    def core(self) -> RepairCore:
        core = _CORES[self.kind]
        return core(core.Config(tasks=self.tasks, split=self.split, reward="guarded", history="golden"))

    def sample(self, most: int | None) -> list[int]:
        return sample_tasks(self.core().dataset, most, self.seed)


def sample_tasks(dataset: TaskDataset, most: int | None, seed: int) -> list[int]:
    count = dataset.count or _TRAINING_TASKS_TO_SAMPLE
    return sorted(seeded("audit", seed).sample(range(count), min(count, most or count)))


def plan(
    tasks: Path | None, kind: Kind | Literal["sites"] | None, split: Split | None, seed: int, climb_steps: int
) -> tuple[list[Audit], Sequence[Level]]:
    """The repair environments and the Vision2Web levels to audit."""
    stored = levels_in(tasks) if tasks else []
    if kind == "sites" or (stored and not kind):
        return [], stored or LEVELS
    kinds: list[Kind] = [kind] if kind else list(_CORES)
    if tasks:
        task_set = TaskSet(tasks)
        kinds = [kind or task_set.manifest.kind]
        split = split or ("test" if task_set.has_test_pages else "train")
    return [
        Audit(each, tasks, split or "test", seed, climb_steps) for each in kinds
    ], [] if kind or tasks else LEVELS


@dataclass(frozen=True)
class PlayedTask:
    turns: list[PlayedTurn]
    climb: Climb | None


def play(audit: Audit, tasks: Sequence[int], workers: int = 1) -> Iterator[PlayedTask]:
    if workers == 1:
        with closing(audit.core()) as core:
            yield from (_play_task(audit, task, core) for task in tasks)
    else:
        with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
            yield from pool.map(partial(_play_task, audit), tasks)


def draw_climbs(audit: Audit, climbs: Sequence[Climb], out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    with closing(audit.core()) as core:
        for each in climbs:
            state = core.reset(each.task, 0, {"turn": each.turn})
            before, after = map(core.beside_target, (state, core.score(state, each.html).state))
            picture = before_target_after(before, after, f"Best found: {each.reward:.2f}")
            picture.save(out / f"{audit.kind}-task{each.task}-turn{each.turn}.png", compress_level=3)


_worker_core = cache(Audit.core)


def _play_task(audit: Audit, task: int, core: RepairCore | None = None) -> PlayedTask:
    core = core or _worker_core(audit)
    first = core.reset(task, 0, {})

    def player(turn: int) -> Player:
        return Player(AuditTurn(RepairState.at_turn(first.task, task, turn), core.browser), core)

    rng = seeded("climb", audit.seed, task)
    turns = [player(turn).play() for turn in range(first.turns)]
    if first.turns - first.turn > 1:
        turns[0].lost_ahead = lost_ahead(core, first)
    return PlayedTask(
        turns, climb(player(rng.randrange(len(turns))), audit.climb_steps, rng) if audit.climb_steps else None
    )
