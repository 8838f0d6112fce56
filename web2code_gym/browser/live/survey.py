"""All that a page lays out. The page proposes it, and screenshots confirm what a person would see."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from web2code_gym.browser.live.window import Viewport, Window
from web2code_gym.browser.png import Pixels
from web2code_gym.browser.snapshot import Box

# Legible text changes pixels by this much, and at least this many for each pixel of its length.
_CONTRAST, _INK = 32, 0.6
_FAINTEST_SHAPE = 6
_MOST_SCREENS = 16
_SECONDS_TO_FADE_IN = 0.15


@dataclass(slots=True)
class Node:
    """An element, or a piece of text. It holds the nodes from its own index up to `end`."""

    index: int
    box: Box
    parent: int
    end: int = 0
    leaf: bool = False
    """It paints something of its own: text, a picture, a field or a plain shape."""
    late: bool = False
    """It may fade in when it is scrolled to."""
    in_view: bool = False
    tag: str = ""
    role: str = ""
    aria: str = ""
    hints: str = ""
    """What its attributes say. Nobody sees that, so it only tells apart things that do show."""
    position: str = ""
    picture: str = ""
    fill: str = ""
    borders: Sequence[str] = ()
    marks: str = ""
    """Shadows, underlines and bars."""
    opacity: float = 1
    states: Sequence[str] = ()
    labels: Sequence[str] = ()
    value: str = ""
    options: Sequence[str] = ()
    text: str = ""
    block: int = 0
    """The element in whose lines the text runs."""
    size: float = 0
    weight: int = 400
    colour: str = ""
    mono: bool = False


@dataclass(frozen=True)
class Survey:
    nodes: list[Node]
    title: str
    url: str
    viewport: Viewport


def survey(window: Window) -> Survey:
    found = orjson.loads(window.ask("survey") or '{"nodes": [], "title": ""}')
    nodes = [Node(at, **each | {"box": Box(*each["box"])}) for at, each in enumerate(found["nodes"])]
    for node in reversed(nodes):
        node.end = max(node.end, node.index + 1)
        if node.parent >= 0:
            nodes[node.parent].end = max(nodes[node.parent].end, node.end)
    return Survey(nodes or [Node(0, Box(0, 0, 0, 0), -1, 1)], found["title"], window.url, window.viewport)


def screens(window: Window, leaves: Sequence[Node]) -> Iterator[set[int]]:
    """For one screen after another, the leaves of the last survey that show. The first are sought first.

    Call `restore` in the window afterwards, to scroll back.
    """
    pending = {each.index: each for each in leaves}
    for screen in range(_MOST_SCREENS):
        if screen and not window.ask("turnTo", list(pending)):
            return
        if screen and any(each.late for each in pending.values()):
            window.wait(_SECONDS_TO_FADE_IN)
            window.rest()
        if not (found := window.ask("screenful", list(pending))):
            continue
        shown = window.capture()
        window.ask("veilScreen")
        veiled = window.capture()
        window.ask("unveilScreen")
        showing = {each["index"] for each in found if _shows(pending[each["index"]], each, shown, veiled)}
        pending = {index: each for index, each in pending.items() if index not in showing}
        yield showing


def is_legible(shown: Pixels, ground: Pixels | NDArray[np.float64], length: float) -> bool:
    ink = np.count_nonzero(np.abs(shown.astype(np.int16) - ground).max(axis=2) > _CONTRAST)
    return bool(ink >= _INK * length)


def _shows(node: Node, seen: dict[str, Any], shown: Pixels, veiled: Pixels) -> bool:
    left, top, right, bottom = max(seen["rects"], key=lambda each: (each[2] - each[0]) * (each[3] - each[1]))
    if not node.text:
        around = shown[max(0, top - 2) : bottom + 2, max(0, left - 2) : right + 2]
        return any(np.ptp(around[..., channel]) >= _FAINTEST_SHAPE for channel in range(3) if around.size)
    area = np.s_[top:bottom, left:right]
    if not shown[area].size:
        return False
    ground = veiled[area] if seen["veils"] else np.median(shown[area], axis=(0, 1))
    return is_legible(shown[area], ground, right - left)
