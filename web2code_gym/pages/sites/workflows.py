"""`workflow.json`, as the official data set has it."""

import json
import warnings
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    Field,
    NonNegativeInt,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from web2code_gym.errors import TaskSetError
from web2code_gym.limits import MAX_PAGE_WIDTH, MAX_WORDING_CHARS, MAX_WORKFLOW_BYTES
from web2code_gym.pages.sites.slips import find_slip
from web2code_gym.validation import first_fault

Sentence = Annotated[str, StringConstraints(max_length=MAX_WORDING_CHARS)]
_Side = Annotated[int, Field(ge=200, le=MAX_PAGE_WIDTH)]


class Spelled(BaseModel, frozen=True):
    """Ignores keys that it does not know, unless they are its own, misspelled."""

    @model_validator(mode="before")
    @classmethod
    def _has_no_slip(cls, given: Any) -> Any:
        if isinstance(given, dict) and (slip := find_slip(given, cls.model_fields)):
            raise ValueError("{!r} should be {!r}".format(*slip))
        return given


class Case(Spelled, frozen=True):
    """A functional node. Without validations it is set-up, and does not count."""

    objective: Sentence = ""
    actions: tuple[Sentence, ...] = ()
    validations: tuple[Sentence, ...] = ()
    function: Sentence = ""
    """For the report. The official files have none."""


class Shot(Spelled, frozen=True):
    """A visual node."""

    idx: NonNegativeInt = 0
    """How many cases run before it."""
    fullpage: bool = True


class Resolution(Spelled, frozen=True):
    width: _Side = 1920
    height: _Side = 1080


class Workflow(Spelled, frozen=True):
    index: int
    depends_on: tuple[int, ...] = ()
    summary: Annotated[str, StringConstraints(max_length=MAX_WORKFLOW_BYTES)] = ""
    resolution: Resolution = Resolution()
    content: tuple[Case, ...] = ()
    prototype: dict[Sentence, Shot] = Field(default_factory=dict)


_LISTS = "validations", "actions"
_WORKFLOWS = TypeAdapter(tuple[Workflow, ...])


def check_size(data: bytes, name: str) -> None:
    if len(data) > MAX_WORKFLOW_BYTES:
        raise TaskSetError(f"{name} has more than {MAX_WORKFLOW_BYTES:,} bytes, the limit.")


def invalid(name: str, error: ValidationError) -> TaskSetError:
    place, fault = first_fault(error)
    return TaskSetError(f"{name} is wrong{f' at {place!r}' if place else ''}: {fault}")


def read_workflows(data: bytes, name: str) -> tuple[Workflow, ...]:
    check_size(data, name)
    try:
        given = json.loads(data, object_hook=lambda keys: {k: v for k, v in keys.items() if v is not None})
        if isinstance(given, list):
            given = [
                {"index": at} | each if isinstance(each, dict) else each for at, each in enumerate(given)
            ]
        workflows = _WORKFLOWS.validate_python(given)
        TopologicalSorter({each.index: each.depends_on for each in workflows}).prepare()
    except ValidationError as error:
        raise invalid(name, error) from None
    except CycleError as error:
        raise TaskSetError(
            f"In {name}, workflows {error.args[1]} depend on each other in a circle."
        ) from None
    except (ValueError, RecursionError) as error:
        raise TaskSetError(f"{name} is not JSON: {error}") from None
    if doubt := next(_doubts(given), ""):
        warnings.warn(f"In {name}, {doubt}.", stacklevel=2)
    return workflows


def _doubts(workflows: list[dict[str, Any]]) -> Iterator[str]:
    """An unknown key may be harmless, but not likely if it holds a list where the known list is absent."""
    for at, workflow in enumerate(workflows):
        places = [(f"{at}", workflow, "content", Workflow.model_fields)]
        for number, case in enumerate(workflow.get("content", ())):
            places += [(f"{at}.content.{number}", case, key, Case.model_fields) for key in _LISTS]
        for place, given, absent, known in places:
            lists = [
                key for key, value in given.items() if key not in known and value and type(value) is list
            ]
            if lists and absent not in given:
                yield f"'{place}' has no {absent!r}, and its {lists[0][:100]!r} is ignored"


def write_workflows(workflows: tuple[Workflow, ...]) -> bytes:
    return _WORKFLOWS.dump_json(workflows, indent=1)
