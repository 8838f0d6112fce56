"""The control that a description points at, such as "the card named 'Rye' in the FAVOURITES section"."""

import re
from dataclasses import replace

from web2code_gym.browser.live.survey import Node
from web2code_gym.verifier.grammar import Term, Thing
from web2code_gym.verifier.grammar.lexicon import LANDMARKS
from web2code_gym.verifier.grammar.words import (
    content_words,
    has_phrase,
    has_word,
    hint_stems,
    squashed,
    stems,
    words_of,
)
from web2code_gym.verifier.grounding.claims import Judge
from web2code_gym.verifier.grounding.page import FIELD_ROLES, Span
from web2code_gym.verifier.grounding.prototypes import is_home
from web2code_gym.verifier.grounding.scene import Scene
from web2code_gym.verifier.grounding.topics import describing
from web2code_gym.verifier.grounding.truth import Context, Truth

_BOXES = "card", "item", "row", "list", "section"
_MEANINGS = {
    "close": "×✕✖x",
    "hamburger": "☰",
    "plus": "+",
    "minus": "-−",
    "next": "›»>→❯",
    "previous": "‹«<←❮",
}
_SIGNS = {sign: word for word, signs in _MEANINGS.items() for sign in signs} | {
    "🔍": "search",
    "🛒": "cart",
    "🔔": "bell",
}
# These only say roughly where to look, and a site is free to build them as it likes.
_ROUGH = LANDMARKS | words_of("menu hero content page list form table breadcrumb pagination carousel topic")
_MOST_TRIED = 8


class Finder:
    def __init__(self, scene: Scene, context: Context) -> None:
        self._scene, self._page, self._judge = scene, scene.page, Judge(scene, context)

    def ranked(self, thing: Thing) -> list[int]:
        """The nodes to try, best first."""
        if quoted := tuple(each for each in thing.terms if each.form == "quoted"):
            # Any other name then only says where it is.
            thing = replace(
                thing,
                terms=(*quoted, *(Term(each.text.lower()) for each in thing.terms if each not in quoted)),
            )
        for one in replace(thing, others=()), *thing.others:
            for area in self._areas(one):
                if found := self._in(one, area):
                    return list(dict.fromkeys(found))[:_MOST_TRIED]
        return []

    def could_be_missed(self, thing: Thing) -> bool:
        """Whether the page has controls that the description may mean in other words."""
        if any(each.names for each in thing.everything()) and thing.kind != "icon":
            return False
        if thing.kind in ("logo", *_BOXES) or not describing(thing.terms, labels=True):
            return False
        kind = "field" if thing.kind in ("field", "select", "checkbox") else "button"
        found = [span for area in self._areas(thing)[:1] for span in self._scene.find(kind, area)]
        if kind == "field":
            return any(not self._page.nodes[each.start].labels for each in found)
        return any(
            thing.places or self._scene.is_content(each, self._page.whole) or not self._page.lines(each)
            for each in found
        )

    def _areas(self, thing: Thing) -> list[Span]:
        """From the narrowest reading of its place to the widest that still means the same."""
        areas, wider = [self._page.whole], []
        for relation, place in reversed(thing.places):
            if place.kind in _BOXES[:3] and not place.many and not place.names and not place.ordinal:
                place = replace(place, ordinal=1)
            if relation != "in" and place.kind not in ("name", "section"):
                inner = [
                    self._near(span, relation) for span, _ in self._judge.instances(place, self._page.whole)
                ]
            elif place.kind in _BOXES[:3] and not place.many:
                inner = [span for area in areas for span in self._boxes(place, area)]
            else:
                found = [each for area in areas for each in self._judge.regions(place, area)]
                inner = [span for span, _ in sorted(found, key=lambda each: -each[1])]
            if (
                (place.kind in _ROUGH or not place.names) and not place.ordinal and place.kind != "dialog"
            ) or (thing.names and place.kind not in _BOXES[:3]):
                wider = areas + wider
            areas = inner
        return list(dict.fromkeys(areas + wider))

    def _near(self, span: Span, relation: str) -> Span:
        if relation == "below":
            return Span(span.end, len(self._page.nodes))
        holders = (Span.of(each) for each in self._page.lineage(span.start) if each.end >= span.end)
        return next(
            (each for each in holders if len(self._page.controls(each)) > len(self._page.controls(span))),
            span,
        )

    def _boxes(self, thing: Thing, area: Span) -> list[Span]:
        """A card or an item: the smallest with the names, or the one at its place in the likeliest list."""
        page = self._page
        if thing.names or thing.parts:
            found = self._judge.instances(replace(thing, ordinal=0, states=frozenset()), area)
            sure = {
                span
                for span, truth in found
                if truth == Truth.YES
                and all(has_phrase(page.wording(span), each.text) for each in thing.names)
            }
            rich = [each for each in sure if len(page.leaves(each)) > 1 and page.controls(each)]
            return sorted(rich or sure, key=lambda each: (len(page.leaves(each)), each))
        areas = self._areas(thing) if thing.places and area == page.whole else [area]
        groups = [each for one in areas[:1] for each in self._scene.collections(thing.kind, one)]
        words, at = describing(thing.terms), (thing.ordinal or 1) - (thing.ordinal >= 0)

        def worth(items: tuple[Span, ...]) -> tuple[bool, bool, bool, float]:
            hull, boxes = Span.around(items), list(map(page.box, items))
            hints = hint_stems(
                " ".join(each.hints for each in page.nodes[items[0].start : items[0].start + 4])
            )
            called = any(has_word(hints | stems(page.text(hull)), each) for each in words)
            linked = all(page.controls(each) or page.control_of(each) for each in items)
            alike = max(each.height for each in boxes) <= 2.5 * min(each.height for each in boxes)
            return (
                len(items) > 1 and alike,
                linked,
                called,
                sum(each.area for each in boxes) * len(items) ** 0.5,
            )

        return [each[at] for each in sorted(groups, key=worth, reverse=True) if -len(each) <= at < len(each)][
            :1
        ]

    def _in(self, thing: Thing, area: Span) -> list[int]:
        page, scene = self._page, self._scene
        home = thing.kind == "page" and is_home(" ".join(each.text for each in thing.terms))
        if thing.kind == "logo" or home:
            named = (
                self._labelled(
                    replace(thing, kind="link", terms=(Term("Home", "quoted"),) if home else thing.names),
                    area,
                )
                if home or thing.names
                else []
            )
            logos = [each.start for each in scene.find("logo", area)]
            exact = [
                each
                for each in named
                if home or squashed(page.text(Span.of(page.nodes[each]))) == squashed(thing.names[0].text)
            ]
            return exact + logos + named
        if (
            thing.kind in _BOXES
            and not thing.names
            and (thing.ordinal or thing.parts or not self._labelled(thing, area))
        ):
            return [
                index for box in self._boxes(replace(thing, places=()), area) for index in self._handles(box)
            ]
        if thing.names or describing(thing.terms, labels=True):
            found = self._labelled(thing, area)
            if found or thing.names or not (thing.ordinal or thing.kind in ("heading", "image", "text")):
                return thing.at_its_place(found) + [
                    index
                    for box in (self._boxes(thing, area) if thing.kind in _BOXES and thing.names else [])
                    for index in self._handles(box)
                ]
        kind = {"menu": "button", "name": "link", "topic": "link", "page": "link", "text": "heading"}.get(
            thing.kind, thing.kind
        )
        if kind in ("content", "url", "message", *_BOXES):
            return []
        spans = scene.find(kind, area)
        spans = [each for each in spans if scene.is_content(each, area)] or spans
        if kind == "button":
            spans = [
                each
                for each in spans
                if page.nodes[each.start].role == "button" or page.is_framed(page.nodes[each.start])
            ] or spans
        if kind in ("heading", "image") and (linked := [each for each in spans if page.control_of(each)]):
            spans = linked
        if kind == "heading" and not spans:
            return self._handles(area)
        return thing.at_its_place([each.start for each in spans])

    def _handles(self, box: Span) -> list[int]:
        """What a person would click in a card: its linked title, else its first link, else the card."""
        page = self._page
        titles = [
            each.span for each in page.lines(box) if page.is_heading(each) and page.control_of(each.span)
        ]
        controls = [each for each in page.controls(box) if each.role not in FIELD_ROLES]
        links = sorted(controls, key=lambda each: each.role == "button")
        return [
            *(each.start for each in titles),
            *(each.index for each in links),
            *(each.index for each in page.leaves(box)[:1]),
        ]

    def _labelled(self, thing: Thing, area: Span) -> list[int]:
        page, fields = self._page, thing.kind in ("field", "select", "checkbox")
        words = describing(thing.terms, labels=True)
        scored = []
        candidates = [
            each
            for each in page.controls(area)
            if (each.role in FIELD_ROLES) == fields
            or (thing.kind in ("menu", "option", "name") and each.role in ("dropdown", "checkbox"))
        ]
        if not fields:
            plain = (
                each
                for each in page.leaves(area)
                if (each.text or each.picture) and not page.control_of(Span.of(each))
            )
            candidates += [each for each in plain if len(each.text) < 200]
        for node in candidates:
            if score := self._score(node, thing, words):
                scored.append((-round(score, 2), node.index))
        best = sorted(scored)
        if thing.ordinal:
            return sorted(index for score, index in best if score <= best[0][0] + 0.6)
        if thing.kind in ("card", "item") and best and not page.control_of(Span.of(page.nodes[best[0][1]])):
            # The name of a card is often plain text, over the link that opens it.
            boxes = [
                each for each in self._boxes(thing, area)[:1] if thing.names and len(page.controls(each)) <= 3
            ]
            opener = [
                each.index for box in boxes for each in page.controls(box) if each.role in ("link", "other")
            ]
            return opener + [index for _, index in best]
        return [index for _, index in best]

    def _score(self, node: Node, thing: Thing, words: list[str]) -> float:
        page, span = self._page, Span.of(node)
        text = page.text(span)
        labels = [each for each in (text, *node.labels) if each]
        inner = page.nodes[span.start : span.end][:8]
        hints = hint_stems(" ".join([*(each.hints for each in inner), _SIGNS.get(text.lower(), "")]))
        said, lettered = stems(" ".join(labels)), bool(re.search(r"[^\W\d]{2}", text))
        score = 0.0
        if thing.names:
            whole = squashed("".join(each.text for each in thing.terms if each.form != "plain"))
            with_words = squashed("".join(each.text for each in thing.terms))
            parts = [
                part
                for each in thing.names
                for part in (re.split(r"\s+[|–—]\s+", each.text)[:1] if thing.kind in _BOXES else [each.text])
            ]
            if any(
                squashed(each) in (whole, with_words) and (whole or each.strip() == thing.names[0].text)
                for each in labels
            ):
                score = 4
            elif all(has_phrase(" ".join(labels), each) for each in parts):
                score = 3 - min(1, len(text) / 300)
            elif all(each.form == "proper" or thing.kind == "icon" for each in thing.names):
                wanted = [word for each in thing.names for word in content_words(each.text)]
                known = said if lettered else said | hints
                score = 1.5 * (bool(wanted) and all(has_word(known, each) for each in wanted)) - min(
                    0.5, len(text) / 300
                )
            if score <= 0:
                return 0
        if words:
            own = sum(bool(stems(each) & said) or 0.7 * has_word(said, each) for each in words) / len(words)
            hinted = sum(bool(stems(each) & hints) or 0.7 * has_word(hints, each) for each in words) / len(
                words
            )
            if not thing.names and (max(own, hinted) < 0.3 or (not node.role and len(text) > 40)):
                return 0
            score += (
                max(own, 0.8 * hinted) * (0.5 if thing.names else 3)
                + 0.2 * min(own, hinted)
                - min(0.4, len(text) / 200)
            )
        if thing.kind in ("icon", "image"):
            score += any(each.picture for each in inner) + (not lettered) * 0.5
        wanted_role = {"select": "dropdown", "menu": "dropdown"}.get(thing.kind, thing.kind)
        boxed = (
            thing.kind in ("card", "row", "column", "heading")
            or (thing.kind == "button" and page.is_framed(node))
        ) and self._scene.is_content(span, page.whole)
        return (
            score
            + 1.2 * bool(node.role)
            + 0.3 * (node.role == wanted_role)
            + 1.3 * boxed
            + 0.2 * self._at_its_side(node, thing)
        )

    def _at_its_side(self, node: Node, thing: Thing) -> float:
        across, down = (
            node.box.x / self._page.viewport.width,
            min(1, node.box.y / max(1, self._page.nodes[0].box.height)),
        )
        sides = {
            "left": 1 - across,
            "right": across,
            "top": 1 - down,
            "upper": 1 - down,
            "bottom": down,
            "lower": down,
        }
        return sum(sides.get(each, 0) for each in thing.states)
