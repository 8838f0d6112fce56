"""How sure the rules are of a claim, and what they know besides the page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum

from web2code_gym.verifier.grounding.prototypes import Prototype, Prototypes


class Truth(IntEnum):
    """All of several claims hold as surely as the least does. Only `NO` is false in a condition."""

    NO = 0
    UNKNOWN = 1
    LIKELY = 2
    """The thing is there, but nothing on the page confirms the words that describe it."""
    YES = 3

    @classmethod
    def of(cls, found: bool | None) -> "Truth":
        return cls.UNKNOWN if found is None else cls.YES if found else cls.NO

    @property
    def opposite(self) -> "Truth":
        return {Truth.NO: Truth.YES, Truth.YES: Truth.NO}.get(self, Truth.UNKNOWN)


def all_of(truths: Iterable[Truth]) -> Truth:
    least = Truth.YES
    for truth in truths:
        if not (least := min(least, truth)):
            break
    return least


def any_of(truths: Iterable[Truth]) -> Truth:
    best = Truth.NO
    for truth in truths:
        if (best := max(best, truth)) == Truth.YES:
            break
    return best


@dataclass(frozen=True)
class Context:
    prototypes: Prototypes
    expected: Prototype | None = None
    """The one that the page should match by now."""
    home: Prototype | None = None
    label: str = ""
    """What the case calls the control that it clicks last."""
    clicked: str = ""
    """The words on and around what was clicked last."""
    alerts: Sequence[str] = ()
