"""`reward=f`: what a user's function is shown, and how its faults are kept from becoming a reward."""

import copy
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import PlainSerializer, PlainValidator

from web2code_gym.browser import Pixels
from web2code_gym.errors import ConfigError
from web2code_gym.plugins import Plugin, load_function
from web2code_gym.workspace import Workspace

RewardFunction = Plugin[Callable[..., Any]]
stored_reward = PlainSerializer(lambda reward: reward.stored() if isinstance(reward, Plugin) else reward)


def named_or_custom(*names: str) -> PlainValidator:
    """Checks a config's `reward`."""

    def checked(value: Any) -> Any:
        if value in names:
            return value
        if callable(value) or (isinstance(value, str) and ":" in value):
            return load_function(value)
        raise ValueError(f"it must be {', '.join(map(repr, names))}, a function or 'module:function'.")

    return PlainValidator(checked)


class PageView:
    def __init__(self, files: Workspace, screenshot: Callable[[], Pixels]) -> None:
        self._files, self._screenshot = files, screenshot

    @property
    def html(self) -> str:
        return self._files.get("index.html", b"").decode(errors="replace")

    @property
    def files(self) -> Mapping[str, bytes]:
        return self._files

    @property
    def screenshot(self) -> Pixels:
        """A copy, so that nothing done to it reaches a later score."""
        return self._screenshot().copy()


@dataclass(frozen=True)
class RewardStep:
    info: dict[str, Any]
    answer: str
    before: PageView
    after: PageView
    target: PageView


def custom_reward(function: RewardFunction, step: RewardStep) -> float:
    own = RewardStep(copy.deepcopy(step.info), step.answer, step.before, step.after, step.target)
    try:
        value = function.code(own)
    except Exception as error:
        raise ConfigError(
            f"The reward {function.reference} raised {type(error).__name__}: {error}"
        ) from error
    if not hasattr(value, "__float__") or not math.isfinite(value):
        raise ConfigError(f"The reward {function.reference} returned {value!r:.100}, not a finite number.")
    return float(value)
