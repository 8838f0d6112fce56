"""Small readings of tinycss2 tokens."""

from collections.abc import Sequence
from typing import Any

import tinycss2

Token = Any
GROUP_RULES = ("media", "supports", "layer", "container")
_ONE_COLON_PSEUDO_ELEMENTS = ("before", "after", "first-line", "first-letter")


def spell(tokens: Sequence[Token]) -> str:
    """The tokens as written, on one line and without comments."""
    return str(tinycss2.serialize(_tidy(tokens))).strip(" ")


def _tidy(tokens: Sequence[Token]) -> list[Token]:
    kept: list[Token] = []
    for token in tokens:
        if token.type == "comment" or (token.type == "whitespace" and kept and kept[-1].type == "whitespace"):
            continue
        if token.type == "whitespace":
            token.value = " "
        elif token.type == "function":
            token.arguments = _tidy(token.arguments)
        elif token.type.endswith("block"):
            token.content = _tidy(token.content)
        kept.append(token)
    return kept


def split_commas(tokens: Sequence[Token]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token == ",":
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def subject_selector(selector: Sequence[Token]) -> str:
    """Selects the elements that one selector styles: `li::before` gives `li`."""
    for index, token in enumerate(selector[:-1]):
        following = selector[index + 1]
        if token == ":" and (
            following == ":" or getattr(following, "lower_value", "") in _ONE_COLON_PSEUDO_ELEMENTS
        ):
            bare = (
                index == 0
                or selector[index - 1].type == "whitespace"
                or selector[index - 1] in (">", "+", "~")
            )
            return spell(selector[:index]) + (" *" if bare else "")
    return spell(selector)
