"""What a sentence says of one thing on a page."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeVar

T = TypeVar("T")


class Term(NamedTuple):
    text: str
    form: Literal["quoted", "proper", "plain"] = "plain"
    """Quoted text is on the page as it stands. Capitals mark a name, and other words describe."""


@dataclass(frozen=True)
class Thing:
    kind: str
    """A key of the lexicon, `name` for text alone, or `topic` for what a page is about."""
    terms: tuple[Term, ...] = ()
    noun: str = ""
    many: bool = False
    count: int = 0
    at_least: bool = False
    ordinal: int = 0
    each: bool = False
    """All of its kind have its parts."""
    only: bool = False
    parts: tuple["Thing", ...] = ()
    places: tuple[tuple[str, "Thing"], ...] = ()
    states: frozenset[str] = frozenset()
    """Also its colours, and where on the page it lies."""
    absent: bool = False
    others: tuple["Thing", ...] = ()
    """Any of these will do instead."""
    fresh_start: bool = False
    """It opens with an article, so it may belong to the sentence rather than to the thing before it."""

    @property
    def names(self) -> tuple[Term, ...]:
        return tuple(each for each in self.terms if each.form != "plain")

    @property
    def words(self) -> list[str]:
        return [word for each in self.terms if each.form == "plain" for word in each.text.split()]

    def at_its_place(self, found: list[T]) -> list[T]:
        """All of them, if it has no ordinal."""
        at = self.ordinal - (self.ordinal > 0)
        return found[at : at + 1 or None] if self.ordinal else found

    def within(self, relation: str, place: "Thing") -> "Thing":
        return self if place.is_any_page else replace(self, places=(*self.places, (relation, place)))

    def being(self, *states: str) -> "Thing":
        return replace(self, states=self.states | set(states))

    @property
    def is_any_page(self) -> bool:
        words = {word for each in self.terms for word in each.text.split()}
        return self.kind == "page" and not self.parts and words <= {"current", "same", "web", "new", "whole"}

    def everything(self) -> list["Thing"]:
        inner = *self.parts, *self.others, *(place for _, place in self.places)
        return [self, *(each for thing in inner for each in thing.everything())]


Claim = Thing
"""That the page shows this thing or, if it is `absent`, that it does not."""
