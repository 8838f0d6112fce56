"""What users give in configs and to `gym.make` -> checked values, or a message that names the key."""

import operator
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import ScalarNode

from web2code_gym.errors import ConfigError
from web2code_gym.limits import MAX_CONFIG_BYTES

Model = TypeVar("Model", bound=BaseModel)
WITH_ENDPOINT = "judge", "caption", "agent"
_SWITCHES = {"yes": True, "on": True, "no": False, "off": False}


class _Switch(str):
    """One of those words, without quotes. YAML 1.2 calls it text, and people mostly mean true or false."""


class _Constructor(SafeConstructor):
    def construct_text(self, node: ScalarNode) -> str:
        text: str = self.construct_yaml_str(node)
        return _Switch(text) if not node.style and text.lower() in _SWITCHES else text


_Constructor.add_constructor("tag:yaml.org,2002:str", _Constructor.construct_text)


def _switched(value: Any, key: object = None) -> Any:
    if isinstance(value, dict):
        return {name: _switched(each, name) for name, each in value.items()}
    if isinstance(value, _Switch):
        # Transformers has a saving, a logging and an evaluation strategy that are called "no".
        return str(value) if str(key).endswith("_strategy") else _SWITCHES[value.lower()]
    return value


Options = Annotated[dict[str, Any], AfterValidator(_switched)]
"""Arguments for another library, which would take the text "no" for true."""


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


def first_fault(error: ValidationError) -> tuple[str, str]:
    """The dotted key, which is empty for the whole value, and what is wrong there."""
    first = error.errors()[0]
    return ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")


def validated(model: type[Model], given: Any) -> Model:
    """The value is left out of the message, since it may be a key."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        where, fault = first_fault(error)
        raise ConfigError(f"{where}: {fault}" if where else fault) from None


def checked_arguments(model: type[Model], arguments: dict[str, Any]) -> Model:
    if unknown := arguments.keys() - model.model_fields.keys():
        raise TypeError(f"Unknown argument {min(unknown)!r}. There are: {', '.join(model.model_fields)}.")
    try:
        return model(**arguments)
    except ValidationError as error:
        where, fault = first_fault(error)
        # What goes with an endpoint may be a key.
        given = "" if where.partition(".")[0] in WITH_ENDPOINT else f"={error.errors()[0]['input']!r}"
        raise ValueError(f"{where}{given}: {fault}" if where else fault) from None


def picked(name: str, value: Any, count: int) -> int:
    if not hasattr(value, "__index__") or not 0 <= operator.index(value) < count:
        raise ValueError(f"options[{name!r}] must be a whole number from 0 to {count - 1}, not {value!r}.")
    return operator.index(value)


def read_yaml(source: Path | str) -> Any:
    """A file, or one value as it was typed."""
    if isinstance(source, Path) and source.stat().st_size > MAX_CONFIG_BYTES:
        raise ConfigError(f"{source} has more than {MAX_CONFIG_BYTES:,} bytes, the limit for a config.")
    reader = YAML(typ="safe", pure=True)
    reader.Constructor = _Constructor
    try:
        return reader.load(source)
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
