"""A run's figures."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from web2code_gym.envs.metrics import Metrics
from web2code_gym.limits import MAX_TURNS
from web2code_gym.tools.report.causes import Cause, cause_of, warnings_for
from web2code_gym.tools.report.estimates import Estimate, Tally, estimates, with_names
from web2code_gym.training.runs.log import Run
from web2code_gym.training.runs.records import Episode, Step

ALL = "all"
OUTCOMES = "applied", "invalid", "cut short", "overflow"
_MOST_REASONS = 3


class Table(NamedTuple):
    """An environment's own figures by category, and its tests by function."""

    by_category: dict[str, dict[str, Estimate]]
    """`ALL` or a category -> a figure's name."""
    by_function: dict[str, Estimate]
    """The share of cases that pass."""
    undecided: int
    headline: dict[str, float | None]
    pooled: dict[str, Estimate]
    """Over the pictures or the cases of all episodes, so that a large task counts for more."""
    stopped: dict[str, int]
    """Why sites were stopped, the commonest reason first, and in how many episodes."""


@dataclass(frozen=True)
class Summary:
    episodes: int
    errors: int
    overall: dict[str, Estimate]
    by: dict[str, dict[str, dict[str, Estimate]]]
    """Breakdown -> group -> `score`, `reward` or `mended`."""
    outcomes: dict[str, int]
    seconds: dict[str, float]
    table: Table | None
    warnings: list[str]
    revision: int | None
    """None until an episode has finished."""

    def as_json(self) -> dict[str, Any]:
        figures: dict[str, Any] = {
            "version": 1,
            **{name: self.overall[name].mean if self.overall else None for name in ("score", "reward")},
            "revision": self.revision,
            "episodes": self.episodes,
            "errors": self.errors,
            "intervals": self.overall,
            "outcomes": self.outcomes,
            "seconds_per_step": self.seconds,
            **{f"by_{name}": groups for name, groups in self.by.items()},
        }
        if table := self.table:
            figures |= table.headline | {"undecided": table.undecided}
            figures |= {"by_category": table.by_category, "by_function": table.by_function}
            figures |= {f"pooled_{name}": each.mean for name, each in table.pooled.items()}
            figures |= {"stopped": table.stopped} if table.stopped else {}
        return with_names(figures)


def summarise(run: Run) -> Summary:
    overall = {"score": Tally(), "reward": Tally(-math.inf)}
    outcomes: Counter[str] = Counter(dict.fromkeys(OUTCOMES, 0))
    causes: Counter[Cause] = Counter()
    seconds: defaultdict[str, float] = defaultdict(float)
    for episode in run.episodes():
        for tally, value in zip(overall.values(), means(episode, run.metrics), strict=True):
            tally.add(episode.page, value)
        for step in episode.steps:
            outcomes[outcome(step)] += 1
            # That none of noop's answers applies is no news.
            if not step.info["applied"] and run.config["policy"] != "noop" and run.was_played:
                causes[cause_of(step)] += 1
            for phase, spent in step.timings.items():
                seconds[phase] += spent
    mixed = ["An earlier release resumed it, so it mixes revisions of the reward."] * (len(run.revisions) > 1)
    table = _table(run)
    return Summary(
        len(run.offsets),
        len(run.failures),
        estimates(overall),
        _breakdowns(run),
        dict(outcomes),
        {phase: spent / outcomes.total() for phase, spent in seconds.items()},
        table,
        warnings_for(causes, outcomes.total(), run.metrics.shorter_prompt)
        + mixed
        + _stops(table, len(run.offsets)),
        max(run.revisions, default=None),
    )


def _stops(table: Table | None, episodes: int) -> list[str]:
    reasons = list(table.stopped.items())[:_MOST_REASONS] if table else []
    return [f"In {count} of {episodes} episodes, the site was not up. {why}" for why, count in reasons]


def _breakdowns(run: Run) -> dict[str, dict[str, dict[str, Estimate]]]:
    rows: defaultdict[tuple[str, str], dict[str, Tally]] = defaultdict(
        lambda: {"score": Tally(), "reward": Tally(-math.inf), "mended": Tally(-1.0)}
    )
    for episode in run.episodes():
        for breakdown, group, measure, value in _counted(episode, run.metrics):
            rows[breakdown, group][measure].add(episode.page, value)
    by: dict[str, dict[str, dict[str, Estimate]]] = {name: {} for name in run.metrics.breakdowns}
    for breakdown, group in sorted(rows, key=lambda row: in_order(row[1])):
        # Readers count on a score in every row, which a turn that was always skipped lacks.
        if breakdown in by and "score" in (row := estimates(rows[breakdown, group])):
            by[breakdown][group] = row
    return by


def _counted(episode: Episode, metrics: Metrics) -> Iterator[tuple[str, str, str, float]]:
    """Each value that an episode adds to a breakdown, a group and a measure."""
    earned = earnings(episode, metrics)
    for turn, reward in earned.items():
        yield "turn", str(turn), "reward", reward
        yield "domain", episode.domain, "reward", reward
    for step, _ in episode.turns():
        score = step.info["score"]
        yield "turn", str(step.turn), "score", score
        yield "domain", episode.domain, "score", score
        for breakdown, group, rating in metrics.groups(step.info, step.operators, step.defect_dimensions):
            yield breakdown, group, "score", score if rating is None else rating
            if rating is None:
                yield breakdown, group, "reward", earned[step.turn]
        for breakdown, group, mended in metrics.shares(step.info):
            yield breakdown, group, "mended", mended


def _table(run: Run) -> Table | None:
    metrics = run.metrics
    rows: defaultdict[str, defaultdict[str, Tally]] = defaultdict(
        lambda: defaultdict(lambda: Tally(*metrics.bounds))
    )
    functions: defaultdict[str, Tally] = defaultdict(Tally)
    pooled: defaultdict[str, Tally] = defaultdict(Tally)
    stopped: Counter[str] = Counter()
    undecided = 0
    for episode in run.episodes():
        info = episode.steps[-1].info
        for group in filter(None, (ALL, episode.domain)):
            for name, value in metrics.figures(info).items():
                if value is not None:
                    rows[group][name].add(episode.page, float(value))
        for case in metrics.cases(info):
            functions[case["function"]].add(episode.page, case["verdict"] == "pass")
            undecided += case["verdict"] == "undecided"
        for name, values in metrics.pooled(info).items():
            for value in values:
                pooled[name].add(episode.page, value)
        stopped.update(filter(None, [metrics.stopped(info)]))
    if not rows:
        return None
    by_category = {group: estimates(row) for group, row in rows.items()}
    overall = {name: each.mean for name, each in by_category[ALL].items()}
    headline = {name: overall.get(name) for name in metrics.headline}
    by_function = dict(sorted(estimates(functions).items()))
    return Table(
        by_category, by_function, undecided, headline, estimates(pooled), dict(stopped.most_common())
    )


def means(episode: Episode, metrics: Metrics) -> tuple[float, float]:
    """Its score and its reward, each for a turn. A skipped turn has no score."""
    scores = (step.info["score"] for step, _ in episode.turns())
    return fmean(scores), fmean(earnings(episode, metrics).values())


def earnings(episode: Episode, metrics: Metrics) -> dict[int, float]:
    """What each turn earned, whichever step was paid for it. They add up to the episode's return.

    Otherwise mending three turns at once would average 3 a turn, and mending them one by one 1.
    """
    played, earned, carried = episode.turns(), {}, 0.0
    ends = [*(step.turn for step, _ in played[1:]), min(episode.task_turns, MAX_TURNS)]
    for (step, paid), end in zip(played, ends, strict=True):
        ahead = metrics.ahead(step.info)
        earned[step.turn], carried = carried + paid - (ahead or 0), ahead or 0
        # The log does not say what each skipped turn was paid, so they share alike.
        if ahead is not None and (skipped := range(step.turn + 1, end)[:MAX_TURNS]):
            earned |= dict.fromkeys(skipped, share := min(1.0, ahead / len(skipped)))
            carried -= share * len(skipped)
    earned[max(earned)] += carried
    return earned


def outcome(step: Step) -> str:
    if step.finish == "overflow":
        return "overflow"
    if step.info["applied"]:
        return "applied"
    return "cut short" if step.finish == "length" else "invalid"


def in_order(group: str) -> str:
    return group.zfill(3) if group.isdigit() else group
