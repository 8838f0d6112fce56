"""A project's folder -> a task set for Web2Code-debug-v0."""

import re
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from PIL import Image

from web2code_gym.browser import Browser
from web2code_gym.corruption.task_set import REVIEW
from web2code_gym.envs.debug.drawing import BugFinder
from web2code_gym.envs.debug.observation import framed
from web2code_gym.envs.debug.rendering import Renderer
from web2code_gym.envs.debug.reports import reports_of
from web2code_gym.envs.debug.survey import Surveyor, coverage
from web2code_gym.envs.debug.task import DebugTask, Level, with_bugs
from web2code_gym.envs.debug.task_set import ProjectTasks
from web2code_gym.envs.pictures import jpeg, side_by_side
from web2code_gym.errors import BuildError, TaskSetError
from web2code_gym.projects import packages
from web2code_gym.projects.project import Project, read_project
from web2code_gym.seeding import seeded
from web2code_gym.workspace import DEFAULT_VIEWPORT, DEVICES, Viewport
from web2code_gym.workspace.folders import atomic_folder

DEFAULT_COUNT = 100
_NEVER_LOADED = re.compile(r"\.(css|[mc]?[jt]sx?|scss|sass|less|pug|vue|md)$", re.I)


@dataclass(frozen=True)
class ProjectPlan:
    count: int = DEFAULT_COUNT
    levels: Sequence[Level] = ("medium",)
    """They take turns."""
    routes: Sequence[str] = ()
    viewports: Sequence[Viewport] = ()
    test_share: float = 0.0
    seed: int = 0


def build_project_tasks(
    folder: Path, out: Path, plan: ProjectPlan, say: Callable[[str], object]
) -> ProjectTasks:
    """Ctrl-C keeps the tasks that are finished."""
    project = read_project(folder)
    with atomic_folder(out) as draft, closing(Renderer(Browser())) as renderer:
        if project.uses_vite:
            say("Installing the project's packages, unless they are installed already.")
            project = replace(project, files=packages.locked(project.files))
        project = _buildable(renderer, project)
        surveyor = Surveyor(renderer, project)
        viewports = plan.viewports or (DEFAULT_VIEWPORT, DEVICES["mobile"])
        visits = surveyor.explore(plan.routes, viewports, lambda view: say(f"Recorded {view}"))
        for note in surveyor.notes:
            say(note)
        if not visits:
            raise TaskSetError(f"{folder} shows no page that can be used. --route names its routes.")
        project = project if project.uses_vite else _without_spare_files(renderer, project)
        files = [each for each in surveyor.files if each.path in project.files]
        finder = BugFinder(renderer, project, files, visits, seeded("bugs", plan.seed))
        streams, tasks = [finder.tasks(level) for level in plan.levels], list[DebugTask]()
        (draft / REVIEW).mkdir()
        try:
            while streams and len(tasks) < plan.count:
                for task in islice(stream := streams.pop(0), 1):
                    _draw(renderer, project, task, draft / REVIEW / f"{len(tasks):04}")
                    is_test = int((len(tasks) + 1) * plan.test_share) > int(len(tasks) * plan.test_share)
                    tasks.append(task.model_copy(update={"split": "test" if is_test else "train"}))
                    streams.append(stream)
                    bugs = "; ".join(f"{bug.operator} in {bug.path}" for bug in task.bugs)
                    say(f"[{len(tasks)}/{plan.count}] {task.level}: {bugs}")
        except KeyboardInterrupt:
            say("Interrupted. The finished tasks are kept.")
        if not tasks:
            raise TaskSetError(f"No bug that was tried in {folder} showed on its pages.")
        built = ProjectTasks(project, coverage(visits), tuple(tasks))
        built.write(draft)
    return built


def _buildable(renderer: Renderer, project: Project) -> Project:
    """A source file that the build itself runs, such as a Tailwind plugin, is locked."""
    while True:
        try:
            renderer.site(project, {})
        except BuildError as error:
            named = re.search(r'may not run (.+?)\.(?:\s|$)|Could not resolve "\./(.+?)"', str(error))
            stem = named and (named[1] or named[2])
            paths = {path for path in project.files if stem in (path, path.rpartition(".")[0])}
            if not paths - project.locked:
                raise TaskSetError(f"{project.name} does not build:\n{error}") from None
            project = replace(project, locked=project.locked | paths)
        else:
            return project


def _without_spare_files(renderer: Renderer, project: Project) -> Project:
    """A stylesheet or script that no page loads is often another copy of one that a bug goes into."""
    loaded = renderer.site(project, {}).loaded
    spare = [path for path in project.files if _NEVER_LOADED.search(path) and path not in loaded]
    return replace(project, files=project.files.with_files(dict.fromkeys(spare)))


def _draw(renderer: Renderer, project: Project, task: DebugTask, stem: Path) -> None:
    for number, report in enumerate(reports_of(task, unreported=True), 1):
        sound, buggy = (
            renderer.render(project, each, report.view).snapshot
            for each in ({}, with_bugs(project, task.bugs))
        )
        window = report.window(sound)
        panels = {
            name: Image.fromarray(framed(page, window, report.frames(window)))
            for name, page in (("Expected", sound), ("Actual", buggy))
        }
        stem.with_name(f"{stem.name}-{number}.jpg").write_bytes(jpeg(side_by_side(panels)))
