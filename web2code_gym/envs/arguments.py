"""What is given to `gym.make` and `reset` -> checked values, or a message that names the argument."""

import operator
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

Model = TypeVar("Model", bound=BaseModel)
WITH_ENDPOINT = "judge", "caption", "agent"


def checked_arguments(model: type[Model], arguments: dict[str, Any]) -> Model:
    if unknown := arguments.keys() - model.model_fields.keys():
        raise TypeError(f"Unknown argument {min(unknown)!r}. There are: {', '.join(model.model_fields)}.")
    try:
        return model(**arguments)
    except ValidationError as error:
        first = error.errors()[0]
        message, where = first["msg"].removeprefix("Value error, "), first["loc"]
        # What goes with an endpoint may be a key.
        given = "" if not where or where[0] in WITH_ENDPOINT else f"={first['input']!r}"
        raise ValueError(f"{'.'.join(map(str, where))}{given}: {message}" if where else message) from None


def picked(name: str, value: Any, count: int) -> int:
    if not hasattr(value, "__index__") or not 0 <= operator.index(value) < count:
        raise ValueError(f"options[{name!r}] must be a whole number from 0 to {count - 1}, not {value!r}.")
    return operator.index(value)
