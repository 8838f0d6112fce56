"""Gymnasium environments for front-end coding agents. Importing the package registers them."""

import gymnasium

from web2code_gym.errors import (
    BrowserError,
    ConfigError,
    ModelError,
    PageError,
    RunError,
    SandboxError,
    TaskSetError,
    Web2CodeError,
)

__all__ = [
    "BrowserError",
    "ConfigError",
    "ModelError",
    "PageError",
    "RunError",
    "SandboxError",
    "TaskSetError",
    "Web2CodeError",
]

gymnasium.register("MTWeb2Code-micro-v0", entry_point="web2code_gym.envs.repair:MicroEnv")
gymnasium.register("MTWeb2Code-macro-v0", entry_point="web2code_gym.envs.repair:MacroEnv")
for _level in 1, 2, 3:
    gymnasium.register(
        f"Vision2Web-L{_level}-v0", "web2code_gym.envs.sites.verified:make", kwargs={"level": _level}
    )
