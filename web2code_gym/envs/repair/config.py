"""The arguments of `gym.make` for MT-Web2Code."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, PlainSerializer, PlainValidator, PositiveInt, model_validator

from web2code_gym.corruption.difficulty import Difficulty
from web2code_gym.corruption.operators import Operator, find_operators
from web2code_gym.corruption.task import Kind
from web2code_gym.corruption.task_set import TaskSet
from web2code_gym.envs.core import EnvConfig, TasksFolder
from web2code_gym.envs.custom_reward import RewardFunction, named_or_custom, stored_reward
from web2code_gym.limits import MAX_TURNS
from web2code_gym.models import Endpoint
from web2code_gym.pages.page import Split
from web2code_gym.rewards.rubric import Judge

_SHORTEST_EXCERPT = 200


def _endpoint_if_dict(value: Any) -> Any:
    return Endpoint(**value) if isinstance(value, Mapping) else value


def _judge(value: Any) -> Judge | Endpoint | None:
    value = _endpoint_if_dict(value)
    if isinstance(value, Endpoint | Judge):
        return value
    if value is None or value == "deterministic":
        return None
    raise ValueError('it must be "deterministic", {"model": ..., "base_url": ...} or an object with rate().')


class RepairConfig(EnvConfig):
    kind: ClassVar[Kind]

    tasks: TasksFolder = None
    reward: Annotated[
        Literal["paper", "guarded", "strict"] | RewardFunction,
        named_or_custom("paper", "guarded", "strict"),
        stored_reward,
    ] = "paper"
    history: Literal["chained", "golden"] = "chained"
    turns: Annotated[int, Field(ge=1, le=MAX_TURNS)] | None = None
    difficulty: Annotated[
        Difficulty | None,
        BeforeValidator(lambda v: v if v is None else Difficulty.parse(v)),
        PlainSerializer(lambda v: v and v.level),
    ] = None
    operators: Annotated[
        tuple[Operator, ...] | None,
        PlainValidator(lambda v: v if v is None else find_operators(v)),
        PlainSerializer(lambda v: v and [each.reference for each in v]),
    ] = None
    varied: bool = False
    attempts: PositiveInt = 1
    reference: bool = True
    caption: Annotated[bool | Endpoint, BeforeValidator(_endpoint_if_dict)] = False
    excerpt: Annotated[int, Field(ge=_SHORTEST_EXCERPT)] | None = None
    judge: Annotated[Judge | Endpoint | None, PlainValidator(_judge)] = None
    """None is the deterministic one."""

    def evaluation_split(self) -> Split:
        return "test" if not self.tasks or TaskSet(self.tasks).has_test_pages else "train"


class MicroConfig(RepairConfig):
    kind = "micro"

    @model_validator(mode="after")
    def _has_no_judge(self) -> Self:
        if self.judge:
            raise ValueError("judge: only MTWeb2Code-macro-v0 has one. Micro is scored by SSIM.")
        return self

    @model_validator(mode="after")
    def _shows_what_is_right(self) -> Self:
        if self.varied and not (self.tasks or self.reference):
            raise ValueError("varied=True needs the reference picture: nothing else says what is right.")
        return self


class MacroConfig(RepairConfig):
    kind = "macro"

    @model_validator(mode="after")
    def _says_what_is_missing(self) -> Self:
        if not (self.reference or self.caption):
            raise ValueError("reference=False needs a caption here: nothing else says what is missing.")
        return self
