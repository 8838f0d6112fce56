"""The contract that every environment keeps. docs/extending.md shows how to write one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Generic, Literal, NamedTuple, Self, TypeVar

import numpy as np
from gymnasium import spaces
from PIL import Image
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, field_serializer
from pydantic_core import PydanticSerializationError

from web2code_gym.browser import Browser, Pixels
from web2code_gym.browser.browser import SITES_PER_TAB
from web2code_gym.corruption.datasets import ENDLESS
from web2code_gym.envs.metrics import Metrics
from web2code_gym.envs.pictures import jpeg
from web2code_gym.envs.prompts import Chat, Message, PromptStyle, plain_prompt
from web2code_gym.envs.spaces import Observation, Picture
from web2code_gym.errors import ConfigError
from web2code_gym.models import Endpoint
from web2code_gym.pages.page import Split
from web2code_gym.plugins import reference_to
from web2code_gym.validation import WITH_ENDPOINT, picked
from web2code_gym.workspace import Workspace

Options = Mapping[str, Any]
TasksFolder = Annotated[Path | None, PlainSerializer(lambda path: path and str(path.expanduser().absolute()))]
Penalty = Annotated[float, Field(ge=0, allow_inf_nan=False)]
# Keys added since the first release. Their defaults are not stored, so that its logs still match.
_ADDED_KEYS = frozenset({"varied"})


class EnvConfig(BaseModel):
    """The arguments of `gym.make`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    split: Split = "train"
    invalid_penalty: Penalty = 0.0
    render_mode: Literal["rgb_array"] | None = None

    @field_serializer("judge", check_fields=False)
    def _stored_judge(self, judge: object) -> object:
        """An object of the user's can't be stored, and its name is refused when it is read back."""
        if isinstance(judge, Endpoint):
            return judge.model_dump(mode="json", exclude={"api_key"})
        return reference_to(judge) if judge else "deterministic"

    def evaluation_split(self) -> Split:
        return "test"

    def stored(self, *, defaults: bool = True) -> dict[str, Any]:
        """As logs and task ids hold it: JSON that gives this config again, without any key."""
        left_out: dict[str, Any] = {"render_mode": True, **{name: {"api_key"} for name in WITH_ENDPOINT}}
        for name, each in type(self).model_fields.items():
            if (not defaults or name in _ADDED_KEYS) and getattr(self, name) == each.default:
                left_out[name] = True
        try:
            return self.model_dump(mode="json", exclude=left_out)
        except PydanticSerializationError as error:
            raise ConfigError(f"env: {error.__cause__ or error}") from None


@dataclass
class TaskDataset:
    """An index names the same task in every process. A dataset is pickled to the workers."""

    count: int | None = None
    """How many tasks make one pass, or None if there is no end to them."""
    turns: int = 1
    """The most that a task has."""
    repeats: bool = False
    """Indexes past `count` are further passes, with new tasks on the same pages."""

    @property
    def size(self) -> int:
        """Indexes lie below this."""
        return ENDLESS if self.count is None or self.repeats else self.count

    @property
    def digest(self) -> str | None:
        """Of stored tasks."""
        return None

    def task_digest(self, index: int) -> str | None:
        """For a task id: what the task's score depends on, beside what `describe` covers."""
        return self._first_digest

    @cached_property
    def _first_digest(self) -> str | None:
        return self.digest

    def pick(self, rng: np.random.Generator, options: Options) -> tuple[int, int]:
        """The index and the seed for Gymnasium's `reset`."""
        index, seed = rng.integers([self.size, ENDLESS]).tolist()
        return picked("task", options.get("task", index), self.size), seed

    def portable(self, share: Callable[[bytes], Callable[[], bytes]]) -> Self:
        """For nodes that share no disk with this one. `share` gives a function that fetches the bytes."""
        return self


@dataclass(frozen=True, kw_only=True)
class EnvState:
    """A moment of an episode. It is picklable and never changed. Keep it from the policy."""

    task_index: int
    turn: int = 0
    attempt: int = 0
    """Answers so far in this turn."""


State = TypeVar("State", bound=EnvState)
T = TypeVar("T")


@dataclass(frozen=True)
class Transition(Generic[T]):
    state: T
    """What the next answer is given in, or the episode's last state."""
    reward: float
    info: dict[str, Any]
    """JSON values. `applied` says whether the answer could be used, and a turn ends with its `score`."""
    feedback: str = ""
    """Why the answer was refused, or notes on one that applied."""
    done: bool = False
    no_op: bool = False
    """The answer applied and had no effect."""
    timings: Mapping[str, float] = field(default_factory=dict)
    result: Any = None
    """What `review` needs beside the states."""


class Description(NamedTuple):
    """A state, as logs and built-in policies see it."""

    page: str
    digest: str
    """Tells whether a task is the one that a log or a task id means."""
    turns: int = 1
    domain: str = ""
    operators: tuple[str, ...] = ()
    dimensions: tuple[str, ...] = ()
    html: str = ""


class Review(NamedTuple):
    """What an answer did, for people."""

    pictures: Mapping[str, bytes]
    patch: str = ""
    oracle_patch: str = ""


class EnvCore(ABC, Generic[State]):
    """An environment's rules, as functions of its state.

    A core keeps only caches, so any worker can take over any episode, and a step can be tried again.
    A family writes the four abstract methods. The others have defaults that suit any environment.
    """

    Config: ClassVar[type[EnvConfig]] = EnvConfig
    training_defaults: ClassVar[Options] = {}
    """Arguments that trainers use unless they are given others."""
    prompt_defaults: ClassVar[Options] = {}
    sampling_defaults: ClassVar[Options] = {}
    """Keys of a config's `prompt` and `sampling` whose usual values don't suit the environment."""
    history: ClassVar[str] = "none"
    """The usual `prompt.history`, where a config has that key."""
    reset_options: ClassVar[tuple[str, ...]] = ()
    """Beside `task`."""
    metrics: ClassVar[Metrics] = Metrics()
    prompt_keys: ClassVar[frozenset[str]] = frozenset()
    """By these `chat_messages` knows an observation that comes without its environment's id."""
    observation_space: spaces.Dict

    def __init__(self, config: EnvConfig, dataset: TaskDataset | None = None, episodes: int = 1) -> None:
        """It may have to serve so many `episodes` at once."""
        self.config, self.dataset = config, dataset or self.open_dataset(config)
        self.browser = Browser(sites=SITES_PER_TAB * episodes)

    @classmethod
    def open_dataset(cls, config: Any) -> TaskDataset:
        return TaskDataset()

    @abstractmethod
    def reset(self, index: int, seed: int, options: Options) -> State:
        """`index` names the task. `seed` is for what may vary within it, such as test data."""

    @abstractmethod
    def step(self, state: State, action: str) -> Transition[State]: ...

    @abstractmethod
    def observe(self, state: State, feedback: str) -> Observation: ...

    @abstractmethod
    def oracle(self, state: State) -> str: ...

    @classmethod
    def prompt(cls, observation: Observation, style: PromptStyle) -> Message:
        pictures, last = _pictures_in(observation), ("feedback", "instruction")
        texts = {key: text for key, text in observation.items() if key not in (*pictures, *last)}
        return plain_prompt(pictures, texts, "\n\n".join(observation.get(key, "") for key in last), style)

    def close(self) -> None:
        self.browser.close()

    # For Gymnasium.

    def position(self, state: State) -> dict[str, Any]:
        """The part of `info` that `reset` gives too."""
        return {"task": state.task_index, "turn": state.turn, "attempt": state.attempt}

    def files(self, state: State) -> Workspace:
        raise NotImplementedError(f"{type(self).__name__} has no files to export.")

    # For trainers.

    def turn_states(self, index: int, seed: int, options: Options) -> Iterable[State]:
        """How each turn of a task starts if the ones before it were played perfectly."""
        return [self.reset(index, seed, options)]

    def final_attempt(self, state: State) -> State:
        """For a trainer that gives only one answer: the state in which that answer is the last."""
        return state

    def score(self, state: State, action: str) -> Transition[State]:
        """The reward and the `info` of `step`, without the work of moving on."""
        return self.step(state, action)

    @classmethod
    def follow_up(cls, observation: Observation, style: PromptStyle) -> Message:
        """The prompt for a chat that still holds the earlier ones."""
        return cls.prompt(observation, style)

    @classmethod
    def why_ungrounded(cls, answer: str, prompt: Chat) -> str | None:
        """Why `answer` is no fit target for SFT, or None if it is one."""
        return None

    # For rollouts and their log.

    @classmethod
    def tools(cls) -> list[dict[str, Any]]:
        """OpenAI's schemas of the calls that an action may hold, each written as `as_call` writes it."""
        return []

    @classmethod
    def revision(cls, config: Any) -> int:
        """Goes up whenever the same answer comes to earn another score or reward. No run mixes two."""
        return 1

    def describe(self, state: State) -> Description:
        name = f"task {state.task_index}"
        return Description(name, f"{name} {state.turn} {state.attempt}", self.dataset.turns)

    def pictures(self, state: State, observation: Observation) -> dict[str, bytes]:
        """JPEGs of what an answer starts from."""
        return {name: jpeg(Image.fromarray(each)) for name, each in _pictures_in(observation).items()}

    def review(self, state: State, transition: Transition[State]) -> Review:
        """By default the last observation, since the next step shows any other."""
        last = self.pictures(transition.state, self.observe(transition.state, "")) if transition.done else {}
        return Review({f"{name}, at the end": picture for name, picture in last.items()})

    def pack(self, state: State) -> Any:
        """A smaller form to send, without what `unpack` can get from the dataset."""
        return state

    def unpack(self, packed: Any) -> State:
        state: State = packed
        return state


def checked_action(action: object) -> str:
    if not isinstance(action, str):
        raise TypeError(f"An action is text, such as a patch, not {type(action).__name__}.")
    return action


def _pictures_in(observation: Observation) -> dict[str, Pixels]:
    return {name: each for name, each in observation.items() if each in Picture()}
