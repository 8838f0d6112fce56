"""Draws two generated debugging tasks: python -m benchmarks.debug_picture FILE"""

import difflib
import sys
import textwrap

import gymnasium
from PIL import Image, ImageDraw, ImageFont

from benchmarks.episode_picture import stacked
from web2code_gym.envs.debug.reports import reports_of
from web2code_gym.envs.pictures import side_by_side

TASKS = (0, "handler"), (2, "breakpoint")
WIDTH, HEIGHT, PATCH_WIDTH = 680, 210, 520
_COLOURS = {"-": "#ff9c94", "+": "#8fe3a0"}


def patch_picture(path: str, buggy: str, sound: str) -> Image.Image:
    picture, font = Image.new("RGB", (PATCH_WIDTH, HEIGHT), "#161b22"), ImageFont.load_default(17)
    changed = list(difflib.unified_diff(buggy.splitlines(), sound.splitlines(), n=0))[3:]
    lines = [(path, "white"), ("", "white")]
    for line in changed:
        text = f"{line[0]} {line[1:].strip()}"
        lines += [(each, _COLOURS[line[0]]) for each in textwrap.wrap(text, 56, break_on_hyphens=False)]
    for row, (text, colour) in enumerate(lines):
        ImageDraw.Draw(picture).text((14, 12 + 23 * row), text, colour, font)
    return picture


def row(task: int, operator: str) -> Image.Image:
    with gymnasium.make("web2code_gym:Web2Code-debug-v0", operators=[operator]).unwrapped as env:
        seen, _ = env.reset(options={"task": task})
        state = env.state()
        [bug], [report], project = state.task.bugs, reports_of(state.task), env.core.project(state)
        window = report.window(env.core.renderer.render(project, {}, report.view).snapshot)
    left = max(0, min(bug.box.x - 24, window.width - WIDTH))
    top = max(0, min(bug.box.y - window.y - 100, window.height - HEIGHT))
    expected, actual = (
        Image.fromarray(seen[key][0]).crop((left, top, left + WIDTH, top + HEIGHT))
        for key in ("expected", "actual")
    )
    patch = patch_picture(bug.path, state.changes[bug.path].decode(), project.sources[bug.path])
    when = f"after {report.view.steps[-1]}" if report.view.steps else f"at {report.view.viewport.name}"
    return side_by_side({f"Expected {when}": expected, "With the bug": actual, "The repair": patch})


if __name__ == "__main__":
    stacked([row(*each) for each in TASKS]).save(sys.argv[1], quality=80)
