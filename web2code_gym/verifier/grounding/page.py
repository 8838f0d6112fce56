"""A surveyed page as lines of text, controls and pictures, each found by its place in the document."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cache, cached_property
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from web2code_gym.browser.live.survey import Node, Survey
from web2code_gym.browser.snapshot import Box

HEADING_TAGS = "h1", "h2", "h3", "h4", "h5", "h6"
FIELD_ROLES = "field", "dropdown", "checkbox", "file"
_LONGEST_HEADING, _LARGE, _BOLD = 140, 18, 600
_LABEL_LEVELS = 4
_NOWHERE = Box(0, 0, 0, 0)
# Nodes visited. A count, unlike a time limit, gives the same verdict on any machine.
_MOST_WORK = 20_000_000


class TooIntricate(Exception):
    """The page would take too long to make sense of."""


class Span(NamedTuple):
    """The nodes from `start` up to `end`."""

    start: int
    end: int

    @classmethod
    def of(cls, node: Node) -> "Span":
        return cls(node.index, node.end)

    @classmethod
    def around(cls, spans: Iterable["Span"]) -> "Span":
        starts, ends = zip(*spans, strict=True)
        return cls(min(starts), max(ends))

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def within(self, other: "Span") -> "Span":
        return Span(max(self.start, other.start), min(self.end, other.end))

    def meets(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class Line(NamedTuple):
    """Text that runs on, such as a paragraph or a label."""

    span: Span
    text: str
    box: Box
    size: float
    bold: bool
    mono: bool
    block: int


class Page:
    def __init__(self, survey: Survey, shown: Set[int] | None = None) -> None:
        """With `shown`, all other leaves are taken to be hidden."""
        self.survey, self.nodes, self.viewport = survey, survey.nodes, survey.viewport
        self.whole = Span(0, len(self.nodes))
        self._leaves = [each for each in self.nodes if each.leaf and (shown is None or each.index in shown)]
        self._leaf_places = [each.index for each in self._leaves]
        texts = groupby((each for each in self._leaves if each.text), lambda each: each.block)
        self._lines = [_line(list(pieces)) for _, pieces in texts]
        self._line_places = [each.span.end - 1 for each in self._lines]
        self._work = 0
        self.lines, self.wording, self.section = (
            cache(self._lines_in),
            cache(self._wording),
            cache(self._section),
        )

    def _spend(self, work: int) -> None:
        self._work += work + 1
        if self._work > _MOST_WORK:
            raise TooIntricate

    def leaves(self, span: Span) -> list[Node]:
        first, last = (bisect_left(self._leaf_places, each) for each in span)
        self._spend(last - first)
        return self._leaves[first:last]

    def _lines_in(self, span: Span) -> list[Line]:
        """A line that reaches out of the span is cut."""
        found = []
        for at in range(bisect_left(self._line_places, span.start), len(self._lines)):
            if (line := self._lines[at]).span.start >= span.end:
                break
            inside = line.span.within(span)
            if inside == line.span:
                found.append(line)
            elif pieces := [each for each in self.leaves(inside) if each.text]:
                found.append(_line(pieces))
        self._spend(len(found))
        return found

    def text(self, span: Span) -> str:
        return "\n".join(each.text for each in self.lines(span))

    def _wording(self, span: Span) -> str:
        """Also what its fields and icons are called, and what they hold."""
        named = (each for each in self.controls(span) if each.leaf or not self.lines(Span.of(each)))
        return "\n".join(
            [self.text(span), *(word for each in named for word in (*each.labels, each.value, *each.options))]
        )

    def labels(self, control: Node) -> Sequence[str]:
        """A field without any goes by the first line of the box that it has to itself."""
        if control.labels or control.role not in FIELD_ROLES:
            return control.labels
        for holder in islice(self.lineage(control.parent), _LABEL_LEVELS):
            if sum(each.role in FIELD_ROLES for each in self.controls(Span.of(holder))) > 1:
                break
            if lines := self.lines(Span.of(holder)):
                return [lines[0].text]
        return ()

    def elements(self, span: Span) -> Iterator[Node]:
        """Those that show anything."""
        self._spend(span.end - span.start)
        for node in self.nodes[span.start : span.end]:
            at = bisect_left(self._leaf_places, node.index)
            if node.tag and at < len(self._leaves) and self._leaf_places[at] < node.end:
                yield node

    def controls(self, span: Span) -> list[Node]:
        return [each for each in self.elements(span) if each.role]

    def children(self, node: Node) -> list[Node]:
        found, at = [], node.index + 1
        while at < node.end:
            if self.leaves(Span.of(child := self.nodes[at])):
                found.append(child)
            at = child.end
        return found

    def lineage(self, index: int) -> Iterator[Node]:
        """The node, and then what holds it."""
        while index >= 0:
            self._work += 1
            yield self.nodes[index]
            index = self.nodes[index].parent

    def holder(self, span: Span) -> Node:
        return next(
            each for each in self.lineage(span.start) if (each.tag and each.end >= span.end) or not each.index
        )

    def control_of(self, span: Span) -> Node | None:
        return next((each for each in self.lineage(span.start) if each.role and each.end >= span.end), None)

    def box(self, span: Span) -> Box:
        boxes = [each.box for each in self.leaves(span)]
        return Box.around(boxes) if boxes else _NOWHERE

    def ground(self, index: int) -> str:
        return next((each.fill for each in self.lineage(index) if each.fill), "rgb(255, 255, 255)")

    def is_framed(self, node: Node) -> bool:
        """It, or a wrapped box of its size, stands out from what is around it."""
        inner = (each for each in self.nodes[node.index : node.index + 3] if each.index < node.end)
        return any(
            each.tag
            and each.box.area >= 0.6 * node.box.area
            and (
                sum(map(bool, each.borders)) >= 3
                or "px" in each.marks
                or each.fill not in ("", self.ground(each.parent))
            )
            for each in inner
        )

    @property
    def scrolled(self) -> bool:
        return any(each.box.y < self.viewport.height / 2 and not each.in_view for each in self._leaves)

    @cached_property
    def body_size(self) -> float:
        sizes = sorted((each.size, len(each.text)) for each in self._lines)
        left = sum(length for _, length in sizes) / 2
        for size, length in sizes:
            if (left := left - length) <= 0:
                return size
        return 16

    def is_heading(self, line: Line) -> bool:
        above = list(self.lineage(line.span.start))
        if any(each.tag in (*HEADING_TAGS, "legend", "caption") or each.aria == "heading" for each in above):
            return True
        if len(line.text) > _LONGEST_HEADING or any(
            each.tag in ("nav", "button", "th", "label") for each in above
        ):
            return False
        large = line.size >= max(_LARGE, min(24, 1.12 * self.body_size))
        return large or (line.bold and not any(each.role for each in above))

    @cached_property
    def headings(self) -> list[Line]:
        return [each for each in self._lines if self.is_heading(each)]

    def _section(self, heading: Line) -> Span:
        """The heading and what stands under it, up to the next heading of its rank."""
        at = bisect_left(self._line_places, heading.span.start)
        # A small label often stands right above a title, and a large figure right under its label.
        near = {each.span for each in self._lines[max(0, at - 1) : at + 2] if each.size != heading.size}
        cut = bisect_left(self.headings, heading)
        self._spend(len(self.headings) // 8)
        sides = (
            (
                each.span
                for each in side
                if each.span != heading.span and each.span not in near and self._outranks(each, heading)
            )
            for side in (reversed(self.headings[:cut]), self.headings[cut:])
        )
        rivals = [found for side in sides if (found := next(side, None))]
        own = heading.span
        for node in self.lineage(heading.span.start):
            if not node.index or node.tag == "body" or any(Span.of(node).holds(each) for each in rivals):
                break
            own = Span.around([own, Span.of(node)])
        if len(self.leaves(own)) - len(self.leaves(heading.span)) > 2:
            return own
        end = min([each.start for each in rivals if each.start >= own.end], default=node.end)
        return Span(own.start, max(own.end, min(end, node.end)))

    def _outranks(self, one: Line, other: Line) -> bool:
        own, others = (self.nodes[each.block].tag for each in (one, other))
        if others in HEADING_TAGS:
            return own in HEADING_TAGS and own <= others and one.size >= other.size
        return one.size > other.size or (one.size == other.size and own == others)


def abreast(one: Box, other: Box) -> bool:
    shared = min(one.bottom, other.bottom) - max(one.y, other.y)
    return shared > 0.4 * min(one.height, other.height) and one.overlap(other).width < 0.5 * min(
        one.width, other.width
    )


def _line(pieces: list[Node]) -> Line:
    text = pieces[0].text
    for before, piece in pairwise(pieces):
        touches = abs(piece.box.x - before.box.right) < 2
        text += piece.text if touches else f" {piece.text}"
    longest = max(pieces, key=lambda each: len(each.text))
    return Line(
        Span(pieces[0].index, pieces[-1].index + 1),
        " ".join(text.split()),
        Box.around(each.box for each in pieces),
        longest.size,
        all(each.weight >= _BOLD for each in pieces),
        all(each.mono for each in pieces),
        longest.block,
    )
