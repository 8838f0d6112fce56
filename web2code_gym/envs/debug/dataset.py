"""Debugging tasks by index: a task set's, or drawn on generated projects."""

from functools import lru_cache

from web2code_gym.envs.core import TaskDataset
from web2code_gym.envs.debug.config import DebugConfig
from web2code_gym.envs.debug.drawing import BugFinder
from web2code_gym.envs.debug.rendering import Renderer
from web2code_gym.envs.debug.survey import Surveyor, coverage
from web2code_gym.envs.debug.task import Covered, DebugTask
from web2code_gym.envs.debug.task_set import read_project_tasks
from web2code_gym.errors import PageError, TaskSetError
from web2code_gym.pages.page import Split
from web2code_gym.projects.generated import TEST_PROJECTS, generate_project
from web2code_gym.projects.project import Project
from web2code_gym.seeding import seeded
from web2code_gym.workspace import Workspace

# A survey of all of a project's views would cost more than the episode. It is made if these give no task.
_PAGES_SURVEYED, _INTERACTIONS_SURVEYED = 2, 3


class DebugDataset(TaskDataset):
    def __init__(self, config: DebugConfig) -> None:
        self._config, self._stored = config, read_project_tasks(config.tasks) if config.tasks else None
        self._tasks = [each for each in self._stored.tasks if self._is_wanted(each)] if self._stored else []
        if self._stored and not self._tasks:
            raise TaskSetError(
                f"{config.tasks} has no {config.split} task of this difficulty and these operators."
                " `web2code build` takes --test-share and --difficulty."
            )
        super().__init__(len(self._tasks) or (TEST_PROJECTS if config.split == "test" else None))

    @property
    def digest(self) -> str | None:
        return self._stored.digest if self._stored else None

    def project(self, index: int) -> Project:
        return self._stored.project if self._stored else _generated(index, self._config.split)

    def survey(self, drawn: tuple[Covered, ...]) -> tuple[Covered, ...]:
        return self._stored.survey if self._stored else drawn

    def task(self, index: int, renderer: Renderer) -> tuple[DebugTask, tuple[Covered, ...]]:
        """With the views that were surveyed for it, if it is a generated one."""
        if self._stored:
            return self._tasks[index], ()
        config, project = self._config, self.project(index)
        rng, views = seeded("debug", index, config.split), generate_project(index, config.split).views
        surveyor = Surveyor(renderer, project)
        routes = rng.sample(list(dict.fromkeys(each.route for each in views)), _PAGES_SURVEYED)
        pages = [each for each in views if each.route in routes and not each.steps]
        used = [each for each in views if each.steps]
        some = pages + rng.sample(used, _INTERACTIONS_SURVEYED)
        # A hard task needs all that can be done on its route.
        some += [each for each in used if each.route == routes[0] and config.difficulty == "hard"]
        for chosen in some, views:
            visits = surveyor.of_views(chosen)
            finder = BugFinder(renderer, project, surveyor.files, visits, rng)
            if task := next(finder.tasks(config.difficulty or "medium", config.operators), None):
                return task, coverage(visits)
        raise PageError(f"Generated project {index} offers no task with these operators.")

    def _is_wanted(self, task: DebugTask) -> bool:
        config = self._config
        has_operators = not config.operators or all(each.operator in config.operators for each in task.bugs)
        return task.split == config.split and config.difficulty in (None, task.level) and has_operators


@lru_cache(16)
def _generated(index: int, split: Split) -> Project:
    made = generate_project(index, split)
    return Project(made.name, Workspace(made.files), generated=True)
