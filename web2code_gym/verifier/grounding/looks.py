"""Whether an item is marked among its peers, and what colour a thing has."""

import colorsys
import re
from collections import Counter

from web2code_gym.browser.live.survey import Node
from web2code_gym.verifier.grounding.page import Page, Span

_HUES = (
    (15, "red pink brown"),
    (42, "orange brown yellow"),
    (68, "yellow orange"),
    (150, "green"),
    (172, "green teal"),
    (198, "teal blue"),
    (245, "blue"),
    (262, "blue purple"),
    (300, "purple"),
    (345, "pink purple red"),
    (361, "red pink"),
)
_MOST_LEVELS = 6
Look = dict[str, object]


def is_marked(page: Page, span: Span) -> bool:
    """It has a look that few of its peers share. A class called `active` that changes nothing is no mark."""
    if not (texts := [each for each in page.leaves(span) if each.text]):
        return False
    own = max(texts, key=lambda each: len(each.text))
    chain = list(page.lineage(own.parent))
    for level, holder in enumerate(chain[1:_MOST_LEVELS], 1):
        peers = [
            each
            for each in page.leaves(Span.of(holder))
            if each.text
            and not Span.of(chain[level - 1]).holds(Span.of(each))
            and _is_peer(page, each, own, holder)
        ]
        if peers:
            look, others = _look(page, own, holder), [_look(page, each, holder) for each in peers]
            rare = [name for name in look if _is_rare(look[name], [each[name] for each in others])]
            if len(peers) > 1:
                return bool(rare)
            # Of two, each differs from the other. The marked one has more paint, or says that it is current.
            says = any("current" in each.states for each in chain[:level])
            return bool(rare) and (says or _paint(page, own, holder) > _paint(page, peers[0], holder))
    return False


def _is_peer(page: Page, other: Node, own: Node, holder: Node) -> bool:
    depths = [sum(each.index > holder.index for each in page.lineage(one.index)) for one in (other, own)]
    return (
        abs(depths[0] - depths[1]) <= 1
        and abs(other.size - own.size) <= 0.12 * own.size
        and any(map(str.isalnum, other.text))
    )


def _is_rare(value: object, others: list[object]) -> bool:
    usual, times = Counter(others).most_common(1)[0]
    return value != usual and others.count(value) <= len(others) // 4 and times >= len(others) / 2


def _wrappers(page: Page, text: Node, holder: Node) -> list[Node]:
    return [each for each in page.lineage(text.parent) if each.index > holder.index]


def _look(page: Page, text: Node, holder: Node) -> Look:
    around = _wrappers(page, text, holder)
    bars = (
        (each.fill for each in page.leaves(Span.of(around[-1])) if each.fill and not each.role)
        if around
        else ()
    )
    return {
        "colour": text.colour,
        "weight": text.weight,
        "opacity": min((each.opacity for each in around), default=1),
        "fill": frozenset(each.fill for each in around) - {"", page.ground(holder.index)} | frozenset(bars),
        "marks": frozenset(each.marks for each in around) - {""},
        # The first and last of a row often lack a dividing line, so only a colour of its own counts.
        "borders": frozenset(colour for each in around for colour in each.borders) - {""} or None,
    }


def _paint(page: Page, text: Node, holder: Node) -> float:
    look = _look(page, text, holder)
    contrast = abs(sum(_channels(text.colour)) - sum(_channels(page.ground(text.index))))
    return sum(bool(look[each]) for each in ("fill", "marks", "borders")) + text.weight / 1000 + contrast / 30


def has_colour(page: Page, span: Span, name: str) -> bool | None:
    """None if a picture may hold it."""
    holder = page.holder(span)
    nodes = [holder, *page.nodes[span.start : span.end]]
    grounds = [
        page.ground(holder.index),
        *(each.fill for each in nodes if each.box.area > holder.box.area / 3),
    ]
    others = (colour for each in nodes for colour in (each.fill, each.colour, *each.borders))
    colours = grounds if name in ("dark", "light") else [*grounds, *others]
    if any(name in _names(each) for each in colours if each):
        return True
    pictured = any(each.picture not in ("", "glyph") for each in (*nodes, *page.lineage(holder.index)))
    unknown = any(each and not each.startswith(("rgb", "oklch")) for each in colours)
    return None if pictured or unknown or not page.lines(span) else False


def _channels(colour: str) -> tuple[float, float, float]:
    first, second, third, *_ = [*map(float, re.findall(r"\d*\.?\d+", colour)), 0.0, 0.0, 0.0]
    if colour.startswith("oklch"):
        # Tailwind's colours. Their hues run about 30 degrees ahead of HSL's: close enough for a name.
        return colorsys.hls_to_rgb((third - 30) % 360 / 360, min(1, first) ** 1.5, min(1, second * 5))
    return first / 255, second / 255, third / 255


def _names(colour: str) -> set[str]:
    channels = _channels(colour)
    hue, lightness, _ = colorsys.rgb_to_hls(*channels)
    names = {"dark" if lightness < 0.5 else "light"}
    if max(channels) - min(channels) >= 0.08:
        names |= set(next(words for limit, words in _HUES if hue * 360 < limit).split())
    if max(channels) - min(channels) < 0.2:
        names |= {"gray", "grey"} if 0.1 < lightness < 0.99 else set()
        names |= {"black"} if lightness < 0.25 else {"white"} if lightness > 0.9 else set()
    return names
