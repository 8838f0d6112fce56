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
