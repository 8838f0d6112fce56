"""A training config -> a folder with a trained policy."""

import json
import os
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from web2code_gym.envs.registry import env_spec, find_core
from web2code_gym.envs.repair.core import RepairCore
from web2code_gym.envs.sites.core import Level2Core, Level3Core
from web2code_gym.errors import RunError
from web2code_gym.extras import require
from web2code_gym.tools.report.estimates import Estimate, Tally, estimates, with_names
from web2code_gym.training.rollouts import cluster
from web2code_gym.training.runs.log import changes_in_words
from web2code_gym.training.train_config import RllibConfig, TrainConfig, TrlConfig
from web2code_gym.validation import WITH_ENDPOINT
from web2code_gym.workspace import content_hash

CONFIG, TEST = "recipe.json", "test.json"
_NOT_STORED = {
    "processor": {"token"},
    "trl": {"hub_token": True, "model_init_kwargs": {"token"}},
    "env": {name: {"api_key"} for name in WITH_ENDPOINT},
}
# Training defaults that have changed since the first release, with its values, which it did not store.
_FIRST_DEFAULTS: dict[type, dict[str, Any]] = {
    RepairCore: {"reward": "guarded"},
    Level2Core: {"varied": False},
    Level3Core: {"varied": False},
}
_FREE_TO_CHANGE = "steps", "test_tasks", "trl.save_", "trl.logging_", "trl.vllm_"


def train(config: TrainConfig, out: Path, notify: Callable[[dict[str, float]], None]) -> dict[str, Estimate]:
    """Returns what RLlib's repairer and its baselines earn on the test pages."""
    out = out.expanduser()
    config = _with_defaults_kept(config, out)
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


def _with_defaults_kept(config: TrainConfig, out: Path) -> TrainConfig:
    """A run keeps the values that it began with, whatever the defaults have become since."""
    stored = _stored(out, config.env_id)
    begun_with = stored["env"] if stored else config.arguments
    kept = {name: begun_with[name] for name in _first_defaults(config.env_id)}
    return config.model_copy(update={"env": kept | config.env})


def _first_defaults(env_id: str) -> dict[str, Any]:
    return next((each for core, each in _FIRST_DEFAULTS.items() if issubclass(find_core(env_id), core)), {})


def _stored(out: Path, env_id: str) -> dict[str, Any] | None:
    """The config of the checkpoints in a folder."""
    if not ((out / CONFIG).exists() and any(out.glob("checkpoint-*"))):
        return None
    stored: dict[str, Any] = json.loads((out / CONFIG).read_bytes())
    return stored | {"env": _first_defaults(env_id) | stored.get("env", {})}


def _tasks_digest(config: TrainConfig) -> str | None:
    """None for generated tasks."""
    tasks = env_spec(config.env_id, config.env_config()).dataset
    if not (whole := tasks.digest):
        return None
    parts = whole, *map(tasks.task_digest, range(tasks.count or 0))
    return content_hash(each.encode() for each in parts if each)


def _claim(config: TrainConfig, out: Path) -> None:
    """Starts a folder, or makes sure that its checkpoints are this config's."""
    file, wanted = out / CONFIG, config.model_dump(mode="json", exclude=_NOT_STORED)  # type: ignore[arg-type]
    tasks = _tasks_digest(config)
    if stored := _stored(out, config.env_id):
        # The first release stored no digest.
        found = ["the tasks differ"] * (stored.pop("tasks", tasks) != tasks)
        if found := changes_in_words(stored, wanted, _FREE_TO_CHANGE) + found:
            raise RunError(
                f"{out} holds a different training run: {'; '.join(found)}. Choose another folder."
            )
    elif any(out.glob("[!.]*")) and not file.exists():
        raise RunError(f"{out} is not empty and holds no training run. Choose another folder.")
    out.mkdir(parents=True, exist_ok=True)
    # Under torchrun, every process comes here.
    (draft := out / f".{os.getpid()}").write_text(json.dumps(wanted | {"tasks": tasks}, indent=1))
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
