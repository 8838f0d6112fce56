"""A training config. docs/training.md explains each key."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from web2code_gym.envs.core import EnvConfig
from web2code_gym.envs.curriculum import Curriculum
from web2code_gym.envs.discrete.wrapper import ELEMENTS
from web2code_gym.envs.prompts import PromptStyle
from web2code_gym.envs.registry import env_config, find_core, with_defaults
from web2code_gym.envs.repair.core import MicroCore, RepairCore
from web2code_gym.errors import ConfigError
from web2code_gym.training.run_config import Resources
from web2code_gym.validation import Options, Section, merged, read_yaml, validated


class CurriculumConfig(Section):
    level: float = Curriculum.level
    window: int = Curriculum.window
    harder_above: float = Curriculum.harder_above
    easier_below: float = Curriculum.easier_below


class DataConfig(Section):
    """What a policy trains on."""

    env_id: str = "MTWeb2Code-micro-v0"
    env: dict[str, Any] = Field(default_factory=dict)
    resources: Resources = Resources()
    curriculum: CurriculumConfig | None = None
    seed: NonNegativeInt = 0

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.curriculum:
            Curriculum(**self.curriculum.model_dump())
            adjustable = "difficulty" in find_core(self.env_id).reset_options
            if not adjustable or "difficulty" in self.env or self.env.get("reward") == "paper":
                raise ValueError(
                    "A curriculum sets env.difficulty itself, and needs the guarded or strict reward."
                )
        self.env_config()
        return self

    @property
    def arguments(self) -> dict[str, Any]:
        level = {"difficulty": self.curriculum.level} if self.curriculum else {}
        return {**find_core(self.env_id).training_defaults, **level, **self.env}

    def env_config(self) -> EnvConfig:
        return env_config(self.env_id, self.arguments)


class PromptedDataConfig(DataConfig):
    prompt: PromptStyle = PromptStyle()

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, given: Any) -> Any:
        return with_defaults(given)


class Lora(Section):
    rank: PositiveInt = 16
    alpha: PositiveInt = 32
    targets: str | list[str] = "all-linear"


class TrlConfig(PromptedDataConfig):
    version: Literal[1]
    method: Literal["sft", "grpo", "grpo-episodes"]
    steps: PositiveInt
    model: str = Field(min_length=1)
    processor: Options = Field(default_factory=dict)
    lora: Lora | None = Lora()
    """None trains all weights."""
    # Off is None, as in the stored configs of the first release.
    short_labels: bool | None = None
    share_prefixes: bool | None = None
    trl: Options = Field(default_factory=dict)

    @model_validator(mode="after")
    def _suits_trl(self) -> Self:
        if self.curriculum and self.method == "sft":
            raise ValueError("A curriculum follows rewards, and SFT has none.")
        if self.short_labels and not (
            self.method == "sft" and issubclass(find_core(self.env_id), RepairCore)
        ):
            raise ValueError("short_labels is for SFT on the micro and macro environments.")
        if self.share_prefixes and self.method != "grpo":
            raise ValueError("share_prefixes is for the method grpo.")
        if self.processor and self.trl.get("use_vllm"):
            raise ValueError(
                "TRL does not pass `processor` on to vLLM, which would see other pictures than the trainer."
                " Use prompt.max_pixels, or save the processor in the model's folder."
            )
        return self


class Ppo(Section):
    batch: PositiveInt = 64
    minibatch: PositiveInt = 32
    epochs: PositiveInt = 5
    learning_rate: float = Field(default=0.002, gt=0)
    entropy: float = Field(default=0.005, ge=0)
    clip: float = Field(default=0.3, gt=0)
    gamma: float = Field(default=0, ge=0, le=1)


class Game(Section):
    budget: PositiveInt = 2
    tries: int = Field(default=4, ge=2)


class RllibConfig(DataConfig):
    version: Literal[1]
    method: Literal["ppo", "self-play"]
    steps: PositiveInt
    ppo: Ppo = Ppo()
    elements: PositiveInt = ELEMENTS
    repeats: PositiveInt = 2
    game: Game = Game()
    start_from: str | None = None
    test_tasks: NonNegativeInt = 102

    @model_validator(mode="after")
    def _has_a_menu(self) -> Self:
        if not issubclass(find_core(self.env_id), MicroCore):
            raise ValueError("RLlib's edits come from a menu, which only MTWeb2Code-micro-v0 has.")
        if self.curriculum and self.method == "self-play":
            raise ValueError("In self-play the saboteur is the curriculum.")
        if (unused := "game" if self.method == "ppo" else "repeats") in self.model_fields_set:
            raise ValueError(f"{unused} has no effect on {self.method}.")
        if self.ppo.minibatch > self.ppo.batch:
            raise ValueError("ppo.minibatch is larger than ppo.batch.")
        return self


TrainConfig = TrlConfig | RllibConfig
_METHODS: dict[str, type[TrainConfig]] = {
    **dict.fromkeys(("sft", "grpo", "grpo-episodes"), TrlConfig),
    **dict.fromkeys(("ppo", "self-play"), RllibConfig),
}


def read_train_config(file: Path, changes: dict[str, Any]) -> TrainConfig:
    given = read_yaml(file)
    given = merged(given if isinstance(given, dict) else {}, changes)
    if not (kind := _METHODS.get(str(given.get("method")))):
        raise ConfigError(
            f"{file} is not a training config: its method must be one of {', '.join(_METHODS)}."
        )
    return validated(kind, given)
