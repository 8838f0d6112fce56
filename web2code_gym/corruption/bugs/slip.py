"""A change to a source file that a person might make by mistake. Only a render tells whether it is a bug."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from random import Random
from typing import Literal, NamedTuple

from web2code_gym.projects.outline import Outline, Piece, Span
from web2code_gym.workspace import Edit

Family = Literal["look", "content", "far", "layout", "width", "behaviour"]
OPERATORS: dict[Family, tuple[str, ...]] = {
    "look": ("respace", "resize", "restyle_text", "recolour", "realign", "reshape"),
    "content": ("reword", "remove", "reorder", "duplicate", "swap_picture"),
    "far": ("shared_component", "prop", "token", "variable", "specificity", "inheritance"),
    "layout": ("overflow", "clipping", "stacking", "wrapping", "direction"),
    "width": ("breakpoint",),
    "behaviour": ("logic", "handler", "hover", "focus", "when_open"),
}
FAMILY_OF = {name: family for family, names in OPERATORS.items() for name in names}
_CLASS = re.compile(r"(?:\S+:)?!?-?[a-z][\w.%/-]*(?:\[\S*\])?!?")


class Slip(NamedTuple):
    operator: str
    path: str
    edit: Edit
    anchor: str | None
    selector: str = ""
    variable: str = ""
    """The custom property that it changes."""
    near: bool = False
    """The wrong value is the next one to the right value."""


@dataclass(frozen=True)
class SourceFile:
    path: str
    text: str
    outline: Outline

    def of(self, part: Piece | Span) -> str:
        return self.text[slice(*(part if isinstance(part, tuple) else (part.start, part.end)))]

    def slip(self, operator: str, piece: Piece, span: Span | None, text: str) -> Slip:
        """Without a `span`, it replaces the whole piece."""
        start, end = span or (piece.start, piece.end)
        return Slip(operator, self.path, Edit(start, end, text), piece.anchor, piece.selector)

    def without(self, operator: str, piece: Piece, span: Span | None = None) -> Slip:
        """The space before it goes too, so that no gap shows where it was."""
        start, end = span or (piece.start, piece.end)
        if start and self.text[start - 1].isspace():
            return self.slip(operator, piece, (len(self.text[:start].rstrip()), end), "")
        return self.slip(operator, piece, (start, end + self.text.startswith(" ", end)), "")

    def classes(self) -> Iterable[tuple[Piece, re.Match[str]]]:
        """Of class attributes, and of other strings that read like a list of utility classes."""
        for each in self.outline.strings:
            words = [*re.compile(r"\S+").finditer(self.text, each.start, each.end)]
            like_classes = all(_CLASS.fullmatch(word[0]) for word in words) and "-" in self.of(each)
            if "class" in each.attribute.lower() if each.attribute else like_classes:
                yield from ((each, word) for word in words if _CLASS.fullmatch(word[0]))


class Vocabulary:
    """What the project itself writes. Wrong values are taken from here, so that they look like right ones."""

    def __init__(self, files: Iterable[SourceFile]) -> None:
        self.classes: set[str] = set()
        self.attributes: Mapping[tuple[str, str], set[str]] = defaultdict(set)
        self.values: Mapping[str, set[str]] = defaultdict(set)
        self._uses: Counter[str] = Counter()
        for file in files:
            self.classes.update(word[0].rpartition(":")[2] for _, word in file.classes())
            for element in file.outline.elements:
                self._uses[_plain(element.tag)] += element.component
                for each in element.attributes:
                    if each.value and not each.code:
                        self.attributes[element.tag, each.name].add(file.of(each.value))
            for declaration in file.outline.declarations:
                self.values[declaration.name].add(file.of(declaration.value))

    def is_shared(self, path: str) -> bool:
        return self._uses[_plain(PurePosixPath(path).stem)] > 1


def another(rng: Random, value: str, among: Iterable[str]) -> str | None:
    others = sorted(set(among) - {value})
    return rng.choice(others) if others else None


def _plain(name: str) -> str:
    return name.replace("-", "").lower()
