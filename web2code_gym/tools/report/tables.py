"""Reads tables as spreadsheets save them."""

import csv
import io
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from web2code_gym.errors import ConfigError

_MOST_TITLE_LINES = 10


def table_text(file: Path) -> str:
    try:
        return file.read_bytes().decode("utf-8-sig")
    except UnicodeError:
        raise ConfigError(f"{file} is not in UTF-8. Save it as 'CSV UTF-8'.") from None


def csv_rows(
    file: Path, text: str, fits: Callable[[list[str]], bool], layout: str, advice: str = ""
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row that is not blank, with its place. A title may stand above the header.

    The header is the first line whose names, in lower case, fit. The error has `layout` if there is none,
    and `advice` if a row is too long.
    """
    # A cell may hold a whole page.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = io.StringIO(text, newline="")
    if not (header := _header(lines, fits)):
        raise ConfigError(f"{file}, line 1: {layout}")
    above, delimiter, names = header
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in rows:
            if any(cell.strip() for cell in row[len(names) :]):
                raise csv.Error(f"it has more cells than there are columns. {advice}".rstrip())
            if any(cell.strip() for cell in row):
                cells = dict.fromkeys(names, "") | dict(zip(names, row, strict=False))
                yield f"line {above + rows.line_num}", cells
    except csv.Error as error:
        raise ConfigError(f"{file}, line {above + rows.line_num}: {error}") from None


def _header(lines: Iterator[str], fits: Callable[[list[str]], bool]) -> tuple[int, str, list[str]] | None:
    for number, line in enumerate(islice(lines, _MOST_TITLE_LINES + 1), 1):
        delimiter = max(",;\t", key=line.count)
        try:
            cells = next(csv.reader([line.strip("\r\n")], delimiter=delimiter, skipinitialspace=True), [])
        except csv.Error:
            continue
        if fits(names := [name.strip().lower() for name in cells]):
            return number, delimiter, names
    return None
