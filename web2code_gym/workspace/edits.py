"""Replacements of spans of a text."""

from collections.abc import Iterable
from typing import NamedTuple


class Edit(NamedTuple):
    """Put `text` in place of the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


def in_order(edits: Iterable[Edit]) -> list[Edit]:
    """Insertions at one offset keep the order they came in."""
    return sorted(edits, key=lambda edit: (edit.start, edit.end))


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Apply edits that don't overlap, given in any order, all in the coordinates of `text`."""
    parts: list[str] = []
    done = 0
    for start, end, replacement in in_order(edits):
        if not done <= start <= end <= len(text):
            raise ValueError(f"The edit of {start}..{end} overlaps another or lies outside the text.")
        parts += text[done:start], replacement
        done = end
    return "".join([*parts, text[done:]])
