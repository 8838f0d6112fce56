"""A task's prototypes as references for the visual judge, each read once."""

import warnings
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import numpy as np
from cachetools import LRUCache
from PIL import Image

from web2code_gym.browser import Pixels, Snapshot
from web2code_gym.errors import ConfigError
from web2code_gym.pages.sites.task import SiteTask
from web2code_gym.rewards.visual.pictures import at_width
from web2code_gym.verifier.grounding.prototypes import PictureLine, Prototypes
from web2code_gym.workspace import content_hash

if TYPE_CHECKING:
    from web2code_gym.rewards.visual.judge import Reference

Shots = Mapping[str, Snapshot | None]

_WITHOUT_OCR = (
    "A prototype's words can't be read, so it is judged by its pixels alone, and a pasted prototype is paid"
    " in full. Don't train or compare scores like this."
)
_WITHOUT_WORDS = "A prototype's words can't be read, so the task's loose validations are undecided."
_HALVED_AT = 1 / 3
_BYTES_KEPT, _TASKS_KEPT = 100_000_000, 64
# JPEG moves the mean of a small square by less than this, and another word moves it by more.
_SQUARE, _JPEG_NOISE = 4, 24


class References:
    def __init__(self) -> None:
        self._kept: LRUCache[str, Reference] = LRUCache(_BYTES_KEPT, _size)
        self._worded: LRUCache[str, Prototypes] = LRUCache(_TASKS_KEPT)

    def of(self, task: SiteTask, solved: Callable[[], Shots]) -> dict[str, "Reference"]:
        """A prototype that shows the task's solution takes its words from there. Any other needs OCR."""
        found = {}
        for workflow in task.workflows:
            for name in workflow.prototype:
                width = workflow.resolution.width
                key = content_hash([task.prototypes[name], b"%d" % width, *task.solution.values()])
                found[name] = self._kept[key] = self._kept.get(key) or _read(
                    task.prototype(name), width, solved().get(name) if task.solution else None
                )
        return found

    def words(self, task: SiteTask, solved: Callable[[], Shots]) -> Prototypes | None:
        """Their lines of text, from the same sources. None, with a warning, if OCR is needed and missing."""
        shots = {
            name: (each.resolution.width, shot)
            for each in task.workflows
            for name, shot in each.prototype.items()
        }
        named = (part for name, picture in task.prototypes.items() for part in (name.encode(), picture))
        key = content_hash([repr(shots).encode(), *named, *task.solution.values()])
        if key not in self._worded:
            solution = solved() if task.solution and shots else {}
            try:
                lines = {
                    name: _lines(task.prototype(name), width, solution.get(name))
                    for name, (width, _) in shots.items()
                }
            except ConfigError as error:
                warnings.warn(f"{_WITHOUT_WORDS} {error}", stacklevel=1)
                return None
            self._worded[key] = Prototypes(
                lines, {name for name, (_, shot) in shots.items() if not shot.fullpage}
            )
        return self._worded[key]


def beyond_the_menu(score: float) -> float:
    """A site's pages share their labels, and a heap of those scores up to 0.3. This keeps the order and 1."""
    return round(score**5 * (1 + _HALVED_AT**4) / (score**4 + _HALVED_AT**4), 6)


def _size(reference: "Reference") -> int:
    """It takes under a byte for each pixel."""
    return int(reference.width * reference.height)


def _read(prototype: Pixels, width: int, solution: Snapshot | None) -> "Reference":
    # Imported here so that the other environments are spared SciPy's memory.
    from web2code_gym.rewards.visual.judge import Reference

    if solution and _shows(prototype, solution.pixels):
        return Reference.of_render(solution)
    try:
        return Reference.of_picture(prototype, width)
    except ConfigError as error:
        # The first release ran such tasks without the extra, and programs may rely on that.
        warnings.warn(f"{_WITHOUT_OCR} {error}", stacklevel=1)
        return Reference(at_width(prototype, width), None)


def _lines(prototype: Pixels, width: int, solution: Snapshot | None) -> list[PictureLine]:
    from web2code_gym.rewards.visual.ocr import read_lines

    if solution and _shows(prototype, solution.pixels):
        found = [
            (each.lines[0], each.text) for each in solution.paint().texts if each.lines[0][1] < len(prototype)
        ]
    else:
        found = read_lines(np.ascontiguousarray(at_width(prototype, width)))
    return [PictureLine(text.strip(), top, bottom - top) for (_, top, _, bottom), text in found]


def _shows(prototype: Pixels, shot: Pixels) -> bool:
    if prototype.shape != shot.shape:
        return False
    one, other = (
        np.asarray(Image.fromarray(each).convert("L").reduce(_SQUARE), int) for each in (prototype, shot)
    )
    return bool(np.abs(one - other).max() <= _JPEG_NOISE)
