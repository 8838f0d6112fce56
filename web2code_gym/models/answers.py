"""What a model wrote -> what it meant. Wrapping is forgiven; a value is never guessed."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from web2code_gym.errors import ModelError
from web2code_gym.workspace.reasoning import without_reasoning

Form = TypeVar("Form", bound=BaseModel)

_OBJECT_START = re.compile(r'\{\s*"')
_CHOICE = re.compile(r"(?:[\w ]+(?::| is) ?)?\(?([A-Z])\b[.): ]*([\w ]*)\.?")


class UnusableAnswer(ModelError):
    """The server works, but the model's words are not what was asked for."""


def without_thinking(text: str) -> str:
    """A chat template may open the reasoning itself, and the token limit may strike before it ends."""
    return without_reasoning(text)


def read_form(text: str, form: type[Form]) -> Form:
    """The JSON object in `text` that fills in `form`. The error is written for the model."""
    found: list[Form] = []
    faults = []
    for candidate in _objects(text):
        try:
            found.append(form.model_validate(candidate))
        except ValidationError as error:
            faults.append("; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()))
    if not found:
        raise UnusableAnswer(f"{faults[0]}." if faults else "It holds no JSON object.")
    # One of them may be quoted from a picture, so none is preferred.
    if any(other != found[0] for other in found):
        raise UnusableAnswer("It holds several JSON objects that disagree.")
    return found[0]


def read_choice(text: str, choices: Mapping[str, str]) -> str:
    """The letter that `text` picks. Only its own label may follow it, so "A card is missing" picks none."""
    found = _CHOICE.fullmatch(" ".join(text.replace("*", "").split()))
    if found and found[1] in choices and found[2].lower() in ("", choices[found[1]].lower()):
        return found[1]
    raise UnusableAnswer(f"It is not one of the letters {', '.join(choices)} alone.")


def _objects(text: str) -> Iterator[object]:
    decoder = json.JSONDecoder()
    for start in _OBJECT_START.finditer(text):
        try:
            yield decoder.raw_decode(text, start.start())[0]
        except (ValueError, RecursionError):
            continue
