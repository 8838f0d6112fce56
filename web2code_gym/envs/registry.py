"""An id -> its core, and through that its config, training defaults and report metrics.

The entries lie in Gymnasium's own registry.
"""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import gymnasium
from gymnasium.envs.registration import load_env_creator

from web2code_gym.envs.metrics import Metrics
from web2code_gym.errors import ConfigError
from web2code_gym.plugins import import_reference, reference_to, send_along
from web2code_gym.validation import WITH_ENDPOINT, checked_arguments, refuse_unknown

if TYPE_CHECKING:
    from web2code_gym.envs.core import EnvConfig, EnvCore, TaskDataset

    Core = type[EnvCore[Any]]

_KEY = "web2code_core"


class EnvSpec(NamedTuple):
    """An environment with its arguments and its tasks. A worker builds its core from this."""

    core: "Core"
    config: "EnvConfig"
    dataset: "TaskDataset"


def register_env(
    env_id: str, core: "Core | str", entry_point: str = "web2code_gym.envs.gym_env:make"
) -> None:
    """`core` is the class, or `module:Class`, which is imported when it is first used."""
    # With Gymnasium 1.4's passive checker, a first reset that raises breaks every later step.
    gymnasium.register(env_id, entry_point, kwargs={_KEY: core}, disable_env_checker=True)


def env_ids() -> list[str]:
    return [name for name, spec in gymnasium.registry.items() if _KEY in spec.kwargs]


def load_core(core: "Core | str") -> "Core":
    loaded: Any = load_env_creator(core) if isinstance(core, str) else core
    send_along(loaded)
    return loaded  # type: ignore[no-any-return]


def find_core(env_id: str) -> "Core":
    """As in Gymnasium, `module:id` imports the module that registers the id."""
    name = import_reference(env_id)[1] if ":" in env_id else env_id
    if name not in env_ids():
        raise ConfigError(f"There is no environment {name!r}. There are: {', '.join(env_ids())}.")
    return load_core(gymnasium.registry[name].kwargs[_KEY])


def portable_id(env_id: str) -> str:
    """With the module of a user's environment, so that another process can find it."""
    core = gymnasium.registry[env_id].kwargs[_KEY] if env_id in env_ids() else ""
    return reference_to(env_id) if isinstance(core, str) else f"{core.__module__}:{env_id}"


def metrics_of(env_id: str) -> Metrics:
    """Reading a log imports no module that the log names."""
    return find_core(env_id).metrics if env_id in env_ids() else Metrics()


def env_config(env_id: str, arguments: Mapping[str, Any]) -> "EnvConfig":
    """For the `env` section of a config."""
    # Other nodes don't have this process's variables.
    key = {"api_key": os.getenv("OPENAI_API_KEY", "")}
    keyed = {name: key | each for name in WITH_ENDPOINT if isinstance(each := arguments.get(name), dict)}
    model = find_core(env_id).Config
    try:
        refuse_unknown(arguments, model.model_fields)
        return checked_arguments(model, {**arguments, **keyed})
    except ValueError as error:
        raise ConfigError(f"env: {error}") from None


def with_defaults(given: Any, *, sampling: bool = False) -> Any:
    """A config as it was written, with what its environment sets in `prompt`, and in `sampling`."""
    if not isinstance(given, Mapping) or not isinstance(name := given.get("env_id"), str):
        return given
    core, filled = find_core(name), dict(given)
    for key, defaults in {
        "prompt": {**core.prompt_defaults, **({"history": core.history} if sampling else {})},
        "sampling": sampling and core.sampling_defaults,
    }.items():
        if defaults and isinstance(section := given.get(key) or {}, Mapping):
            filled[key] = {**defaults, **section}
    return filled


def env_spec(env_id: str, config: "EnvConfig") -> EnvSpec:
    core = find_core(env_id)
    return EnvSpec(core, config, core.open_dataset(config))
