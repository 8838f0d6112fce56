"""A CSV file of ratings that come from outside: `episode`, `turn` and `label`."""

from pathlib import Path

from pydantic import BaseModel, Field, NonNegativeInt

from web2code_gym.errors import ConfigError
from web2code_gym.tools.report.comparing import Rating, Turn
from web2code_gym.tools.report.tables import csv_rows, table_text
from web2code_gym.validation import validated

_LAYOUT = "it must name the columns episode, turn and label, once each."


class _Row(BaseModel):
    episode: NonNegativeInt
    turn: NonNegativeInt
    label: float = Field(ge=0, le=1)


def read_labels(file: Path, rated: dict[Turn, Rating]) -> dict[Turn, Rating]:
    """A row whose label is empty is one that is not labelled yet."""
    labels: dict[Turn, Rating] = {}
    for place, row in csv_rows(file, table_text(file), _is_layout, _LAYOUT, "Write 0.5, not 0,5."):
        cells = {name: cell.strip().replace(",", ".") for name, cell in row.items()}
        try:
            if cells["label"]:
                _add(validated(_Row, cells), labels, rated)
        except ConfigError as error:
            raise ConfigError(f"{file}, {place}: {error}") from None
    if not labels:
        raise ConfigError(f"{file} holds no labels.")
    return labels


def _is_layout(names: list[str]) -> bool:
    return all(names.count(each) == 1 for each in _Row.model_fields)


def _add(row: _Row, labels: dict[Turn, Rating], rated: dict[Turn, Rating]) -> None:
    turn = row.episode, row.turn
    if turn not in rated:
        raise ConfigError(f"the first run has no turn {row.turn} of episode {row.episode}.")
    if labels.setdefault(turn, rated[turn]._replace(value=row.label)).value != row.label:
        raise ConfigError(f"turn {row.turn} of episode {row.episode} already has another label.")
