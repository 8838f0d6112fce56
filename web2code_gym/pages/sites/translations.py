"""`translations.json`: a task's sentences, put into sentences that the verifier's rules read."""

from typing import Annotated, Literal

from pydantic import Field, ValidationError

from web2code_gym.pages.sites.workflows import Sentence, check_size, invalid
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
    check_size(data, name)
    try:
        return Translations.model_validate_json(data.removeprefix(b"\xef\xbb\xbf") or b"{}")
    except ValidationError as error:
        raise invalid(name, error) from None
