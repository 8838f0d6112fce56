"""The answers that mend a task: one patch, or a search with the tools that leads to it."""

from collections.abc import Iterator
from typing import Literal

from web2code_gym.corruption.rebasing import edits_between
from web2code_gym.envs.debug.reports import reports_of
from web2code_gym.envs.debug.state import DebugState
from web2code_gym.envs.debug.task import Changes, with_bugs
from web2code_gym.models.replies import as_call
from web2code_gym.projects.project import Project
from web2code_gym.workspace import write_patch
from web2code_gym.workspace.writing import search_replace_pairs

_LINES_AROUND = 12


def oracle_answer(
    project: Project, state: DebugState, form: Literal["patch", "commands", "tool_calls"]
) -> str:
    """With tools it inspects each symptom, then reads around each cause, and then patches."""
    is_on_course = form != "patch" and state.changes == with_bugs(project, state.task.bugs)
    calls = form == "tool_calls"
    if is_on_course and state.attempt < min(2, state.steps - 1):
        looks = _inspections(state) if state.attempt == 0 and state.steps > 2 else _readings(project, state)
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


def _inspections(state: DebugState) -> Iterator[tuple[str, str, dict[str, object]]]:
    for number, report in enumerate(reports_of(state.task), 1):
        if number > 1:
            yield f"OPEN {number}", "open", {"report": number}
        for box in report.boxes:
            x, y = box.x + box.width // 2, box.y + box.height // 2
            yield f"INSPECT at {x} {y}", "inspect", {"x": x, "y": y}


def _readings(project: Project, state: DebugState) -> Iterator[tuple[str, str, dict[str, object]]]:
    for bug in state.task.bugs:
        text = project.sources[bug.path]
        start, end = (text.count("\n", 0, each) + 1 for each in bug.edit[:2])
        first, last = max(1, start - _LINES_AROUND), end + bug.edit.text.count("\n") + _LINES_AROUND
        yield f"READ {bug.path} {first}-{last}", "read", {"path": bug.path, "first": first, "last": last}
