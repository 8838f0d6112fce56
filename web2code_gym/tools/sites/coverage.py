"""How many of a data set's test cases the rules can decide, going by their wording."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from web2code_gym.errors import TaskSetError
from web2code_gym.pages.sites.folders import WORKFLOW, levels_in, task_folders
from web2code_gym.pages.sites.task import SiteTask
from web2code_gym.verifier.readings import Reader


class Coverage(NamedTuple):
    task: str
    cases: int
    decided: int
    unread_actions: list[str]
    unread_validations: list[str]


def all_task_folders(root: Path) -> Iterator[Path]:
    if not (levels := levels_in(root)):
        raise TaskSetError(f"{root} holds no task. That is a folder with {WORKFLOW}.")
    return (folder for level in levels for folder in task_folders(root, level))


def coverage_of(task: SiteTask) -> Coverage:
    """After an unread action, no later case of its workflow can fail, so none counts as decided."""
    reader, cases, decided = Reader.of(task), 0, 0
    actions: list[str] = []
    validations: list[str] = []
    for workflow in task.workflows:
        adrift = False
        for case in workflow.content:
            unread_actions, unread_validations = reader.unread(case)
            adrift |= bool(unread_actions)
            actions += unread_actions
            validations += unread_validations
            cases += bool(case.validations)
            decided += bool(case.validations) and not (adrift or unread_validations)
    return Coverage(task.name, cases, decided, [*dict.fromkeys(actions)], [*dict.fromkeys(validations)])
