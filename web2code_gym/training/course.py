"""What rollouts and trainers need to know of an environment, whichever benchmark it belongs to."""

from dataclasses import dataclass
from typing import Any

from web2code_gym.corruption.drawing import DEFAULT_TURNS
from web2code_gym.corruption.task_set import TaskSet
from web2code_gym.envs.settings import Settings
from web2code_gym.envs.sites.settings import SiteSettings
from web2code_gym.envs.sites.shelf import SiteShelf
from web2code_gym.training.config import KINDS, LEVELS
from web2code_gym.training.messages import Framing
from web2code_gym.training.rollouts.examiner import Examiner
from web2code_gym.training.rollouts.site_worker import SiteBrief, SiteWorker
from web2code_gym.training.rollouts.worker import Brief


@dataclass(frozen=True)
class Course:
    worker: type[Any]
    brief: Brief | SiteBrief
    count: int | None
    """How many tasks make one pass, or None if there is no end to them."""
    endless: bool
    turns: int
    digest: str | None
    """Of stored tasks."""


def open_course(
    env_id: str,
    settings: Settings | SiteSettings,
    framing: Framing,
    seed: int,
    episodes: int,
    *,
    oracle: bool,
) -> Course:
    """A worker may have to serve so many `episodes` at once."""
    if isinstance(settings, SiteSettings):
        shelf = SiteShelf(LEVELS[env_id], settings)
        told = SiteBrief(LEVELS[env_id], settings, framing, seed, oracle)
        return Course(SiteWorker, told, shelf.count, shelf.endless, 1, shelf.digest)
    task_set = TaskSet(settings.tasks) if settings.tasks else None
    tasks = settings.open_tasks(KINDS[env_id], task_set)
    brief = Brief(KINDS[env_id], settings, framing, task_set, episodes, oracle)
    turns = settings.turns or (task_set.manifest.turns if task_set else DEFAULT_TURNS)
    return Course(Examiner, brief, tasks.count, tasks.endless, turns, task_set.digest if task_set else None)
