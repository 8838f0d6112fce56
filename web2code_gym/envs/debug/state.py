"""A moment of an episode."""

from dataclasses import dataclass, field

from web2code_gym.browser.views import View
from web2code_gym.envs.core import EnvState
from web2code_gym.envs.debug.task import Changes, Covered, DebugTask


@dataclass(frozen=True, kw_only=True)
class DebugState(EnvState):
    """To a trainer, an episode is one turn with several attempts."""

    task: DebugTask
    survey: tuple[Covered, ...] = field(repr=False)
    changes: Changes = field(repr=False)
    view: View
    """What the tools are looking at."""
    steps: int
    commands: int
    """Those that are left."""
    results: str = ""
    pictures: tuple[tuple[str, bytes], ...] = field(default=(), repr=False)
    """Both are of the last answer's commands."""
    patched: bool = False
    """The last answer changed the source."""
