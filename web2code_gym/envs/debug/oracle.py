"""The answers that mend a task: one patch, or a search with the tools that leads to it."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal

from web2code_gym.corruption.rebasing import edits_between
from web2code_gym.envs.debug.commands import MOST_COMMANDS
from web2code_gym.envs.debug.reports import reports_of
from web2code_gym.envs.debug.state import DebugState
from web2code_gym.envs.debug.task import Changes, with_bugs
from web2code_gym.models.replies import as_call
from web2code_gym.projects.project import Project
from web2code_gym.workspace import write_patch
from web2code_gym.workspace.writing import search_replace_pairs

_LINES_AROUND = 12
_Command = tuple[str, str, dict[str, object]]
"""As text, and as a tool's name and arguments."""


def oracle_answer(
    project: Project, state: DebugState, form: Literal["patch", "commands", "tool_calls"]
) -> str:
    """With tools it inspects each symptom, then reads around each cause, and then patches."""
    is_on_course = form != "patch" and state.changes == with_bugs(project, state.task.bugs)
    calls = form == "tool_calls"
    searches = [*_in_answers(_inspections(state)), *_in_answers(_readings(project, state))]
    searches = searches[max(0, len(searches) - state.steps + 1) :]
    if is_on_course and state.commands and state.attempt < len(searches):
        looks = searches[state.attempt]
        return "\n".join(as_call(name, **arguments) if calls else text for text, name, arguments in looks)
    if not state.changes:
        return as_call("submit") if calls else "SUBMIT"
    if calls and is_on_course:
        return "\n".join(
            as_call("patch", path=path, old=old, new=new)
            for path, text, sound in _texts(project, state.changes, {})
            for old, new in search_replace_pairs(text, edits_between(text, sound), ())
        )
    return patch_between(project, state.changes, {})


def patch_between(project: Project, before: Changes, after: Changes) -> str:
    blocks = []
    for path, old, new in _texts(project, before, after):
        if not new:
            blocks.append(f"--- a/{path}\n+++ /dev/null\n")
        elif not old:
            blocks.append(f"{path}\n````\n{new.rstrip(chr(10))}\n````\n")
        else:
            blocks.append(f"{path}\n{write_patch(old, edits_between(old, new))}")
    return "\n".join(blocks)


def _texts(project: Project, before: Changes, after: Changes) -> Iterator[tuple[str, str, str]]:
    for path in sorted({*before, *after}):
        old, new = ((each.get(path, project.files.get(path)) or b"").decode() for each in (before, after))
        if old != new:
            yield path, old, new


def _in_answers(commands: Iterator[_Command]) -> Iterator[list[_Command]]:
    while some := list(islice(commands, MOST_COMMANDS)):
        yield some


def _inspections(state: DebugState) -> Iterator[_Command]:
    reported = [each.view for each in reports_of(state.task)]
    for number, (view, boxes, _) in enumerate(reports_of(state.task, unreported=True), 1):
        if view not in reported:
            route, size = view.route, "{}x{}".format(*view.viewport)
            yield (
                f"SCREENSHOT both {route} {size}",
                "screenshot",
                {"of": "both", "route": route, "size": size},
            )
            for step in view.steps:
                yield str(step), "click", {"name": step.name, "x": step.x, "y": step.y}
                yield "SCREENSHOT both", "screenshot", {"of": "both"}
        elif number > 1:
            yield f"OPEN {number}", "open", {"report": number}
        for box in boxes:
            x, y = box.x + box.width // 2, box.y + box.height // 2
            yield f"INSPECT at {x} {y}", "inspect", {"x": x, "y": y}


def _readings(project: Project, state: DebugState) -> Iterator[_Command]:
    for bug in state.task.bugs:
        text = project.sources[bug.path]
        start, end = (text.count("\n", 0, each) + 1 for each in bug.edit[:2])
        first, last = max(1, start - _LINES_AROUND), end + bug.edit.text.count("\n") + _LINES_AROUND
        yield f"READ {bug.path} {first}-{last}", "read", {"path": bug.path, "first": first, "last": last}
