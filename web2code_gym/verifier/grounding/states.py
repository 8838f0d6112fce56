"""Whether something on the page is active, open, sorted, of a colour, or on a side."""

import re
from collections.abc import Sequence
from itertools import pairwise

from web2code_gym.verifier.grammar import Term, Thing
from web2code_gym.verifier.grammar.lexicon import COLOURS, LANDMARKS, SPOTS
from web2code_gym.verifier.grammar.words import content_words, share_in
from web2code_gym.verifier.grounding.looks import has_colour, is_marked
from web2code_gym.verifier.grounding.names import has_name
from web2code_gym.verifier.grounding.page import Span, abreast
from web2code_gym.verifier.grounding.scene import Scene
from web2code_gym.verifier.grounding.truth import Context, Truth

# What a control unfolds begins within so many nodes after it.
_NEXT_NODES = 12


class States:
    def __init__(self, scene: Scene, context: Context) -> None:
        self._scene, self._page, self._context = scene, scene.page, context

    def of(self, state: str, thing: Thing, span: Span) -> Truth:
        if state in COLOURS:
            return Truth.of(has_colour(self._page, span, state))
        if state in SPOTS:
            return Truth.of(self._lies(state, thing, span))
        if state == "open" and (thing.kind == "dialog" or not self._scene.before):
            return Truth.YES if thing.kind == "dialog" else Truth.LIKELY
        if state in ("open", "changed", "filtered", "unmoved"):
            return Truth.of(self._became(state, span) if self._scene.before else None)
        return Truth.of(self._is(state, thing, span))

    def unfolded(self, span: Span) -> list[Span]:
        return [each for each in self._scene.opened if 0 <= each.start - span.end < _NEXT_NODES]

    def _is(self, state: str, thing: Thing, span: Span) -> bool | None:
        page, label = self._page, self._context.label
        control = page.control_of(span) or page.holder(span)
        match state:
            case "active":
                # "The current page is highlighted" speaks of the link that was clicked.
                meant = thing.terms or not label.strip() or has_name(page.text(span), Term(label, "proper"))
                return bool(meant) and (is_marked(page, span) or "checked" in control.states)
            case "checked" | "disabled" | "focused":
                return state in (*control.states, *page.nodes[control.parent].states)
            case "unchecked" | "enabled":
                return {"unchecked": "checked", "enabled": "disabled"}[state] not in control.states
            case "invalid":
                return "invalid" in control.states or has_colour(page, span, "red") or None
            case "empty" | "filled":
                if fields := [each for each in page.controls(span) if each.role == "field"]:
                    return all(bool(each.value) == (state == "filled") for each in fields)
                return (state == "empty" and share_in(["empty"], page.text(span)) > 0) or None
            case "in view":
                return any(each.in_view for each in page.leaves(span)[:3])
            case "abreast":
                return any(abreast(one.box, other.box) for one, other in pairwise(page.lines(span))) or None
            case "sorted" | "ascending" | "descending":
                return self._is_sorted(thing, span, state)
        return None

    def _became(self, state: str, span: Span) -> bool:
        scene, page = self._scene, self._page
        fresh = any(each.index in scene.fresh for each in page.leaves(span))
        match state:
            case "open":
                return fresh or bool(self.unfolded(span))
            case "changed":
                return fresh or any(each.text(each.whole) != page.text(page.whole) for each in scene.before)
            case "filtered":
                return bool(scene.gone)
        titles = {each.text for each in scene.titles}
        return all(titles <= {one.text for one in each.headings} for each in scene.before)

    def _lies(self, side: str, thing: Thing, span: Span) -> bool | None:
        """It may be the side of a card or of a column, so only a landmark is surely on the wrong one."""
        page, box = self._page, self._page.box(span)
        low = side in ("bottom", "lower", "end")
        if thing.kind == "page":
            own = [each for each in page.leaves(span) if self._scene.is_content(Span.of(each), span)]
            return any(each.in_view for each in (own[-2:] if low else own[:2]))
        height, across = page.box(page.whole).bottom, (box.x + box.width / 2) / page.viewport.width
        if side in ("left", "right"):
            found = across < 0.55 if side == "left" else across > 0.45
            return found if thing.kind in LANDMARKS else found or None
        if side in ("top", "upper", "start", "beginning"):
            return box.y < max(page.viewport.height, height / 2) or None
        return (box.bottom > min(height, 4000) / 3 if low else 0.25 < across < 0.75) or None

    def _is_sorted(self, thing: Thing, span: Span, order: str) -> bool | None:
        """By the column that is named, or else by any."""
        page = self._page
        words = [
            word for one in thing.everything() for each in one.terms for word in content_words(each.text)
        ]
        if not (table := next((each for each in self._scene.tables if each.span.meets(span)), None)):
            return None

        def column(header: Span) -> list[str]:
            x = page.box(header).x
            return [
                page.text(min(row, key=lambda each: abs(page.box(each).x - x))) for row in table.rows if row
            ]

        named = [cell for cell in table.header if share_in(words, page.text(cell))]
        return any(_is_in_order(column(cell), order) for cell in named or table.header)


def _is_in_order(values: Sequence[str], order: str) -> bool:
    numbers = [re.fullmatch(r"\D{0,3}(\d[\d,]*\.?\d*)\D{0,3}", each) for each in values]
    keys = [(0.0, each.casefold()) for each in values]
    if all(numbers):
        keys = [(float(each[1].replace(",", "")), "") for each in numbers if each]
    up, down = keys == sorted(keys), keys == sorted(keys, reverse=True)
    return up != down and {"ascending": up, "descending": down, "sorted": True}[order]
