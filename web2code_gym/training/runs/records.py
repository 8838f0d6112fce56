"""The lines of a run log."""

from datetime import UTC, datetime
from importlib.metadata import version
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, StringConstraints, TypeAdapter, model_validator

from web2code_gym.envs.metrics import Number, Shape
from web2code_gym.models.replies import Finish, ToolCall

FORMAT_VERSION = 1
BlobName = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}\.(txt|png|jpg|json)$")]
_Part = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}\.(txt|png)$")]


class _Config(Shape):
    env_id: str
    env: dict[str, Any]
    policy: str
    engine: dict[str, Any] | None


class _Info(Shape):
    applied: bool
    score: Number = 0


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
    revision: int = 1
    """Of the scores and rewards of the episodes that follow. A stored line may lack it."""
    config: Config

    @classmethod
    def now(cls, config: Config, revision: int, chromium: str, fonts: str) -> Self:
        time, package = datetime.now(UTC).isoformat(timespec="seconds"), version("web2code-gym")
        return cls(
            time=time, package=package, chromium=chromium, fonts=fonts, revision=revision, config=config
        )


class StoredMessage(BaseModel):
    role: Literal["user", "assistant"]
    parts: list[_Part]


class Step(BaseModel):
    turn: int
    attempt: int
    operators: list[str]
    defect_dimensions: list[str] = []
    """Of the operators, which may be a user's. A stored step may lack it."""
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
    oracle_patch: str = ""
    feedback: str
    reward: Number
    info: Annotated[dict[str, Any], AfterValidator(_Info.check)]
    timings: dict[str, Number]
    pictures: dict[str, BlobName]


class Episode(BaseModel):
    type: Literal["episode"] = "episode"
    episode: int
    task: int
    page: str
    domain: str
    task_turns: int = 0
    """Played or skipped. A stored episode may lack it."""
    task_digest: str = ""
    """Of what a stored task holds beyond the header's digest. A stored episode may lack it."""
    steps: list[Step] = Field(min_length=1)

    @model_validator(mode="after")
    def _is_scored(self) -> Self:
        if any("score" not in step.info for step, _ in self.turns()):
            raise ValueError("a turn has no score")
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
