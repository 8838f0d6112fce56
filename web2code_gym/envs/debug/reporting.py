"""What logs and reports hold of a debugging episode."""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress

from PIL import Image

from web2code_gym.envs.core import Review, Transition
from web2code_gym.envs.debug.oracle import patch_between
from web2code_gym.envs.debug.rendering import Renderer
from web2code_gym.envs.debug.reports import reports_of
from web2code_gym.envs.debug.state import DebugState
from web2code_gym.envs.debug.task import with_bugs
from web2code_gym.envs.difference import difference_picture
from web2code_gym.envs.metrics import Group, Info
from web2code_gym.envs.pictures import jpeg
from web2code_gym.envs.repair.reporting import RepairMetrics
from web2code_gym.errors import PatchError
from web2code_gym.projects.project import Project


class DebugMetrics(RepairMetrics):
    """Its `info` has the parts of the strict reward, with a bug's family as its dimension."""

    breakdowns = "dimension", "operator", "domain"
    judged = "score"
    shorter_prompt = "prompt.max_pixels=1000000"

    def groups(self, info: Info, operators: Sequence[str], dimensions: Sequence[str]) -> Iterator[Group]:
        yield from (Group("operator", name) for name in set(operators))
        yield from (Group("dimension", name) for name in set(dimensions))


def review(
    renderer: Renderer, project: Project, before: DebugState, transition: Transition[DebugState]
) -> Review:
    after, patch, oracle_patch = transition.state, "", ""
    pictures: dict[str, Image.Image] = {
        f"{number}. {name}": Image.open(io.BytesIO(png))
        for number, (name, png) in enumerate(after.pictures, 1)
    }
    for number, report in enumerate(reports_of(after.task, unreported=True) if transition.done else (), 1):
        sound, own = (renderer.render(project, each, report.view).snapshot for each in ({}, after.changes))
        window = report.window(sound)
        pictures[f"report {number}: at the end"] = Image.fromarray(own.crop(window))
        pictures[f"report {number}: difference"] = difference_picture(own, sound, window)
    with suppress(PatchError):
        patch = patch_between(project, before.changes, after.changes)
        oracle_patch = (
            patch_between(project, with_bugs(project, after.task.bugs), {}) if transition.done else ""
        )
    return Review({name: jpeg(each.convert("RGB")) for name, each in pictures.items()}, patch, oracle_patch)
