"""What one render records: pixels, and where each element lies."""

import gc
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import orjson

from web2code_gym.browser.packing import is_packed, pack, size_of, unpack
from web2code_gym.browser.paint import Paint, read_paint
from web2code_gym.browser.pixel_budget import keep_pixels, pixels_of
from web2code_gym.browser.png import Pixels, encode_png

VIEWPORT_WIDTH = 1280
VIEWPORT_HEIGHT = 720
_ELEMENT_NODE, _TEXT_NODE = 1, 3


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @classmethod
    def between(cls, left: float, top: float, right: float, bottom: float) -> "Box":
        x, y = math.floor(left), math.floor(top)
        return cls(x, y, max(0, math.ceil(right) - x), max(0, math.ceil(bottom) - y))

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*((b.x, b.y, b.right, b.bottom) for b in boxes), strict=True)
        return cls.between(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def area(self) -> int:
        return self.width * self.height

    def grown(self, margin: int) -> "Box":
        return Box(self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin)

    def overlap(self, other: "Box") -> "Box":
        return Box.between(
            max(self.x, other.x),
            max(self.y, other.y),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )


@dataclass(slots=True)
class Element:
    """`parent` and `children` are positions in the layout. `box` is None if it takes up no room."""

    tag: str
    attributes: dict[str, str]
    parent: int | None
    box: Box | None = None
    text: str = ""
    children: list[int] = field(default_factory=list)


Layout = list[Element]
"""A page's elements in document order."""


class Recording(NamedTuple):
    """A render in a form that can be stored."""

    picture: bytes = b""
    """Packed pixels, or a PNG."""
    dom: bytes = b""

    @property
    def png(self) -> bytes:
        return encode_png(unpack(self.picture)) if is_packed(self.picture) else self.picture


@dataclass(frozen=True, eq=False)
class Snapshot:
    decoded: Pixels | None
    """None leaves the recorded picture to be decoded when it is needed."""
    layout: Layout
    recording: Recording = field(default_factory=Recording, repr=False)
    painted: Paint | None = field(default=None, repr=False)

    @classmethod
    def of(cls, recording: Recording) -> "Snapshot":
        with collector_paused():
            return cls(None, read_layout(orjson.loads(recording.dom)), recording)

    @classmethod
    def recorded(cls, pixels: Pixels, layout: Layout, dom: bytes, painted: Paint | None) -> "Snapshot":
        snapshot = cls(None, layout, Recording(pack(pixels), dom), painted)
        keep_pixels(snapshot, pixels)
        return snapshot

    @property
    def pixels(self) -> Pixels:
        return pixels_of(self, self.recording.picture) if self.decoded is None else self.decoded

    def paint(self) -> Paint:
        return self.painted or read_paint(orjson.loads(self.recording.dom))

    @property
    def page(self) -> Box:
        return Box(
            0, 0, *(size_of(self.recording.picture) if self.decoded is None else self.decoded.shape[1::-1])
        )

    def crop(self, box: Box) -> Pixels:
        """The pixels under `box`, white where it leaves the page."""
        part = box.overlap(self.page)
        if not part.area:
            return np.full((box.height, box.width, 3), 255, np.uint8)
        out = np.empty((box.height, box.width, 3), np.uint8)
        left, top, right, bottom = part.x - box.x, part.y - box.y, part.right - box.x, part.bottom - box.y
        out[:top] = out[bottom:] = out[:, :left] = out[:, right:] = 255
        out[top:bottom, left:right] = self.pixels[part.y : part.bottom, part.x : part.right]
        return out

    def looks_like(self, other: "Snapshot") -> bool:
        if is_packed(self.recording.picture) and is_packed(other.recording.picture):
            return self.recording.picture == other.recording.picture
        return np.array_equal(self.pixels, other.pixels)


@contextmanager
def collector_paused() -> Iterator[None]:
    """A capture's thousands of short-lived lists would set off full collections, of 100 ms beside torch."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def ancestors(layout: Layout, index: int) -> Iterator[int]:
    while (parent := layout[index].parent) is not None:
        yield parent
        index = parent


def read_layout(capture: dict[str, Any]) -> Layout:
    """Turns the answer of `DOMSnapshot.captureSnapshot` into a layout."""
    strings = [*capture["strings"], ""]  # Index -1 stands for the empty string.
    document = capture["documents"][0]
    nodes = document["nodes"]
    pseudo_elements = set(nodes["pseudoType"]["index"])
    layout: Layout = []
    position: dict[int, int] = {}
    texts: dict[int, list[str]] = {}
    columns = (nodes[each] for each in ("nodeType", "parentIndex", "nodeName", "nodeValue", "attributes"))
    for node, (kind, parent_node, name, value, pairs) in enumerate(zip(*columns, strict=True)):
        parent = position.get(parent_node)
        if kind == _TEXT_NODE and parent is not None:
            if words := strings[value].split():
                texts.setdefault(parent, []).extend(words)
        elif kind == _ELEMENT_NODE and node not in pseudo_elements:
            attributes = {strings[pairs[at]]: strings[pairs[at + 1]] for at in range(0, len(pairs), 2)}
            position[node] = len(layout)
            if parent is not None:
                layout[parent].children.append(len(layout))
            layout.append(Element(strings[name].lower(), attributes, parent))
    for index, words in texts.items():
        layout[index].text = " ".join(words)
    placed = document["layout"]
    for node, (x, y, width, height) in zip(placed["nodeIndex"], placed["bounds"], strict=True):
        if node in position and width > 0 and height > 0:
            layout[position[node]].box = Box.between(x, y, x + width, y + height)
    return layout
