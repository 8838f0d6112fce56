"""Finds the header of a CSV file as spreadsheets save it."""

import csv
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

_MOST_TITLE_LINES = 10


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def find_header(lines: Iterator[str], fits: Callable[[list[str]], bool]) -> Header | None:
    """Reads up to the first line whose names, in lower case, fit. A title may stand above it."""
    for number, line in enumerate(islice(lines, _MOST_TITLE_LINES + 1), 1):
        delimiter = max(",;\t", key=line.count)
        try:
            cells = next(csv.reader([line.strip("\r\n")], delimiter=delimiter, skipinitialspace=True), [])
        except csv.Error:
            continue
        if fits(names := [name.strip().lower() for name in cells]):
            return Header(number, delimiter, names)
    return None
