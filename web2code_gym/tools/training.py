"""A training config -> a folder with a trained policy."""

import json
import os
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from web2code_gym.envs.registry import find_core
from web2code_gym.envs.repair.core import RepairCore
from web2code_gym.errors import RunError
from web2code_gym.extras import require
from web2code_gym.tools.report.estimates import Estimate, Tally, estimates, with_names
from web2code_gym.training.rollouts import cluster
from web2code_gym.training.runs.log import changes_in_words
from web2code_gym.training.train_config import RllibConfig, TrainConfig, TrlConfig
from web2code_gym.validation import WITH_ENDPOINT

CONFIG, TEST = "recipe.json", "test.json"
_NOT_STORED = {
    "processor": {"token"},
    "trl": {"hub_token": True, "model_init_kwargs": {"token"}},
    "env": {name: {"api_key"} for name in WITH_ENDPOINT},
}
_DEFAULT_REWARDS = "guarded", "strict"
"""Page repair's. The first release did not store its default, which was the first of these."""
_FREE_TO_CHANGE = "steps", "test_tasks", "trl.save_", "trl.logging_", "trl.vllm_"


def train(config: TrainConfig, out: Path, notify: Callable[[dict[str, float]], None]) -> dict[str, Estimate]:
    """Returns what RLlib's repairer and its baselines earn on the test pages."""
    out = out.expanduser()
    config = _with_tasks_named(_with_reward_named(config, out), out)
    if isinstance(config, TrlConfig):
        require("trl", "trl")
        from web2code_gym.training.trl import trainer

        _claim(config, out)
        trainer.train(config, out)
        return {}
    require("ray", "rllib")
    for module in "torch", "tensorboardX", "pettingzoo":
        require(module, "rllib")
    _claim(config, out)
    with cluster.connected(config.resources.address, max(1, config.resources.workers)):
        from web2code_gym.training.rllib import trainer as rllib

        cluster.wait_for_room("CPU", config.resources.workers)
        rllib.train(config, out, notify)
    return _test(config, out)


def _with_reward_named(config: TrainConfig, out: Path) -> TrainConfig:
    """A run keeps the reward that it began with, whatever the default has become since."""
    if "reward" in config.env or not issubclass(find_core(config.env_id), RepairCore):
        return config
    stored = _stored(out, config.env_id)
    reward = (stored and stored.get("env", {}).get("reward")) or config.arguments["reward"]
    if reward not in _DEFAULT_REWARDS:
        return config
    return config.model_copy(update={"env": config.env | {"reward": reward}})


def _with_tasks_named(config: TrainConfig, out: Path) -> TrainConfig:
    """A run on Vision2Web keeps the tasks that it began with. The first release had no varied ones."""
    if "varied" in config.env or "varied" not in config.arguments:
        return config
    stored = _stored(out, config.env_id)
    varied = stored["env"]["varied"] if stored else config.arguments["varied"]
    return config.model_copy(update={"env": config.env | {"varied": varied}})


def _stored(out: Path, env_id: str) -> dict[str, Any] | None:
    """The config of the checkpoints in a folder."""
    if not ((out / CONFIG).exists() and any(out.glob("checkpoint-*"))):
        return None
    stored: dict[str, Any] = json.loads((out / CONFIG).read_bytes())
    if issubclass(find_core(env_id), RepairCore):
        stored["env"] = {"reward": _DEFAULT_REWARDS[0], **stored.get("env", {})}
    if "varied" in find_core(env_id).training_defaults:
        stored["env"] = {"varied": False, **stored.get("env", {})}
    return stored


def _claim(config: TrainConfig, out: Path) -> None:
    """Starts a folder, or makes sure that its checkpoints are this config's."""
    file, wanted = out / CONFIG, config.model_dump(mode="json", exclude=_NOT_STORED)  # type: ignore[arg-type]
    if stored := _stored(out, config.env_id):
        if found := changes_in_words(stored, wanted, _FREE_TO_CHANGE):
            raise RunError(
                f"{out} holds a different training run: {'; '.join(found)}. Choose another folder."
            )
    elif any(out.glob("[!.]*")) and not file.exists():
        raise RunError(f"{out} is not empty and holds no training run. Choose another folder.")
    out.mkdir(parents=True, exist_ok=True)
    # Under torchrun, every process comes here.
    (draft := out / f".{os.getpid()}").write_text(json.dumps(wanted, indent=1))
    draft.replace(file)


def _test(config: RllibConfig, out: Path) -> dict[str, Estimate]:
    from web2code_gym.envs.game import REPAIRER
    from web2code_gym.training.rllib.testing import play_test_pages

    if not config.test_tasks or config.env_config().evaluation_split() != "test":
        return {}
    tallies: dict[str, Tally] = defaultdict(lambda: Tally(-1, 1))
    for policy, page, reward in play_test_pages(config, out / REPAIRER):
        tallies[policy].add(page, reward)
    found = estimates(tallies)
    (out / TEST).write_text(json.dumps({"version": 1, "guarded": with_names(found)}, indent=1))
    return found
