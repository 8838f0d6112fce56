"""Writes `report.html`, a run's episode pages and `summary.json`. No page has a script."""

import json
import os
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import jinja2

from web2code_gym.errors import RunError
from web2code_gym.tools.report.comparing import agreements, changes, paired_differences, ratings
from web2code_gym.tools.report.estimates import with_names
from web2code_gym.tools.report.labels import read_labels
from web2code_gym.tools.report.scores import given_options, ranked_pages, spread
from web2code_gym.tools.report.summary import Summary, in_order, means, outcome, summarise
from web2code_gym.training.runs.log import LOG, Run

REPORT, SUMMARY, EPISODES = "report.html", "summary.json", "episodes"
_PAGES = "pages"
_EPISODES_A_PAGE = 50
_WORST_SHOWN = 10
_PAGES_IN_FRONT = 12
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("web2code_gym.tools.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {"means": means, "outcome": outcome, "given_options": given_options}


class _Entry(NamedTuple):
    episode: int
    page: str
    score: float
    reward: float
    link: str


class _Shown(NamedTuple):
    name: str
    run: Run
    summary: Summary
    worst: list[_Entry]
    sheets: list[tuple[str, str]]
    """The text and the address of the link to each page of episodes."""


def write_report(runs: Sequence[Run], out: Path, labels: Path | None = None) -> list[Summary]:
    """The pages show the runs' own picture files, so a comparison must stay beside its runs."""
    if (out / LOG).exists() and [run.folder.resolve() for run in runs] != [out.resolve()]:
        raise RunError(f"{out} holds a run, whose own report this would replace. Choose another folder.")
    named = dict(zip(_names(runs), runs, strict=True))
    judged = {name: ratings(run) for name, run in named.items()} if len(runs) > 1 or labels else {}
    if labels:
        judged = {f"labels in {labels.name}": read_labels(labels, next(iter(judged.values())))} | judged
    # Labels name episodes, so they need the report that shows those.
    only_scores = not labels and not any(run.was_played for run in runs)
    (out / (_PAGES if only_scores else EPISODES)).mkdir(parents=True, exist_ok=True)
    shown = [
        _Shown(name, run, summarise(run), [], []) if only_scores else _show(name, run, out, f"run{index}")
        for index, (name, run) in enumerate(named.items())
    ]
    changed = [changes(runs[0], run) for run in runs]
    for each, change in zip(shown, changed, strict=True):
        # Another environment, reward or judge has revisions of its own, and is no surprise.
        if "revision" in change and not change.keys() & {"env_id", "env.reward", "env.judge"}:
            each.summary.warnings.append(
                f"It was scored by revision {change['revision']} of the reward, and {shown[0].name} by"
                f" revision {shown[0].summary.revision}, so their figures do not compare."
                " Score the older run again with `web2code rescore`."
            )
    paired = {each.name: paired_differences(runs[0], each.run) for each in shown[1:]}
    agreed = [each for each in agreements(judged) if _differ_in_judge(named, each.one, each.other)]
    _write(
        out / REPORT,
        "scores.html" if only_scores else "report.html",
        shown=shown,
        groups={
            name: sorted({group for each in shown for group in each.summary.by.get(name, ())}, key=in_order)
            for name in dict.fromkeys(name for each in shown for name in each.summary.by)
        },
        paired=paired,
        changed=changed,
        agreements=agreed,
        **(_show_scores(named, out) if only_scores else {}),
    )
    figures = shown[0].summary.as_json()
    if len(runs) > 1:
        figures = {
            "version": 1,
            "runs": {each.name: each.summary.as_json() for each in shown},
            "differences": with_names(paired),
        }
    if agreed:
        figures["agreement"] = [
            with_names({key: value for key, value in each._asdict().items() if key != "points"})
            for each in agreed
        ]
    (out / SUMMARY).write_text(json.dumps(figures, indent=1) + "\n", encoding="utf-8")
    return [each.summary for each in shown]


def _differ_in_judge(runs: Mapping[str, Run], one: str, other: str) -> bool:
    return one not in runs or runs[one].config["env"].get("judge") != runs[other].config["env"].get("judge")


def _names(runs: Sequence[Run]) -> list[str]:
    folders = [run.folder.resolve() for run in runs]
    if len(set(folders)) < len(folders):
        raise RunError("A run is named twice.")
    if len({folder.name for folder in folders}) == len(folders):
        return [folder.name for folder in folders]
    return [os.path.relpath(folder, os.path.commonpath(folders)) for folder in folders]


def _show(name: str, run: Run, out: Path, prefix: str) -> _Shown:
    numbers = sorted(run.offsets)
    parts = [numbers[start : start + _EPISODES_A_PAGE] for start in range(0, len(numbers), _EPISODES_A_PAGE)]
    sheets = [(f"{part[0]} to {part[-1]}", f"{prefix}-{index}.html") for index, part in enumerate(parts)]
    root = (out / EPISODES).resolve()
    episodes = run.episodes()
    worst: list[_Entry] = []
    for _, link in sheets:
        some = list(islice(episodes, _EPISODES_A_PAGE))
        _write(
            root / link,
            "episodes.html",
            name=name,
            metrics=run.metrics,
            arguments=run.config["env"],
            episodes=some,
            sheets=sheets,
            here=link,
            blobs=_blobs(run, root),
        )
        worst += (
            _Entry(e.episode, e.page, *means(e, run.metrics), f"{link}#episode-{e.episode}") for e in some
        )
        worst = sorted(worst, key=lambda entry: entry.reward)[:_WORST_SHOWN]
    return _Shown(name, run, summarise(run), worst, sheets)


def _show_scores(runs: Mapping[str, Run], out: Path) -> dict[str, Any]:
    """Writes the sheets that hold every page, and gives what the front page needs."""
    pages, size = ranked_pages(runs), _EPISODES_A_PAGE
    firsts = range(0, len(pages), size)
    sheets = [
        (f"{first + 1} to {min(first + size, len(pages))}", f"{first // size}.html") for first in firsts
    ]
    for first, (text, file) in zip(firsts, sheets, strict=True):
        _write(
            out / _PAGES / file,
            "scored_pages.html",
            pages=pages[first : first + size],
            first=first,
            sheets=sheets,
            here=text,
            blobs={name: _blobs(run, out / _PAGES) for name, run in runs.items()},
        )
    return {
        "pages": pages,
        "sample": spread(pages, _PAGES_IN_FRONT),
        "zeros": [(at, each) for at, page in enumerate(pages) for each in page.predictions if not each.score],
        "sheets": sheets,
        "folder": _PAGES,
        "link": lambda at: f"{_PAGES}/{sheets[at // size][1]}#page-{at}",
        "blobs": {name: _blobs(run, out) for name, run in runs.items()},
    }


def _blobs(run: Run, folder: Path) -> str:
    """The address of the run's pictures, from a page in `folder`."""
    return quote(os.fsencode(os.path.relpath(run.blobs.folder.resolve(), folder.resolve())))


def _write(file: Path, template: str, **values: Any) -> None:
    with file.open("w", encoding="utf-8", errors="replace") as page:
        page.writelines(_TEMPLATES.get_template(template).generate(**values))
