"""What RLlib's env runners play."""

from typing import Any

import gymnasium
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv

from web2code_gym.envs.curriculum import DifficultyCurriculum
from web2code_gym.envs.discrete.wrapper import DiscreteEdits
from web2code_gym.envs.game import SabotageGame
from web2code_gym.envs.repair import MicroEnv
from web2code_gym.training.recipe import RllibRecipe


class _Repeated(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Plays each task several times, since drawing one costs as much as several steps."""

    def __init__(self, env: gymnasium.Env[Any, Any], times: int) -> None:
        super().__init__(env)
        self._times, self._left, self._task = times, 0, 0

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, Any]:
        again = self._left > 0 and seed is None
        seen, info = self.env.reset(seed=seed, options={"task": self._task} if again else options)
        self._task, self._left = info["task"], (self._left if again else self._times) - 1
        return seen, info


def repair_env(recipe: RllibRecipe, level: float) -> gymnasium.Env[Any, Any]:
    env: gymnasium.Env[Any, Any] = MicroEnv(**recipe.arguments)
    if recipe.curriculum:
        env = DifficultyCurriculum(env, **recipe.curriculum.model_dump() | {"level": level})
    return DiscreteEdits(_Repeated(env, recipe.repeats), recipe.elements)


def game_env(recipe: RllibRecipe) -> PettingZooEnv:
    shared = {name: recipe.arguments[name] for name in recipe.arguments.keys() & {"tasks", "invalid_penalty"}}
    return PettingZooEnv(SabotageGame(**recipe.game.model_dump(), elements=recipe.elements, **shared))
