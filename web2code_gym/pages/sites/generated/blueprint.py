"""A generated task before its prototypes are taken."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from random import Random

from web2code_gym.pages.sites.graph import Node, cut
from web2code_gym.pages.sites.task import Level, SiteTask
from web2code_gym.pages.sites.workflows import Resolution, Workflow
from web2code_gym.seeding import seeded
from web2code_gym.workspace import Workspace

LAPTOP = Resolution(width=1280, height=800)


@dataclass(frozen=True)
class Blueprint:
    name: str
    level: Level
    category: str
    requirements: str
    resources: Workspace
    solution: Mapping[str, bytes]
    write_tests: Callable[[Random], list[Node]] = lambda _: []
    """What it draws is typed into the site, and shows in no prototype."""
    views: tuple[Workflow, ...] = ()
    """Those that only take pictures."""
    vital: tuple[str, ...] = ()
    """Controls that no test clicks without need."""

    def tests(self, seed: int) -> list[Node]:
        return self.write_tests(seeded("test data", self.name, seed))

    def task(self, seed: int, prototypes: Mapping[str, bytes]) -> SiteTask:
        workflows = self.views or cut(self.tests(seed), LAPTOP)
        return SiteTask(
            self.name,
            self.level,
            self.category,
            self.requirements,
            self.resources,
            prototypes,
            workflows,
            self.solution,
        )
