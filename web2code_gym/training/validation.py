"""What users type into configs -> checked values, or a message that names the key."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from web2code_gym.errors import ConfigError
from web2code_gym.limits import MAX_CONFIG_BYTES

Model = TypeVar("Model", bound=BaseModel)


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            refuse_unknown(given, cls.model_fields)
        # YAML reads a heading with nothing under it as null.
        return {} if given is None else given


def refuse_unknown(given: Iterable[Any], known: Iterable[str]) -> None:
    known = list(known)
    for key in given:
        if key not in known:
            near = get_close_matches(str(key), known, 1)
            advice = f"Did you mean {near[0]!r}?" if near else f"There are: {', '.join(known)}."
            raise ValueError(f"unknown key {key!r}. {advice}")


def validated(model: type[Model], given: Any) -> Model:
    """The value is left out of the message, since it may be a key."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        where, fault = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        raise ConfigError(f"{where}: {fault}" if where else fault) from None


def read_yaml(source: Path | str) -> Any:
    """A file, or one value as it was typed."""
    if isinstance(source, Path) and source.stat().st_size > MAX_CONFIG_BYTES:
        raise ConfigError(f"{source} has more than {MAX_CONFIG_BYTES:,} bytes, the limit for a config.")
    try:
        return YAML(typ="safe", pure=True).load(source)
    except (YAMLError, RecursionError, ValueError) as error:
        raise ConfigError(f"This is not valid YAML: {error}") from None


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    both = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(both.get(key), Mapping)
        both[key] = merged(both[key], value) if nested else value
    return both


def assigned(assignments: Iterable[str]) -> dict[str, Any]:
    """`a.b=1` becomes `{"a": {"b": 1}}`."""
    changes: dict[str, Any] = {}
    for assignment in assignments:
        path, equals, text = assignment.partition("=")
        if not equals:
            raise ConfigError(f"--set takes KEY=VALUE, such as env.reward=guarded, not {assignment!r}.")
        value = read_yaml(text)
        for key in reversed(path.strip().split(".")):
            value = {key: value}
        changes = merged(changes, value)
    return changes
