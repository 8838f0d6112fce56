"""A task, as it is stored and as it travels with an episode."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from web2code_gym.browser import Box
from web2code_gym.browser.views import Step, View
from web2code_gym.pages.page import Split
from web2code_gym.projects.project import Project
from web2code_gym.workspace import Edit, apply_edits

Level = Literal["easy", "medium", "hard"]
Changes = Mapping[str, bytes | None]
"""To the sound project's files."""


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Bug(_Frozen):
    operator: str
    path: str
    edit: Edit
    """Makes the bug in the sound file."""
    views: Annotated[tuple[View, ...], Field(min_length=1)]
    """Where it shows. A report names the first."""
    box: Box
    """Around what is wrong in that view, on the sound page."""
    reported: bool = True
    """False for one that the policy has to find, on the route of a report."""


class Covered(_Frozen):
    """A view of the sound app that renders the same way twice."""

    view: View
    anchors: tuple[str, ...]
    controls: dict[str, Step] = {}
    """A click on each control that no earlier view has, by its anchor."""
    fingerprint: str = ""
    """Of its look and behaviour. An answer that has the same needs no render of the sound app."""


class DebugTask(_Frozen):
    level: Level
    bugs: Annotated[tuple[Bug, ...], Field(min_length=1)]
    split: Split = "train"


def with_bugs(project: Project, bugs: Iterable[Bug]) -> dict[str, bytes | None]:
    edits: dict[str, list[Edit]] = {}
    for bug in bugs:
        edits.setdefault(bug.path, []).append(bug.edit)
    return {path: apply_edits(project.sources[path], each).encode() for path, each in sorted(edits.items())}
