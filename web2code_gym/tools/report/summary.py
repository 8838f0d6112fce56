"""A run's figures."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from web2code_gym.corruption.task import DIMENSION_OF
from web2code_gym.tools.report.causes import Cause, cause_of, warnings_for
from web2code_gym.tools.report.estimates import Estimate, Tally
from web2code_gym.tools.report.sites import SiteTable, site_table
from web2code_gym.training.runs.log import Run
from web2code_gym.training.runs.records import Episode, Step

BREAKDOWNS = "turn", "dimension", "operator", "domain"
OUTCOMES = "applied", "invalid", "cut short", "overflow"
_DIMENSIONS = {str(operator): dimension for operator, dimension in DIMENSION_OF.items()}


@dataclass
class _Pair:
    score: Tally = field(default_factory=Tally)
    reward: Tally = field(default_factory=lambda: Tally(-math.inf))

    def add(self, page: str, score: float, reward: float | None) -> None:
        self.score.add(page, score)
        if reward is not None:
            self.reward.add(page, reward)

    def estimates(self) -> dict[str, Estimate]:
        return {name: tally.estimate() for name, tally in vars(self).items() if tally}


@dataclass(frozen=True)
class Summary:
    episodes: int
    errors: int
    overall: dict[str, Estimate]
    by: dict[str, dict[str, dict[str, Estimate]]]
    """Breakdown -> group -> `score` or `reward`."""
    outcomes: dict[str, int]
    seconds: dict[str, float]
    sites: SiteTable | None
    warnings: list[str]

    def as_json(self) -> dict[str, Any]:
        def spelt(estimates: dict[str, Estimate]) -> dict[str, Any]:
            return {name: each._asdict() for name, each in estimates.items()}

        return {
            "version": 1,
            **{name: self.overall[name].mean if self.overall else None for name in ("score", "reward")},
            "episodes": self.episodes,
            "errors": self.errors,
            "intervals": spelt(self.overall),
            "outcomes": self.outcomes,
            "seconds_per_step": self.seconds,
            **{
                f"by_{name}": {group: spelt(each) for group, each in groups.items()}
                for name, groups in self.by.items()
                if not self.sites
            },
            **(self.sites.as_json() if self.sites else {}),
        }


def summarise(run: Run) -> Summary:
    overall = _Pair()
    by: dict[str, defaultdict[str, _Pair]] = {name: defaultdict(_Pair) for name in BREAKDOWNS}
    outcomes: Counter[str] = Counter(dict.fromkeys(OUTCOMES, 0))
    causes: Counter[Cause] = Counter()
    seconds: defaultdict[str, float] = defaultdict(float)
    for episode in run.episodes():
        overall.add(episode.page, *means(episode))
        for step, earned in episode.turns():
            for name, group, score, reward in _groups(episode, step, earned):
                by[name][group].add(episode.page, score, reward)
        for step in episode.steps:
            outcomes[outcome(step)] += 1
            # That none of noop's answers applies is no news.
            if not step.info["applied"] and run.config["policy"] != "noop":
                causes[cause_of(step)] += 1
            for phase, spent in step.timings.items():
                seconds[phase] += spent
    sites = site_table(run)
    return Summary(
        len(run.offsets),
        len(run.failures),
        overall.estimates(),
        {
            name: {group: groups[group].estimates() for group in sorted(groups, key=in_order)}
            for name, groups in by.items()
        },
        dict(outcomes),
        {phase: spent / outcomes.total() for phase, spent in seconds.items()},
        sites,
        warnings_for(causes, outcomes.total(), sites=bool(sites)),
    )


def means(episode: Episode) -> tuple[float, float]:
    """Its score and its reward, each for a turn."""
    turns = episode.turns()
    return fmean(step.info["score"] for step, _ in turns), fmean(earned for _, earned in turns)


def outcome(step: Step) -> str:
    if step.finish == "overflow":
        return "overflow"
    if step.info["applied"]:
        return "applied"
    return "cut short" if step.finish == "length" else "invalid"


def in_order(group: str) -> str:
    return group.zfill(3) if group.isdigit() else group


def _groups(episode: Episode, step: Step, earned: float) -> Iterator[tuple[str, str, float, float | None]]:
    if "deployed" in step.info:
        return
    score = step.info["score"]
    yield "turn", str(step.turn), score, earned
    yield "domain", episode.domain, score, earned
    if rubric := step.info.get("rubric"):
        yield from (("dimension", name, rating, None) for name, rating in rubric.items())
    else:
        yield from (("operator", name, score, earned) for name in set(step.operators))
        yield from (("dimension", name, score, earned) for name in {_DIMENSIONS[o] for o in step.operators})
