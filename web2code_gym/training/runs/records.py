"""The lines of a run log."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, StringConstraints, TypeAdapter

from web2code_gym.models.sampling import Finish

FORMAT_VERSION = 1
BlobName = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}\.(txt|png|jpg|json)$")]


class Header(BaseModel):
    format: Literal["web2code-run"] = "web2code-run"
    version: int = FORMAT_VERSION
    config: dict[str, Any]
    tasks: str | None
    """The task set's digest, or None for generated tasks."""


class Start(BaseModel):
    """Written whenever the run starts or resumes."""

    type: Literal["start"] = "start"
    time: str
    package: str
    chromium: str
    fonts: str
    config: dict[str, Any]


class StoredMessage(BaseModel):
    role: Literal["user", "assistant"]
    parts: list[BlobName]


class Step(BaseModel):
    turn: int
    attempt: int
    operators: list[str]
    state: str
    prompt: list[StoredMessage]
    answer: str
    finish: Finish
    tokens: BlobName | None
    patch: str
    feedback: str
    reward: float
    info: dict[str, Any]
    timings: dict[str, float]
    pictures: dict[str, BlobName]


class Episode(BaseModel):
    type: Literal["episode"] = "episode"
    episode: int
    task: int
    page: str
    domain: str
    steps: list[Step] = Field(min_length=1)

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
