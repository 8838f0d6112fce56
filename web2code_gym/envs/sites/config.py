"""The arguments of `gym.make` for Vision2Web, checked."""

from typing import Annotated, Any

from pydantic import Field, PlainValidator

from web2code_gym.envs.core import EnvConfig, Penalty, TasksFolder
from web2code_gym.envs.custom_reward import RewardFunction, stored_reward
from web2code_gym.limits import MAX_STEPS
from web2code_gym.plugins import load_function
from web2code_gym.sandbox import Sandbox
from web2code_gym.verifier import VerifierConfig


def _reward(value: Any) -> RewardFunction | None:
    if value is None or callable(value) or (isinstance(value, str) and ":" in value):
        return value and load_function(value)
    raise ValueError("Vision2Web has one reward of its own, so it must be a function or 'module:function'.")


class RewardConfig(VerifierConfig):
    gain: bool = False
    invalid_penalty: Penalty = 0.0
    reward: Annotated[RewardFunction | None, PlainValidator(_reward), stored_reward] = None
    """None pays the level's score."""


class SiteConfig(RewardConfig, EnvConfig):
    tasks: TasksFolder = None
    steps: Annotated[int, Field(ge=1, le=MAX_STEPS)] = 12
    sandbox: Sandbox = Sandbox()
    varied: bool = False

    def rules(self) -> Sandbox:
        """A task folder holds the answers, so no sandbox may show it."""
        own = (self.tasks.expanduser(),) if self.tasks else ()
        return self.sandbox.model_copy(update={"hidden": self.sandbox.hidden + own})
