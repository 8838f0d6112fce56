"""`translations.json`: a task's sentences, put into sentences that the verifier's rules read."""

from typing import Annotated, Literal

from pydantic import Field, ValidationError

from web2code_gym.errors import TaskSetError
from web2code_gym.limits import MAX_WORKFLOW_BYTES
from web2code_gym.pages.sites.workflows import Sentence
from web2code_gym.validation import Section

TRANSLATIONS = "translations.json"
MOST_RULES = 8


class Translation(Section):
    rules: Annotated[tuple[Sentence, ...], Field(min_length=1, max_length=MOST_RULES)]
    model: str = ""
    """The one that wrote it, if any."""
    checked_against: Literal["solution", "prototypes", ""] = ""


class Rejection(Section):
    rules: tuple[Sentence, ...] = ()
    reason: str


class Translations(Section):
    version: Literal[1] = 1
    actions: dict[Sentence, Translation] = Field(default_factory=dict)
    validations: dict[Sentence, Translation] = Field(default_factory=dict)
    rejected: dict[Sentence, Rejection] = Field(default_factory=dict)
    """For the person who reviews the file. The verifier ignores it."""

    def as_bytes(self) -> bytes:
        return f"{self.model_dump_json(indent=1)}\n".encode()


def read_translations(data: bytes, name: str) -> Translations:
    """No data is no translations."""
    if len(data) > MAX_WORKFLOW_BYTES:
        raise TaskSetError(f"{name} has more than {MAX_WORKFLOW_BYTES:,} bytes, the limit.")
    try:
        return Translations.model_validate_json(data.removeprefix(b"\xef\xbb\xbf") or b"{}")
    except ValidationError as error:
        first = error.errors()[0]
        where, fault = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        raise TaskSetError(f"{name} is wrong{f' at {where!r}' if where else ''}: {fault}") from None
