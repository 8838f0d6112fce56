"""Differences between runs, and agreement between judges."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from statistics import fmean
from typing import Any, NamedTuple

from web2code_gym.tools.report.estimates import Estimate, Tally, estimates
from web2code_gym.tools.report.summary import means
from web2code_gym.training.runs.log import Run, differences
from web2code_gym.workspace import content_hash

Turn = tuple[int, int]
"""An episode's number, and a turn's."""


class Rating(NamedTuple):
    value: float
    page: str
    answer: str
    """A digest of what was rated."""


class Agreement(NamedTuple):
    one: str
    other: str
    turns: int
    spearman: float | None
    """None if either gives all turns one rating."""
    bias: Estimate
    """`other` minus `one`."""
    distance: float
    points: list[tuple[float, float]]


def paired_differences(first: Run, other: Run) -> dict[str, Estimate]:
    """`other` minus `first`, on the tasks that both played. Empty if there are none."""
    ours, theirs = _by_task(first), _by_task(other)
    tallies = {name: Tally(-math.inf, math.inf) for name in ("score", "reward")}
    for task in sorted(ours.keys() & theirs.keys()):
        for index, tally in enumerate(tallies.values()):
            mine, yours = (fmean(each[index] for each in run[task]) for run in (ours, theirs))
            tally.add(task[0], yours - mine)
    return estimates(tallies)


def changes(first: Run, other: Run) -> dict[str, Any]:
    """What `other` has in place of `first`'s settings and revision."""
    changed = {key: new for key, (_, new) in differences(first.config, other.config).items()}
    if first.revisions and other.revisions and first.revisions != other.revisions:
        changed["revision"] = ", ".join(map(str, sorted(other.revisions)))
    return changed


def _by_task(run: Run) -> dict[tuple[str, str], list[tuple[float, float]]]:
    """A task is known by its first state, whatever its index is in each run."""
    tasks = defaultdict(list)
    for episode in run.episodes():
        tasks[episode.page, episode.steps[0].state].append(means(episode, run.metrics))
    return tasks


def ratings(run: Run) -> dict[Turn, Rating]:
    return {
        (episode.episode, step.turn): Rating(
            step.info.get(run.metrics.judged) or 0.0,
            episode.page,
            content_hash([step.state.encode(), step.answer.encode()]),
        )
        for episode in run.episodes()
        for step, _ in episode.turns()
    }


def agreements(judges: dict[str, dict[Turn, Rating]]) -> Iterator[Agreement]:
    """For each two that rated the very same answers."""
    for one, other in combinations(judges, 2):
        pairs = [(ours, judges[other][turn]) for turn, ours in judges[one].items() if turn in judges[other]]
        if pairs and all(ours.answer == theirs.answer for ours, theirs in pairs):
            yield _agreement(one, other, pairs)


def _agreement(one: str, other: str, pairs: list[tuple[Rating, Rating]]) -> Agreement:
    from scipy.stats import spearmanr  # It takes a second to import, and few reports need it.

    bias = Tally(-1.0)
    for ours, theirs in pairs:
        bias.add(ours.page, theirs.value - ours.value)
    points = [(ours.value, theirs.value) for ours, theirs in pairs]
    columns = list(zip(*points, strict=True))
    rho = float(spearmanr(*columns).statistic) if all(len(set(each)) > 1 for each in columns) else None
    return Agreement(
        one, other, len(pairs), rho, bias.estimate(), fmean(abs(x - y) for x, y in points), points
    )
