"""The logs of `web2code score`, arranged as references with their predictions."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from web2code_gym.training.runs.log import Run
from web2code_gym.training.runs.records import Step

_REFERENCE, _PREDICTION = "target", "answer"
_OF_EVERY_LOG = "env_id", "env", "policy", "engine"


class Prediction(NamedTuple):
    run: str
    name: str
    """Empty if it has the reference's name."""
    score: float
    parts: dict[str, float]
    by_window: dict[str, float]
    why_zero: str
    notes: list[str]
    pictures: list[str]
    """One for each window, or none if it could not be rendered."""


class Page(NamedTuple):
    name: str
    run: str
    """The one whose folder has the reference's pictures."""
    pictures: dict[str, str]
    """By the window's name, which is empty if there is only one."""
    predictions: list[Prediction]

    @property
    def rendered(self) -> bool:
        return any(each.pictures for each in self.predictions)

    @property
    def score(self) -> float:
        return fmean(each.score for each in self.predictions)


def ranked_pages(runs: Mapping[str, Run]) -> list[Page]:
    """The best first. Runs share a page if its name and its reference's pixels are the same."""
    pages: dict[tuple[str, str], Page] = {}
    for name, run in runs.items():
        for episode in run.episodes():
            step = episode.steps[-1]
            page = Page(episode.page, name, _pictures(step, _REFERENCE), [])
            pages.setdefault((page.name, step.state), page).predictions.append(_prediction(name, run, step))
    return sorted(pages.values(), key=lambda page: (-page.score, not page.rendered, page.name))


def spread(pages: Sequence[Page], count: int) -> list[int]:
    """Evenly spaced positions of pages that have something to show, from the first to the last."""
    rendered = [at for at, page in enumerate(pages) if page.rendered]
    if len(rendered) <= count:
        return rendered
    return [rendered[round(each * (len(rendered) - 1) / (count - 1))] for each in range(count)]


def given_options(run: Run) -> dict[str, Any]:
    """Its config in the command's own words."""
    own = {key: value for key, value in run.config.items() if key not in _OF_EVERY_LOG}
    return {"predictions": run.config["policy"], **own}


def _prediction(name: str, run: Run, step: Step) -> Prediction:
    info, applied = step.info, step.info["applied"]
    return Prediction(
        name,
        str(info.get("prediction", "")),
        info["score"],
        info.get("dimensions", {}),
        info.get("viewports", {}),
        run.metrics.remark(info) if applied else step.feedback,
        step.feedback.splitlines() if applied else [],
        list(_pictures(step, _PREDICTION).values()),
    )


def _pictures(step: Step, side: str) -> dict[str, str]:
    return {
        caption.removeprefix(side).removeprefix(", "): blob
        for caption, blob in step.pictures.items()
        if caption.startswith(side)
    }
