"""A CSV file of ratings that come from outside: `episode`, `turn` and `label`."""

import csv
from pathlib import Path

from pydantic import BaseModel, Field, NonNegativeInt

from web2code_gym.errors import ConfigError
from web2code_gym.tools.report.comparing import Rating, Turn
from web2code_gym.tools.report.tables import find_header
from web2code_gym.validation import validated


class _Row(BaseModel):
    episode: NonNegativeInt
    turn: NonNegativeInt
    label: float = Field(ge=0, le=1)


def read_labels(file: Path, rated: dict[Turn, Rating]) -> dict[Turn, Rating]:
    """A row whose label is empty is one that is not labelled yet."""
    try:
        lines = iter(file.read_text(encoding="utf-8-sig").splitlines())
    except UnicodeError:
        raise ConfigError(f"{file} is not in UTF-8. Save it as 'CSV UTF-8'.") from None
    if not (header := find_header(lines, lambda names: all(names.count(n) == 1 for n in _Row.model_fields))):
        raise ConfigError(f"{file}, line 1: it must name the columns episode, turn and label, once each.")
    above, delimiter, names = header
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    labels: dict[Turn, Rating] = {}
    try:
        for row in rows:
            if any(cell.strip() for cell in row[len(names) :]):
                raise ConfigError("it has more cells than there are columns. Write 0.5, not 0,5.")
            cells = {name: cell.strip().replace(",", ".") for name, cell in zip(names, row, strict=False)}
            if cells.get("label"):
                _add(validated(_Row, cells), labels, rated)
    except (ConfigError, csv.Error) as error:
        raise ConfigError(f"{file}, line {above + rows.line_num}: {error}") from None
    if not labels:
        raise ConfigError(f"{file} holds no labels.")
    return labels


def _add(row: _Row, labels: dict[Turn, Rating], rated: dict[Turn, Rating]) -> None:
    turn = row.episode, row.turn
    if turn not in rated:
        raise ConfigError(f"the first run has no turn {row.turn} of episode {row.episode}.")
    if labels.setdefault(turn, rated[turn]._replace(value=row.label)).value != row.label:
        raise ConfigError(f"turn {row.turn} of episode {row.episode} already has another label.")
