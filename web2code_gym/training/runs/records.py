"""The lines of a run log."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    TypeAdapter,
    model_validator,
)

from web2code_gym.corruption.task import Operator
from web2code_gym.models.finish import Finish
from web2code_gym.models.replies import ToolCall

FORMAT_VERSION = 1
BlobName = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}\.(txt|png|jpg|json)$")]
# Far past any real one, and small enough to add up.
_Number = Annotated[float, Field(ge=-1e12, le=1e12)]
_Part = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}\.(txt|png)$")]


class _Shape(BaseModel):
    """What readers rely on in an object that is stored with all its keys."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    @classmethod
    def check(cls, given: dict[str, Any]) -> dict[str, Any]:
        cls.model_validate(given)
        return given


class _Env(_Shape):
    judge: str | dict[str, Any]


class _Config(_Shape):
    env_id: str
    env: _Env
    policy: str
    engine: dict[str, Any] | None


class _Info(_Shape):
    applied: bool
    score: _Number = 0
    inbox: _Number = 0
    vs: _Number | None = None
    rubric: dict[str, _Number] = Field(default_factory=dict)


class _Prototype(_Shape):
    name: str
    score: _Number


class _Case(_Shape):
    objective: str
    function: str
    verdict: str
    reason: str


class _Verdicts(_Shape):
    deployed: bool
    vs: _Number | None
    fs: _Number | None
    undecided: int
    prototypes: list[_Prototype]
    cases: list[_Case]


Config = Annotated[dict[str, Any], AfterValidator(_Config.check)]


class Header(BaseModel):
    format: Literal["web2code-run"] = "web2code-run"
    version: int = FORMAT_VERSION
    config: Config
    tasks: str | None
    """The task set's digest, or None for generated tasks."""


class Start(BaseModel):
    """Written whenever the run starts or resumes."""

    type: Literal["start"] = "start"
    time: str
    package: str
    chromium: str
    fonts: str
    config: Config


class StoredMessage(BaseModel):
    role: Literal["user", "assistant"]
    parts: list[_Part]


class Step(BaseModel):
    turn: int
    attempt: int
    operators: list[Operator]
    state: str
    prompt: list[StoredMessage]
    answer: str
    finish: Finish
    # A stored step may lack these four.
    draft: bool = False
    """The answer was cut off while it may have been reasoning, and was refused for that."""
    reasoning: str = ""
    refusal: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tokens: BlobName | None
    patch: str
    feedback: str
    reward: _Number
    info: Annotated[dict[str, Any], AfterValidator(_Info.check)]
    timings: dict[str, _Number]
    pictures: dict[str, BlobName]


class Episode(BaseModel):
    type: Literal["episode"] = "episode"
    episode: int
    task: int
    page: str
    domain: str
    steps: list[Step] = Field(min_length=1)

    @model_validator(mode="after")
    def _is_scored(self) -> Self:
        if any("score" not in step.info for step, _ in self.turns()):
            raise ValueError("a turn has no score")
        for step in self.steps:
            if "deployed" in step.info:
                _Verdicts.check(step.info)
        return self

    def turns(self) -> list[tuple[Step, float]]:
        """Each turn's last step, and what all its attempts earned."""
        last = {step.turn: step for step in self.steps}
        return [(step, sum(s.reward for s in self.steps if s.turn == turn)) for turn, step in last.items()]


class Failure(BaseModel):
    """Our fault or a server's. It is no score, and a resumed run plays the episode again."""

    type: Literal["error"] = "error"
    episode: int
    task: int
    message: str


Record = Start | Episode | Failure
RECORD: TypeAdapter[Record] = TypeAdapter(Annotated[Record, Field(discriminator="type")])
