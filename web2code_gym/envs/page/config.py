"""The arguments of `gym.make` for Web2Code-page-v0."""

from typing import Annotated, Any, Literal

from pydantic import Field, PlainSerializer, PlainValidator

from web2code_gym.corruption.task_set import TaskSet
from web2code_gym.envs.core import EnvConfig, TasksFolder
from web2code_gym.envs.custom_reward import RewardFunction, named_or_custom, stored_reward
from web2code_gym.limits import MAX_STEPS
from web2code_gym.pages.page import Split
from web2code_gym.workspace import Viewport


def _viewports(value: Any) -> tuple[Viewport, ...] | None:
    if value is None:
        return None
    given = value.replace(",", " ").split() if isinstance(value, str) else value
    if not isinstance(given, list | tuple) or not given:
        raise ValueError("it must be a list such as ['1280x720', 'mobile'].")
    names = ("x".join(map(str, each)) if isinstance(each, list | tuple) else str(each) for each in given)
    return tuple(sorted(set(map(Viewport.parse, names)), reverse=True))


class PageConfig(EnvConfig):
    tasks: TasksFolder = None
    reward: Annotated[
        Literal["visual", "strict"] | RewardFunction, named_or_custom("visual", "strict"), stored_reward
    ] = "visual"
    attempts: Annotated[int, Field(ge=1, le=MAX_STEPS)] = 1
    viewports: Annotated[
        tuple[Viewport, ...] | None,
        PlainValidator(_viewports),
        PlainSerializer(lambda v: v and [each.name for each in v]),
    ] = None
    """The widest comes first. None is the task set's own, or the default one."""

    def evaluation_split(self) -> Split:
        return "test" if not self.tasks or TaskSet(self.tasks).has_test_pages else "train"
