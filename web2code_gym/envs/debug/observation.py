"""What a policy sees: the bug reports, and what its last commands gave."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces

from web2code_gym.browser import Box, Pixels, Snapshot
from web2code_gym.browser.png import decode_png
from web2code_gym.envs.debug.config import DebugConfig
from web2code_gym.envs.debug.prompts import instruction
from web2code_gym.envs.debug.rendering import Renderer
from web2code_gym.envs.debug.reports import Report, reports_of
from web2code_gym.envs.debug.state import DebugState
from web2code_gym.envs.pictures import boxed
from web2code_gym.envs.spaces import Observation, Picture, UnicodeText
from web2code_gym.limits import MAX_HTML_BYTES
from web2code_gym.projects.project import Project, as_source
from web2code_gym.workspace.listings import fence_around

_TEXTS = "report", "files", "source", "results", "picture_names", "instruction", "feedback"
_MOST_NAMES, _MOST_SOURCE = 200, 60_000


def observation_space() -> spaces.Dict:
    texts: dict[str, Any] = {name: UnicodeText(MAX_HTML_BYTES) for name in _TEXTS}
    pictures: dict[str, Any] = {
        name: spaces.Sequence(Picture()) for name in ("expected", "actual", "pictures")
    }
    return spaces.Dict(
        screenshot=Picture(), step=spaces.Discrete(1000), patched=spaces.Discrete(2), **pictures, **texts
    )


def observe(
    renderer: Renderer, project: Project, state: DebugState, config: DebugConfig, feedback: str
) -> Observation:
    has_box = state.task.level != "hard" if config.box is None else config.box
    expected, actual, reports, is_one_shot = [], [], [], state.steps == 1
    for number, report in enumerate(reports_of(state.task, unreported=is_one_shot), 1):
        sound, own = (renderer.render(project, each, report.view, tried=True) for each in ({}, state.changes))
        window = report.window(sound.snapshot)
        frames = report.frames(window) * has_box
        expected.append(framed(sound.snapshot, window, frames))
        actual.append(framed(own.snapshot, window, frames))
        reports.append("\n".join(_report(number, report, window, has_box, own.errors)))
    if not is_one_shot and (hidden := sum(not bug.reported for bug in state.task.bugs)):
        windows = {"{}x{}".format(*view.viewport) for bug in state.task.bugs for view in bug.views}
        reports.append(
            f"The pictures show little or nothing of {hidden} of the bugs. Look on the same route,"
            f" in a window of {' or '.join(sorted(windows))}, as it loads or after one click."
        )
    files = project.files.with_files(state.changes)
    names = [path for path in sorted(files) if project.is_editable(path)]
    more = [f"and {len(names) - _MOST_NAMES} more"] * (len(names) > _MOST_NAMES)
    return {
        "report": "\n\n".join(reports),
        "expected": tuple(expected),
        "actual": tuple(actual),
        "screenshot": actual[0],
        "files": "" if is_one_shot else "\n".join(names[:_MOST_NAMES] + more),
        "source": "\n".join(_listings(renderer, project, state, names)) if is_one_shot else "",
        "results": state.results,
        "pictures": tuple(decode_png(png).copy() for _, png in state.pictures),
        "picture_names": "\n".join(name for name, _ in state.pictures),
        "step": state.attempt,
        "patched": int(state.patched),
        "instruction": instruction(state),
        "feedback": feedback,
    }


def framed(page: Snapshot, window: Box, frames: list[Box]) -> Pixels:
    pixels = page.crop(window)
    for each in frames:
        pixels = np.array(boxed(pixels, each))
    return pixels


def _report(
    number: int, report: Report, window: Box, has_box: bool, errors: tuple[str, ...]
) -> Iterator[str]:
    route, (width, height), steps = report.view
    yield f"Report {number}"
    yield f"Route: {route}"
    yield f"Window: {width}x{height}"
    yield from (f"Step {order}: {step}" for order, step in enumerate(steps, 1))
    yield f"The pictures show the page from y={window.y} to y={window.bottom}."
    for box in report.boxes * has_box:
        yield "A pink frame at x={} y={}, {}x{} px, marks where a wrong part belongs.".format(*box)
    yield from (f"Console: {each}" for each in errors)


def _listings(renderer: Renderer, project: Project, state: DebugState, names: list[str]) -> Iterator[str]:
    """For a policy without tools: as many files as fit, first those that draw the reported windows."""
    areas = dict.fromkeys(names, 0)
    for bug in state.task.bugs:
        page = renderer.render(project, state.changes, bug.views[0]).snapshot
        for each in page.layout:
            if each.box and (path := each.attributes.get("data-source", "").rpartition(":")[0]) in areas:
                areas[path] += 1 + 10 * bool(each.box.overlap(bug.box).area)
    files, room = project.files.with_files(state.changes), _MOST_SOURCE
    for path in sorted(names, key=lambda each: (-areas[each], not each.endswith("css"))):
        if (text := as_source(files[path])) and len(text) <= room:
            room, fence = room - len(text), fence_around(text)
            yield f"{path}\n{fence}\n{text.rstrip()}\n{fence}\n"
