"""A project with its tasks, on disk. docs/debug.md has the format."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import orjson
from pydantic import BaseModel, ConfigDict, ValidationError

from web2code_gym.envs.debug.task import Covered, DebugTask
from web2code_gym.errors import PatchError, TaskSetError
from web2code_gym.projects.project import Project
from web2code_gym.validation import first_fault
from web2code_gym.workspace import Workspace, content_hash
from web2code_gym.workspace.folders import read_folder

MANIFEST, SOURCE = "project.json", "source"


class _Manifest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: Literal[1]
    name: str
    digest: str
    locked: list[str]
    tasks: list[DebugTask]
    views: list[Covered]


@dataclass(frozen=True)
class ProjectTasks:
    project: Project
    survey: tuple[Covered, ...]
    tasks: tuple[DebugTask, ...]

    @property
    def digest(self) -> str:
        parts = (each.model_dump_json().encode() for each in (*self.survey, *self.tasks))
        return content_hash([self.project.files.digest.encode(), *parts])

    def write(self, folder: Path) -> None:
        project = self.project
        project.files.write_to(folder / SOURCE)
        manifest = _Manifest(
            version=1,
            name=project.name,
            digest=project.files.digest,
            locked=sorted(project.locked),
            tasks=list(self.tasks),
            views=list(self.survey),
        )
        (folder / MANIFEST).write_text(manifest.model_dump_json(), encoding="utf-8")


def holds_a_project(folder: Path | None) -> bool:
    return folder is not None and (folder.expanduser() / MANIFEST).is_file()


def read_project_tasks(folder: Path) -> ProjectTasks:
    folder = folder.expanduser()
    if not holds_a_project(folder):
        raise TaskSetError(f"{folder} has no {MANIFEST}. Make it with: web2code build PROJECT --kind debug")
    try:
        stored = orjson.loads((folder / MANIFEST).read_text(encoding="utf-8-sig"))
        if isinstance(stored, dict) and stored.get("version") != 1:
            raise TaskSetError(
                f"{folder} has format version {stored.get('version')!r:.20}. Upgrade web2code-gym."
            )
        manifest, files = _Manifest.model_validate(stored), Workspace(read_folder(folder / SOURCE))
    except (OSError, ValueError, PatchError) as error:
        reason = ": ".join(first_fault(error)) if isinstance(error, ValidationError) else error
        raise TaskSetError(f"{folder / MANIFEST} can't be read: {reason}") from None
    if files.digest != manifest.digest:
        raise TaskSetError(
            f"The files in {folder / SOURCE} have changed since the tasks were made, perhaps only in their"
            " line ends. Copy them unchanged, or build the tasks again."
        )
    project = Project(manifest.name, files, frozenset(manifest.locked))
    if unknown := {bug.path for task in manifest.tasks for bug in task.bugs} - project.sources.keys():
        raise TaskSetError(f"{folder / MANIFEST} has a bug in {min(unknown)!r}, which is no source file.")
    return ProjectTasks(project, tuple(manifest.views), tuple(manifest.tasks))
