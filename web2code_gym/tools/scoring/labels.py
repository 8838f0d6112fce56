"""A table of choices between two predictions -> the pages to score, and the votes on each pair."""

import io
import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, NonNegativeInt

from web2code_gym.errors import ConfigError
from web2code_gym.extras import require
from web2code_gym.limits import MAX_LABELS_BYTES
from web2code_gym.pages.importing.screenshots import is_screenshot
from web2code_gym.tools.report.tables import csv_rows, table_text
from web2code_gym.tools.scoring.worker import Document, Job, Prediction
from web2code_gym.validation import validated
from web2code_gym.workspace import DEFAULT_VIEWPORT, Viewport

Choice = Literal["a", "b", "tie"]
Row = Mapping[str, Any]
_OWN = "reference", "a", "b", "choice"
_DESIGN2CODE = "html1", "html2", "win1", "win2", "tie"
_LAYOUTS = (
    f"it must name the columns {', '.join(_OWN)} once each, or else those of Design2Code's pairwise"
    f" evaluation: ref_image or ref_html, {', '.join(_DESIGN2CODE)}."
)
_Path = Annotated[str, Field(min_length=1)]


class _OwnRow(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    reference: _Path
    a: _Path
    b: _Path
    choice: Annotated[Choice, BeforeValidator(lambda text: str(text).strip().lower())]


class _Design2CodeRow(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str | None = None
    ref_image: Any = None
    """As `datasets` stores a picture: its `bytes` and its `path`."""
    ref_html: str | None = None
    model1: str | None = None
    model2: str | None = None
    html1: str | None
    html2: str | None
    win1: NonNegativeInt
    win2: NonNegativeInt
    tie: NonNegativeInt


@dataclass
class Pair:
    job: int
    a: int
    b: int
    """Positions among the job's predictions."""
    votes: Counter[Choice] = field(default_factory=Counter)


class Labels:
    """Each reference and each prediction is listed once, however many rows name it."""

    def __init__(
        self, file: Path, references: Path, predictions: Path, viewports: tuple[Viewport, ...]
    ) -> None:
        """Paths in the table start from the folders `references` and `predictions`."""
        self._references, self._predictions = references, predictions
        self._viewports = viewports
        self._jobs: dict[object, tuple[int, Job, dict[Document, Prediction]]] = {}
        self._pairs: dict[tuple[int, int, int], Pair] = {}
        for place, row in _rows(file):
            try:
                (self._add_own if set(_OWN) <= row.keys() else self._add_design2code)(row)
            except ConfigError as error:
                raise ConfigError(f"{file}, {place}: {error}") from None
        if not self._pairs:
            raise ConfigError(f"{file} holds no choices.")

    @property
    def jobs(self) -> list[Job]:
        return [job._replace(predictions=tuple(known.values())) for _, job, known in self._jobs.values()]

    @property
    def pairs(self) -> list[Pair]:
        return list(self._pairs.values())

    def _add_own(self, cells: Row) -> None:
        """A row without a choice is one that is not labelled yet."""
        if not str(cells["choice"] or "").strip():
            return
        row = validated(_OwnRow, cells)
        file = _existing(self._references, row.reference)
        reference = (file,) if is_screenshot(file) else Document(file)
        a, b = (Prediction(name, Document(_existing(self._predictions, name))) for name in (row.a, row.b))
        if a.document == b.document:
            raise ConfigError("a and b are the same file.")
        self._add(Job(row.reference, reference, (a, b), self._viewports), Counter([row.choice]))

    def _add_design2code(self, cells: Row) -> None:
        row = validated(_Design2CodeRow, cells)
        picture = row.ref_image if isinstance(row.ref_image, Mapping) else {"path": row.ref_image}
        data, path = picture.get("bytes"), picture.get("path")
        reference: Document | tuple[Path | bytes, ...]
        if isinstance(data, bytes):
            reference = (data,)
        elif isinstance(path, str) and is_screenshot(path) and not row.ref_html:
            reference = (_existing(self._references, path),)
        elif row.ref_html:
            reference = Document((self._references / "index.html").absolute(), row.ref_html)
        else:
            raise ConfigError("it has neither a picture in ref_image nor a page in ref_html.")
        beside = (self._predictions / "index.html").absolute()
        a, b = (
            Prediction(model or column, Document(beside, html or ""))
            for model, column, html in ((row.model1, "html1", row.html1), (row.model2, "html2", row.html2))
        )
        # Its screenshots were taken in this window, and some are wider.
        job = Job(row.id or str(len(self._jobs)), reference, (a, b), self._viewports or (DEFAULT_VIEWPORT,))
        self._add(job, Counter({"a": row.win1, "b": row.win2, "tie": row.tie}))

    def _add(self, job: Job, votes: Counter[Choice]) -> None:
        number, _, known = self._jobs.setdefault(job.reference, (len(self._jobs), job, {}))
        for each in job.predictions:
            assert each.document
            known.setdefault(each.document, each)
        a, b = ([*known].index(each.document) for each in job.predictions if each.document)
        if (number, b, a) in self._pairs:
            a, b, votes = b, a, Counter({"a": votes["b"], "b": votes["a"], "tie": votes["tie"]})
        self._pairs.setdefault((number, a, b), Pair(number, a, b)).votes.update(votes)


def _existing(folder: Path, path: str) -> Path:
    """A mistyped path must not pass for a prediction that scores 0."""
    path = os.path.expanduser(path.replace("\\", "/"))  # noqa: PTH111 (it never raises)
    # macOS may store an accent as a character of its own, in the table or in the file's name.
    for spelling in path, unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path):
        if os.path.isfile(file := folder / spelling):  # noqa: PTH113 (it never raises)
            return Path(os.path.normpath(file.absolute()))
    raise ConfigError(f"there is no file {str(folder / path)[:300]}.")


def _rows(file: Path) -> Iterator[tuple[str, Row]]:
    """Each with its place in the file."""
    if file.stat().st_size > MAX_LABELS_BYTES:
        raise ConfigError(f"{file} has more than {MAX_LABELS_BYTES:,} bytes, the limit for labels.")
    if file.suffix.lower() == ".parquet":
        return _parquet_rows(file)
    text = table_text(file)
    if re.match(r"\s*\[\s*\{", text):
        return _array_rows(file, text)
    return (
        _json_rows(file, text)
        if text.lstrip().startswith("{")
        else csv_rows(file, text, _is_layout, _LAYOUTS)
    )


def _parquet_rows(file: Path) -> Iterator[tuple[str, Row]]:
    require("pyarrow", "parquet")
    from pyarrow import ArrowException
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(file) as table:
            _check_columns(file, names := table.schema_arrow.names)
            # The predictions' own screenshots are most of the file.
            batches = table.iter_batches(
                16, columns=[each for each in names if each not in ("image1", "image2")]
            )
            for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
                yield f"row {number}", row
    except ArrowException as error:
        raise ConfigError(f"{file} can't be read as parquet: {error}") from None


def _json_rows(file: Path, text: str) -> Iterator[tuple[str, Row]]:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.strip():
            try:
                row = dict(json.loads(line))
            except (ValueError, TypeError, RecursionError):
                raise ConfigError(f"{file}, line {number}: it is not one JSON object.") from None
            _check_columns(f"{file}, line {number}", list(row))
            yield f"line {number}", row


def _array_rows(file: Path, text: str) -> Iterator[tuple[str, Row]]:
    try:
        rows = [dict(each) for each in json.loads(text)]
    except (ValueError, TypeError, RecursionError) as error:
        raise ConfigError(f"{file} is not a JSON array of objects: {error}") from None
    for number, row in enumerate(rows, 1):
        _check_columns(f"{file}, row {number}", list(row))
        yield f"row {number}", row


def _is_layout(names: list[str]) -> bool:
    return any(all(names.count(name) == 1 for name in layout) for layout in (_OWN, _DESIGN2CODE))


def _check_columns(where: object, names: list[str]) -> None:
    if not _is_layout(names):
        raise ConfigError(f"{where}: {_LAYOUTS}")
