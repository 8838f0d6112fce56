"""Small React, Vue and plain apps, which `Web2Code-debug-v0` plays when it is given no data."""

from typing import NamedTuple

from web2code_gym.browser.views import View
from web2code_gym.pages.page import Split
from web2code_gym.projects.generated.plan import Stack, draw_plan
from web2code_gym.projects.generated.render import render_files
from web2code_gym.projects.generated.views import list_views
from web2code_gym.seeding import seeded

__all__ = ["TEST_PROJECTS", "GeneratedProject", "generate_project"]

TEST_PROJECTS = 48
_STACKS: tuple[Stack, ...] = ("react", "plain", "react", "vue")


class GeneratedProject(NamedTuple):
    name: str
    stack: Stack
    files: dict[str, bytes]
    views: tuple[View, ...]


def generate_project(index: int, split: Split) -> GeneratedProject:
    """Projects of one stack have the same build configuration, so one builder serves them all."""
    rng = seeded("project", split, index)
    plan = draw_plan(rng, _STACKS[index % len(_STACKS)])
    name = f"{plan.words['brand'].lower()}-{plan.stack}-{split}-{index}"
    return GeneratedProject(name, plan.stack, render_files(rng, plan), list_views(rng, plan))
