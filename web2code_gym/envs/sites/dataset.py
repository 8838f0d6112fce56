"""Site tasks by index: generated, or read from folders."""

from collections.abc import Mapping

from cachetools import LRUCache

from web2code_gym.envs.core import TaskDataset
from web2code_gym.envs.sites.config import SiteConfig
from web2code_gym.errors import ConfigError
from web2code_gym.pages.sites.folders import digest_of, read_task, task_folders
from web2code_gym.pages.sites.generated import TEST_TASKS, generate_site
from web2code_gym.pages.sites.task import Level, SiteTask
from web2code_gym.pages.sites.varied import VARIED_LEVELS, varied_site
from web2code_gym.verifier import Verifier
from web2code_gym.workspace import Workspace, content_hash

_TASKS_KEPT, _PROTOTYPE_SETS_KEPT = 4, 128


class SiteDataset(TaskDataset):
    def __init__(self, level: Level, config: SiteConfig) -> None:
        if config.varied and level not in VARIED_LEVELS:
            raise ConfigError(
                "varied is for Levels 2 and 3. A Level 1 task is one page, without roles or rules."
            )
        self._level, self._split = level, config.split
        self._generate = varied_site if config.varied else generate_site
        self._folders = task_folders(config.tasks, level) if config.tasks else []
        super().__init__(len(self._folders) or (TEST_TASKS[level] if config.split == "test" else None))
        self._tasks: LRUCache[tuple[int, int], SiteTask] = LRUCache(_TASKS_KEPT)
        self._prototypes: LRUCache[int, Mapping[str, bytes]] = LRUCache(_PROTOTYPE_SETS_KEPT)
        self._digests: dict[int, str] = {}

    @property
    def digest(self) -> str | None:
        return digest_of(self._folders) if self._folders else None

    def task_digest(self, index: int) -> str | None:
        """`digest` covers only the workflows, and released logs hold it. Generated tasks need none."""
        if self._folders and index not in self._digests:
            task = read_task(folder := self._folders[index])
            files = task.resources.digest, Workspace(task.prototypes).digest
            self._digests[index] = content_hash(
                each.encode() for each in (digest_of([folder]), task.requirements, *files)
            )
        return self._digests.get(index)

    def task(self, index: int, seed: int, verifier: Verifier) -> SiteTask:
        """`seed` draws a generated task's test data."""
        key = index, 0 if self._folders else seed
        if key not in self._tasks:
            self._tasks[key] = (
                read_task(self._folders[index]) if self._folders else self._generated(*key, verifier)
            )
        return self._tasks[key]

    def _generated(self, index: int, seed: int, verifier: Verifier) -> SiteTask:
        blueprint = self._generate(self._level, index, self._split)
        if index not in self._prototypes:
            self._prototypes[index] = verifier.with_prototypes(blueprint.task(0, {})).prototypes
        return blueprint.task(seed, self._prototypes[index])
