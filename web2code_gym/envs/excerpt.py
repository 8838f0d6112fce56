"""The parts of a page's source that bear on a box. It goes by the box alone, so it gives no defect away."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from cachetools import LRUCache
from rapidfuzz.distance import Levenshtein

from web2code_gym.browser import Box, Browser, Layout
from web2code_gym.corruption.locating import follow_box
from web2code_gym.corruption.source import Span
from web2code_gym.corruption.task import Kind
from web2code_gym.envs.renders import Renders
from web2code_gym.envs.state import State
from web2code_gym.errors import PageError
from web2code_gym.workspace import Workspace
from web2code_gym.workspace.stretches import Stretches

GAP = "\n…\n"
_START_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(style|script|textarea|title)(?=[\s>])(.*?)(?:</\1|\Z)|<([a-z][^\s/>]*)", re.I | re.S
)
_PSEUDO_ELEMENT = re.compile(r"::[\w-]+|:(?:before|after)\b")
_KEPT_PER_EPISODE = 8
_MOST_RULES = 5000
_LONGEST_PIECE = 600
# Ranks are in pixels of distance from the box.
_PER_PIXEL_OUTSIDE, _PER_HALVING_OF_AREA, _PER_DOUBLING_OF_MATCHES = 0.1, 1.0, 1.0
_FOR_REACHING_OUT = 3.0


class _Rule(NamedTuple):
    span: Span
    selector: str
    media: list[str]


class Excerpts:
    def __init__(
        self, kind: Kind, most: int | None, browser: Browser, renders: Renders, episodes: int
    ) -> None:
        self._kind, self._most, self._browser, self._renders = kind, most, browser, renders
        self._known: LRUCache[tuple[str, ...], Stretches] = LRUCache(_KEPT_PER_EPISODE * episodes)

    def of(self, state: State) -> Stretches:
        """The stretches of its page that the policy is shown; none if there are no excerpts."""
        if self._most is None:
            return ()
        if state.shown:
            return state.shown
        key = state.current.digest, state.broken.digest, state.sound.digest
        if key not in self._known:
            page, true = self._renders.own(state.current), self._renders.true
            box = follow_box(state.step, true(state.sound), true(state.broken), page)
            self._known[key] = excerpt(state.current, page.layout, box, self._most, self._browser)
        return self._known[key]


def excerpt_text(html: str, stretches: Stretches) -> str:
    return GAP.join(html[start:end] for start, end in stretches)


def excerpt(page: Workspace, layout: Layout, box: Box, most: int, browser: Browser) -> Stretches:
    """At most `most` characters: verbatim stretches of markup and CSS in the file's order, between gaps."""
    html = page.html
    if len(html) <= most:
        return (Span(0, len(html)),)
    tags = [tag for tag in _START_TAG.finditer(html) if tag[1] or tag[3]]
    ranks = _ranks(layout, box)
    pieces = [(ranks[index], span) for index, span in _markup(html, tags, layout)]
    sheets = (Span(*tag.span(2)) for tag in tags if (tag[1] or "").lower() == "style")
    rules = list(islice((rule for sheet in sheets for rule in _rules(html, sheet)), _MOST_RULES))
    # A policy's selectors can be too slow to match. Its markup is still worth showing.
    with suppress(PageError):
        matches = browser.match(page, [(rule.selector, rule.media) for rule in rules])
        # The layout follows shadow trees and selectors don't, so the two can count differently.
        matches = [[index for index in styled if index < len(layout)] for styled in matches]
        pieces += [
            (_rank_of_rule(styled, layout, ranks, box), rule.span)
            for rule, styled in zip(rules, matches, strict=True)
            if styled
        ]
    return _joined(html, _best(pieces, most))


def _ranks(layout: Layout, box: Box) -> list[float]:
    """Lowest for what fills the box; then for its parts, what holds it, and what lies near."""
    ranks: list[float] = []
    for element in layout:
        if own := element.box:
            ranks.append(_rank(own, box))
        else:
            ranks.append(ranks[element.parent] + 100 if element.parent else math.inf)
    return ranks


def _rank(own: Box, box: Box) -> float:
    apart = max(0, own.x - box.right, box.x - own.right, own.y - box.bottom, box.y - own.bottom)
    outside = max(0, box.x - own.x, own.right - box.right, box.y - own.y, own.bottom - box.bottom)
    halvings = max(0.0, math.log2(max(1, box.area) / max(1, own.area)))
    return apart + _PER_PIXEL_OUTSIDE * outside + _PER_HALVING_OF_AREA * halvings


def _rank_of_rule(styled: list[int], layout: Layout, ranks: list[float], box: Box) -> float:
    """The box of a defect in a rule lies around all that the rule styles."""
    boxes = [own for index in styled if (own := layout[index].box)]
    nearest = min(ranks[index] for index in styled) + _PER_DOUBLING_OF_MATCHES * math.log2(len(styled))
    return min(nearest + _FOR_REACHING_OUT, _rank(Box.around(boxes), box)) if boxes else nearest


def _markup(html: str, tags: list[re.Match[str]], layout: Layout) -> Iterator[tuple[int, Span]]:
    """Each element from its start tag to the next. The parser adds and drops tags, hence the diff."""
    starts = [*(tag.start() for tag in tags), len(html)]
    written, parsed = [(tag[1] or tag[3]).lower() for tag in tags], [element.tag for element in layout]
    for block in Levenshtein.editops(written, parsed, score_hint=64).as_matching_blocks():
        for at, index in zip(range(block.a, block.a + block.size), range(block.b, len(parsed)), strict=False):
            yield index, Span(starts[at], starts[at + 1])


def _rules(html: str, sheet: Span) -> Iterator[_Rule]:
    opened: list[tuple[int, str]] = []
    at = html.find(">", *sheet) + 1
    for brace in re.compile("[{}]").finditer(html, at, sheet.end):
        if brace[0] == "{":
            prelude = html[at : brace.start()].rpartition(";")[2].lstrip()
            opened.append((brace.start() - len(prelude), prelude.strip()))
        elif opened:
            start, selector = opened.pop()
            if not selector.startswith("@"):
                media = [each.removeprefix("@media") for _, each in opened[:8] if each.startswith("@media")]
                yield _Rule(Span(start, brace.end()), _PSEUDO_ELEMENT.sub("", selector), media)
        at = brace.end()


def _best(pieces: list[tuple[float, Span]], room: int) -> list[Span]:
    chosen = []
    for rank, (start, end) in sorted(pieces):
        end = min(end, start + _LONGEST_PIECE)
        if rank < math.inf and end - start + len(GAP) <= room:
            chosen.append(Span(start, end))
            room -= end - start + len(GAP)
    return sorted(chosen)


def _joined(html: str, spans: list[Span]) -> Stretches:
    stretches: list[Span] = []
    for span in spans:
        if stretches and span.start <= stretches[-1].end:
            span = Span(stretches[-1].start, max(span.end, stretches.pop().end))
        stretches.append(span)
    return tuple(Span(each.start, each.start + len(each.of(html).rstrip())) for each in stretches)
