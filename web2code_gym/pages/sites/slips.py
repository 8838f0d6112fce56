"""Tells a misspelled name in a task from an extra, which the official data set may have and is ignored."""

import re
from collections.abc import Collection, Iterable

from rapidfuzz.distance import OSA

_SHORTEST_WITH_A_TYPO, _SHORTEST_WITH_TWO = 4, 9


def find_slip(given: Collection[str], known: Iterable[str]) -> tuple[str, str] | None:
    """An unknown name, and the known one that it nearly is. Beside that one, it would be an extra."""
    known = list(known)
    pairs = ((name, meant) for name in given if name not in known for meant in known if meant not in given)
    return next((pair for pair in pairs if _is_near(*pair)), None)


def _is_near(name: str, meant: str) -> bool:
    one, other = (re.sub(r"[\s_-]", "", each.casefold()) for each in (name, meant))
    # A suffix makes no name less likely to be another word.
    length = len(other.partition(".")[0])
    return OSA.distance(one, other) <= (length >= _SHORTEST_WITH_A_TYPO) + (length >= _SHORTEST_WITH_TWO)
