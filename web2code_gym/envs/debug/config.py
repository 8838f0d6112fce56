"""The arguments of `gym.make` for Web2Code-debug-v0."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from web2code_gym.corruption.bugs.slip import FAMILY_OF, OPERATORS
from web2code_gym.envs.core import EnvConfig, TasksFolder
from web2code_gym.envs.custom_reward import RewardFunction, named_or_custom, stored_reward
from web2code_gym.envs.debug.task import Level
from web2code_gym.envs.debug.task_set import read_project_tasks
from web2code_gym.limits import MAX_STEPS
from web2code_gym.pages.page import Split

_BUDGET, _HARD_BUDGET = (12, 24), (4, 12)


def _operators(names: tuple[str, ...]) -> tuple[str, ...]:
    """A family stands for its operators."""
    if unknown := set(names) - {*FAMILY_OF, *OPERATORS}:
        raise ValueError(f"there is no {min(unknown)!r}. There are: {', '.join([*OPERATORS, *FAMILY_OF])}.")
    return tuple(each for each, family in FAMILY_OF.items() if each in names or family in names)


class DebugConfig(EnvConfig):
    tasks: TasksFolder = None
    reward: Annotated[
        Literal["strict", "guarded"] | RewardFunction, named_or_custom("strict", "guarded"), stored_reward
    ] = "strict"
    difficulty: Level | None = None
    """None is medium for generated projects, and every task of a task set."""
    operators: Annotated[tuple[str, ...], AfterValidator(_operators)] = ()
    steps: Annotated[int, Field(ge=1, le=MAX_STEPS)] | None = None
    commands: Annotated[int, Field(ge=0)] | None = None
    """None is the budget of the task's level."""
    box: bool | None = None
    """None shows it unless the task is hard."""
    oracle: Literal["patch", "commands", "tool_calls"] = "patch"

    def budget(self, level: Level) -> tuple[int, int]:
        """Of answers and of commands."""
        steps, commands = _HARD_BUDGET if level == "hard" else _BUDGET
        return self.steps or steps, commands if self.commands is None else self.commands

    def evaluation_split(self) -> Split:
        is_unsplit = self.tasks and all(
            each.split == "train" for each in read_project_tasks(self.tasks).tasks
        )
        return "train" if is_unsplit else "test"
