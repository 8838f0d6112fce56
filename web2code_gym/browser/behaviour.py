"""How a loaded page behaves at several widths: what shows where, what it is, and whether it can be used."""

import hashlib
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from web2code_gym.browser.tab import Tab, script
from web2code_gym.errors import PageError
from web2code_gym.limits import MAX_TEXT_CHARS
from web2code_gym.workspace import content_hash

_READ = script("behaviour.js")
_WIDTHS = 375, 768, 1920
_MOST_CLICKS = 32
"""At each width, on controls and again on plain texts."""
HIDDEN, BLOCKED, COVERED, OUT_OF_VIEW, UNTRIED, CLICKED = range(6)
"""A blocked part can't be scrolled to, or ignores the pointer. A click on a covered one lands elsewhere.
One that is out of view shows when a box around it is scrolled."""


class Control(NamedTuple):
    id: int
    role: Literal["link", "button", "field"]
    name: str
    address: str
    """Where a link leads, or what a field or button sends and where to."""
    works: bool
    """It is enabled, and the keyboard gets to it."""
    evident: bool
    """A picture tells that it is one, by its style or its place in a menu."""


class Part(NamedTuple):
    """A text node, picture, field or painted box that shows at some width."""

    kind: Literal["text", "picture", "field", "box"]
    content: str
    """Its words, or a picture's file name."""
    description: str
    control: Control | None
    """The one that it is, or lies in."""
    heading: int
    """Names the heading that it lies in; -1 outside of any."""
    exposed: bool
    """A screen reader is told of it."""
    flow: int
    """The same for parts that are laid out together; -1 in the page's own flow."""


@dataclass(frozen=True, eq=False)
class Behaviour:
    """Arrays have a row for each width and a column for each part."""

    widths: tuple[int, ...]
    """The page's own comes first."""
    parts: list[Part]
    """In document order."""
    states: NDArray[np.int64]
    rects: NDArray[np.int64]
    """Left, top, right and bottom on the whole page."""
    looks: NDArray[np.int64]
    """Equal for the same colours, corners and typeface."""
    overhangs: NDArray[np.int64]
    """How far sideways one has to scroll to see all of the part."""
    page_overhangs: NDArray[np.int64]
    stretched_tops: NDArray[np.int64]
    """Where each text begins, at the page's own width, when all lines are made taller."""
    unseen: frozenset[str] = frozenset()
    """The texts, link addresses and viewport tag that the page holds and does not show at its own width."""
    cut_off: frozenset[str] = frozenset()
    """The content of the parts that a box clips away at its own width."""

    @cached_property
    def digest(self) -> str:
        """Equal if all of it is, in any process."""
        values = (getattr(self, each.name) for each in fields(self))
        ordered = (sorted(each) if isinstance(each, frozenset) else each for each in values)
        return content_hash(
            each.tobytes() if isinstance(each, np.ndarray) else repr(each).encode() for each in ordered
        )

    def emptied(self) -> "Behaviour":
        """That of a blank page in the same windows."""
        none = self.states[:, :0]
        return Behaviour(
            self.widths, [], none, self.rects[:, :0], none, none, 0 * self.page_overhangs, none[0]
        )


def read_behaviour(tab: Tab) -> Behaviour:
    """Resizes the window in place and draws nothing. The tab gets its size back."""
    own, readings = tab.viewport, []
    others = [width for width in _WIDTHS if width != own.width]
    widths = own.width, others[0], others[-1]
    try:
        for width in widths:
            if width != own.width:
                tab.resize(own._replace(width=width))
            results = tab.evaluate_loaded(_READ, width == own.width, MAX_TEXT_CHARS, _MOST_CLICKS)
            readings.append([orjson.loads(each) for each in results])
    except PageError:
        tab.resize(own)
        raise
    tab.resize(own)

    # Each part and control is described once, by the first reading that meets it.
    every = [each for results in readings for each in results]
    controls = {row[0]: Control(*row) for each in every for row in each["controls"]}
    described = {row[0]: row[1:] for each in every for row in each["parts"]}
    column = {node: at for at, node in enumerate(sorted(described))}
    parts = [
        Part(kind, " ".join(content.split()), description, controls.get(control), *rest)
        for kind, content, description, control, *rest in map(described.__getitem__, column)
    ]
    table, tops = np.zeros((len(widths), len(parts), 7), np.int64), np.zeros(len(parts), np.int64)
    for own_table, results in zip(table, readings, strict=True):
        if rows := results[-1]["rows"]:
            own_table[[column[row[0]] for row in rows]] = [(*row[1:7], _number_for(row[7])) for row in rows]
    for node, top in readings[0][-1]["tops"]:
        if node in column:
            tops[column[node]] = top
    pages = np.array([results[-1]["overhang"] for results in readings], np.int64)
    states, rects, overhangs, looks = table[..., 0], table[..., 1:5], table[..., 5], table[..., 6]
    unseen, cut_off = (frozenset(readings[0][-1][key]) for key in ("unseen", "cutOff"))
    return Behaviour(widths, parts, states, rects, looks, overhangs, pages, tops, unseen, cut_off)


def _number_for(look: str) -> int:
    return int.from_bytes(hashlib.blake2b(look.encode(), digest_size=7).digest())
