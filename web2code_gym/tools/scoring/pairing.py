"""Files or folders -> each reference with the prediction of its name."""

import os
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from web2code_gym.errors import ConfigError
from web2code_gym.limits import MAX_SOURCE_FILE_BYTES
from web2code_gym.pages.importing import screenshots
from web2code_gym.pages.importing.sources import PAGE_SUFFIXES, files_in
from web2code_gym.tools.scoring.worker import Document, Job, Prediction
from web2code_gym.workspace import Viewport

_MOST_NAMED = 5
_ORDER = "REFERENCES come first, and PREDICTIONS second."
_LIKE_REFERENCES = re.compile(r"(?<![a-z])(ref(erence)?s?|targets?|gold(en)?|gt|truth|originals?)(?![a-z])")
_LIKE_PREDICTIONS = re.compile(r"(?<![a-z])(pred(iction)?s?|generated|attempts?|outputs?)(?![a-z])")


class Pairing(NamedTuple):
    jobs: list[Job]
    notes: list[str]
    """On the files that take no part, and on arguments that look swapped."""


def pair(
    references: Path, predictions: Path, viewports: tuple[Viewport, ...], *, prefer_screenshots: bool = False
) -> Pairing:
    if not references.exists():
        raise ConfigError(f"There is no reference {references}.")
    if references.is_dir() and not predictions.exists():
        raise ConfigError(f"There is no folder of predictions {predictions}.")
    if not references.is_dir() and not predictions.is_dir():
        name = references.parent.name if references.stem.lower() == "index" else references.stem
        job = _job(name or "index", [references], predictions, viewports)
        return Pairing([job], _swap_notes(references, predictions))
    written = _by_name(_found(predictions, PAGE_SUFFIXES, references), predictions)
    if not written and predictions.is_dir() and files_in(predictions, screenshots.SUFFIXES):
        raise ConfigError(
            f"{predictions} holds pictures and no HTML. A prediction's words count only as text. {_ORDER}"
        )
    wanted, notes = _references(references, predictions, written, prefer_screenshots)
    if not wanted:
        raise ConfigError(
            f"{references} holds no {'' if prefer_screenshots else 'HTML files or '}screenshots."
        )
    outnumbered = references.is_dir() and written.keys() > wanted.keys()
    notes += _swap_notes(references, predictions, outnumbered=outnumbered)
    if not references.is_dir() and "index" in written:
        [key] = wanted
        written.setdefault(key, written.pop("index"))
    if not predictions.is_dir():
        wanted = {key: each for key, each in wanted.items() if key in written}
        if not wanted:
            raise ConfigError(f"{references} holds no reference of the same name as {predictions.name}.")
    if not wanted.keys() & written.keys():
        raise ConfigError(
            f"No HTML file in {predictions} is named like a reference, such as {wanted[min(wanted)].name}."
        )
    if references.is_dir() and (spare := [written[key].name for key in written if key not in wanted]):
        notes.append(f"No reference has the name of these predictions: {_listed(spare)}.")
    jobs = [
        _job(each.name, each.files, written[key].files[0] if key in written else None, viewports)
        for key, each in sorted(wanted.items())
    ]
    return Pairing(jobs, notes)


def _job(name: str, reference: list[Path], prediction: Path | None, viewports: tuple[Viewport, ...]) -> Job:
    """Paths are made absolute, since a worker has a working directory of its own."""
    written = (Prediction(name, Document(prediction.absolute()) if prediction else None),)
    if screenshots.is_screenshot(reference[0]):
        return Job(name, tuple(each.absolute() for each in reference), written, viewports)
    return Job(name, Document(reference[0].absolute()), written, viewports)


def _swap_notes(references: Path, predictions: Path, *, outnumbered: bool = False) -> list[str]:
    """Pages can't be told from each other, so these are only signs. A swap changes the scores."""
    one, other = (each.absolute().parts for each in (references, predictions))
    shared = len(Path(os.path.commonpath([Path(*one), Path(*other)])).parts)
    first, second = (" ".join(each[shared:]).lower() for each in (one, other))
    first_is, second_is = (
        bool(_LIKE_REFERENCES.search(each)) - bool(_LIKE_PREDICTIONS.search(each)) for each in (first, second)
    )
    if screenshots.is_screenshot(predictions) and not screenshots.is_screenshot(references):
        sign = "The prediction is a picture."
    elif first_is < second_is:
        sign = "Their names suggest it."
    elif outnumbered and first_is == second_is:
        sign = "There are more predictions than references."
    else:
        return []
    return [f"Are the arguments swapped? {sign} {_ORDER}"]


class _Named(NamedTuple):
    name: str
    files: list[Path]


def _references(
    root: Path, predictions: Path, written: dict[str, _Named], prefer_screenshots: bool
) -> tuple[dict[str, _Named], list[str]]:
    """A picture may be one that the pages show, unless a page or a prediction has its name."""
    pages = _by_name(_found(root, PAGE_SUFFIXES, predictions), root)
    pictures = _found(root, screenshots.SUFFIXES, predictions)
    # Screenshots of one page at several sizes go together, unless each has a prediction of its own.
    groups: dict[str, _Named] = {}
    for file in pictures:
        name = _name(file.with_suffix(""), root)
        name = name if _key(name) in written else _name(screenshots.page_of(file), root)
        groups.setdefault(_key(name), _Named(name, [])).files.append(file)
    if not root.is_dir():
        return pages or groups, []
    unclaimed = {key: each for key, each in groups.items() if key not in written and key not in pages}
    assets = unclaimed if pages else _shown_by(written, unclaimed)
    shots = {key: each for key, each in groups.items() if key not in assets}
    names = [file.name for each in assets.values() for file in each.files]
    notes = [
        f"These pictures are taken for the pages' own, and not for references: {_listed(names)}."
    ] * bool(names)
    if prefer_screenshots and (left := [each.name for key, each in pages.items() if key not in shots]):
        notes.append(f"These pages have no screenshot, and are left out: {_listed(left)}.")
    return shots if prefer_screenshots else shots | pages, notes


def _shown_by(written: dict[str, _Named], pictures: dict[str, _Named]) -> dict[str, _Named]:
    shown: dict[str, _Named] = {}
    for file in (each.files[0] for each in written.values() if pictures):
        if os.access(file, os.R_OK) and file.stat().st_size <= MAX_SOURCE_FILE_BYTES:
            html = file.read_bytes()
            shown |= {
                key: each
                for key, each in pictures.items()
                if any(
                    before + os.fsencode(each.files[0].name) in html
                    for before in (b'"', b"'", b"/", b"(", b"=")
                )
            }
    return shown


def _found(root: Path, suffixes: tuple[str, ...], other: Path) -> list[Path]:
    """One folder may lie in the other."""
    if not root.is_dir():
        return [root] * (screenshots.is_screenshot(root) == (suffixes == screenshots.SUFFIXES))
    inside = other.resolve() != root.resolve() and other.resolve().is_relative_to(root.resolve())
    return [
        file
        for file in files_in(root, suffixes)
        if not (inside and file.resolve().is_relative_to(other.resolve()))
    ]


def _by_name(files: list[Path], root: Path) -> dict[str, _Named]:
    found: dict[str, _Named] = {}
    for file in files:
        name = _name(file.parent if file.stem.lower() == "index" else file.with_suffix(""), root)
        if (other := found.setdefault(_key(name), _Named(name, [file])).files[0]) != file:
            raise ConfigError(f"{other} and {file} are both the page {name!r}. Keep one.")
    return found


def _name(page: Path, root: Path) -> str:
    name = page.relative_to(root).as_posix() if root.is_dir() else page.name
    return "index" if name in ("", ".") else os.fsencode(name).decode(errors="replace")


def _key(name: str) -> str:
    """macOS and Windows keep neither a name's case nor the form of its accents."""
    return unicodedata.normalize("NFC", name).casefold()


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more} more" * (more > 0)
