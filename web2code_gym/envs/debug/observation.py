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
from web2code_gym.envs.debug.state import DebugState
from web2code_gym.envs.debug.task import Bug
from web2code_gym.envs.pictures import boxed
from web2code_gym.envs.spaces import Observation, Picture, UnicodeText
from web2code_gym.limits import MAX_HTML_BYTES
from web2code_gym.projects.project import Project, as_source
from web2code_gym.seeding import seeded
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
    bugs, has_box = state.task.bugs, state.task.level != "hard" if config.box is None else config.box
    expected, actual, reports = [], [], []
    for number, bug in enumerate(bugs, 1):
        sound, own = (
            renderer.render(project, each, bug.views[0], tried=True) for each in ({}, state.changes)
        )
        window = window_of(bug, sound.snapshot)
        box = bug.box._replace(y=bug.box.y - window.y).overlap(window._replace(y=0)) if has_box else None
        expected.append(_shown(sound.snapshot, window, box))
        actual.append(_shown(own.snapshot, window, box))
        reports.append("\n".join(_report(number, bug, window, has_box, own.errors)))
    files = project.files.with_files(state.changes)
    names = [path for path in sorted(files) if project.is_editable(path)]
    more = [f"and {len(names) - _MOST_NAMES} more"] * (len(names) > _MOST_NAMES)
    is_one_shot = state.steps == 1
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
        "instruction": instruction(len(bugs), state.steps - state.attempt, has_tools=not is_one_shot),
        "feedback": feedback,
    }


def window_of(bug: Bug, sound: Snapshot) -> Box:
    """It holds the symptom at no particular height, so that it does not stand in for the box."""
    (width, height), box = bug.views[0].viewport, bug.box
    top = box.y - seeded("window", *box).randint(0, max(0, height - box.height)) * (box.height < height)
    top = 0 if box.bottom <= height else max(0, min(top, sound.page.height - height))
    return Box(0, top, width, height)


def _shown(page: Snapshot, window: Box, box: Box | None) -> Pixels:
    pixels = page.crop(window)
    return np.array(boxed(pixels, box)) if box and box.area else pixels


def _report(number: int, bug: Bug, window: Box, has_box: bool, errors: tuple[str, ...]) -> Iterator[str]:
    route, (width, height), steps = bug.views[0]
    yield f"Report {number}"
    yield f"Route: {route}"
    yield f"Window: {width}x{height}"
    yield from (f"Step {order}: {step}" for order, step in enumerate(steps, 1))
    yield f"The pictures show the page from y={window.y}."
    if has_box:
        yield "We drew a pink frame around what is wrong, at x={} y={}, {}x{} px.".format(*bug.box)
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
