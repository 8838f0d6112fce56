"""All that a run is given. docs/evaluation.md explains each key."""

from typing import Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from web2code_gym.envs.core import EnvConfig
from web2code_gym.envs.registry import env_config, find_core, portable_id, with_defaults
from web2code_gym.models import Endpoint
from web2code_gym.training.messages import ChatStyle
from web2code_gym.validation import Options, Section, validated

BUILT_IN = "oracle", "noop", "random"


class Sampling(Section):
    max_tokens: PositiveInt = 4096
    temperature: float | None = Field(default=None, ge=0)
    """None is 0 for single episodes and 1 for groups."""
    top_p: float = Field(default=1, gt=0, le=1)
    tokens: bool = True
    tools: bool | None = None
    """True offers the environment's tools to the server."""


class Server(Section):
    timeout: float = Field(default=600, gt=0)
    retries: NonNegativeInt = 3
    patience: float = Field(default=900, ge=0)


class Engine(Section):
    name: Literal["vllm", "transformers"]
    replicas: NonNegativeInt = 0
    """Ray actors. With none, the model runs in the driver's process."""
    gpus: float = Field(default=1, ge=0)
    batch: PositiveInt = 64
    options: Options = Field(default_factory=dict)
    processor: Options = Field(default_factory=dict)


class Resources(Section):
    workers: NonNegativeInt = 0
    address: str | None = None


class RunResources(Resources):
    in_flight: PositiveInt = 64


class RunConfig(Section):
    env_id: str
    env: dict[str, Any] = Field(default_factory=dict)
    policy: str = Field(min_length=1)
    base_url: str | None = None
    server: Server = Server()
    engine: Engine | None = None
    prompt: ChatStyle = ChatStyle()
    sampling: Sampling = Sampling()
    episodes: PositiveInt | None = None
    group: PositiveInt = 1
    seed: NonNegativeInt = 0
    resources: RunResources = RunResources()

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, given: Any) -> Any:
        return with_defaults(given, sampling=True)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        core = find_core(self.env_id)
        if self.sampling.tools and not (self.base_url and core.tools()):
            raise ValueError("sampling.tools needs --base-url, and an environment that has tools.")
        if self.policy in BUILT_IN and (self.base_url or self.engine):
            raise ValueError(f"The {self.policy} policy is built in, so it takes no --base-url or --engine.")
        if (
            self.policy not in BUILT_IN
            and not self.has_python_policy
            and bool(self.base_url) == bool(self.engine)
        ):
            raise ValueError(
                f"The policy {self.policy!r} is not one of {', '.join(BUILT_IN)} or module:function,"
                " so it is a model. Give it either --base-url or --engine."
            )
        if self.resources.address and not self.resources.workers:
            raise ValueError("--address needs --workers 1 or more.")
        if self.engine and self.engine.replicas and not self.resources.workers:
            raise ValueError("engine.replicas needs Ray, and so --workers 1 or more.")
        return self

    @property
    def has_python_policy(self) -> bool:
        """A model's name may have a colon too, but comes with a server or an engine."""
        return ":" in self.policy and not (self.base_url or self.engine)

    @property
    def temperature(self) -> float:
        return float(self.group > 1) if self.sampling.temperature is None else self.sampling.temperature

    def endpoint(self) -> Endpoint:
        how = {"max_tokens": self.sampling.max_tokens, "temperature": self.temperature}
        patience = {"timeout": self.server.timeout, "retries": self.server.retries}
        return validated(Endpoint, {"model": self.policy, "base_url": self.base_url, **how, **patience})

    def env_config(self) -> EnvConfig:
        """Evaluates on the test pages, if there are any."""
        config = env_config(self.env_id, self.env)
        return (
            config if "split" in self.env else config.model_copy(update={"split": config.evaluation_split()})
        )

    def stored(self) -> dict[str, Any]:
        """As the log holds it: with the defaults spelt out, and no key or token."""
        secrets = {"engine": {"options": {"token", "hf_token"}, "processor": {"token"}}}
        stored = self.model_dump(mode="json", exclude={"env": True, **secrets})
        stored["sampling"]["temperature"] = self.temperature
        return stored | {"env_id": portable_id(self.env_id), "env": self.env_config().stored()}
