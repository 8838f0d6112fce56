"""Gymnasium environments for front-end coding agents. Importing the package registers them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from web2code_gym.envs.registry import register_env
from web2code_gym.errors import (
    BrowserError,
    ConfigError,
    LibraryError,
    ModelError,
    PageError,
    RunError,
    SandboxError,
    TaskSetError,
    Web2CodeError,
)

if TYPE_CHECKING:
    from web2code_gym.training.any_trainer import Episode, score, task_rows

__all__ = [
    "BrowserError",
    "ConfigError",
    "Episode",
    "LibraryError",
    "ModelError",
    "PageError",
    "RunError",
    "SandboxError",
    "TaskSetError",
    "Web2CodeError",
    "score",
    "task_rows",
]

register_env("MTWeb2Code-micro-v0", "web2code_gym.envs.repair.core:MicroCore")
register_env("MTWeb2Code-macro-v0", "web2code_gym.envs.repair.core:MacroCore")
register_env("Web2Code-page-v0", "web2code_gym.envs.page.core:PageCore")
register_env("Web2Code-debug-v0", "web2code_gym.envs.debug.core:DebugCore")
for _level in 1, 2, 3:
    _core = f"web2code_gym.envs.sites.core:Level{_level}Core"
    register_env(f"Vision2Web-L{_level}-v0", _core, "web2code_gym.envs.sites.wrapper:make")


def __getattr__(name: str) -> Any:
    """Imports the scoring code when it is first used, since Numba takes a second to load."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("web2code_gym.training.any_trainer"), name)
