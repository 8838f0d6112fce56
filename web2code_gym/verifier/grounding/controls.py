"""The control that a description points at, such as "the card named 'Rye' in the FAVOURITES section"."""

import math
import re
from dataclasses import replace

from web2code_gym.browser.live.survey import Node
from web2code_gym.verifier.grammar import Term, Thing
from web2code_gym.verifier.grammar.lexicon import CONTROLS, LANDMARKS
from web2code_gym.verifier.grammar.phrases import terms_of
from web2code_gym.verifier.grammar.words import (
    content_words,
    has_phrase,
    has_word,
    hint_stems,
    share_in,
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

_ITEMS = words_of("card item row")
_BOXES = _ITEMS | {"list", "section"}
_FIELDS = words_of("field select checkbox")
_MEANINGS = {
    "close": "×✕✖x",
    "hamburger": "☰",
    "plus": "+",
    "minus": "-−",
    "next": "›»>→❯",
    "previous": "‹«<←❮",
}
_SIGNS = {sign: word for word, signs in _MEANINGS.items() for sign in signs}
_SIGNS |= {"🔍": "search", "🛒": "cart", "🔔": "bell", "⋮": "ellipsis", "⋯": "ellipsis"}
# These only say roughly where to look, and a site is free to build them as it likes.
_ROUGH = LANDMARKS | words_of("menu hero content page list form table breadcrumb pagination carousel topic")
_CLICKED_AS = {"menu": "button", "name": "link", "topic": "link", "page": "link", "text": "heading"}
_MOST_TRIED = 8
# A control so many pixels from the thing that it is said to be near gets half of the credit for that.
_NEAR = 150


class Finder:
    def __init__(self, scene: Scene, context: Context) -> None:
        self._scene, self._page, self._judge = scene, scene.page, Judge(scene, context)

    def ranked(self, thing: Thing) -> list[int]:
        """The nodes to try, best first."""
        if thing.kind in CONTROLS:
            # As in "the button for signing in with Google".
            more = (Term(term.text.lower()) for each in thing.parts for term in terms_of(each))
            thing = replace(thing, terms=(*thing.terms, *more), parts=())
        if quoted := tuple(each for each in thing.terms if each.form == "quoted"):
            # Any other name then only says where it is.
            more = (Term(each.text.lower()) for each in thing.terms if each not in quoted)
            thing = replace(thing, terms=(*quoted, *more))
        # In "the button or link for jobs", what follows is said of both.
        others = [replace(thing, terms=thing.terms or each.terms, others=()) for each in thing.others]
        for one in *thing.others[: not thing.terms], *(others or [thing]), *thing.others:
            for area in self._areas(one):
                if found := self._in(one, area):
                    return list(dict.fromkeys(found))[:_MOST_TRIED]
        return []

    def could_be_missed(self, thing: Thing) -> bool:
        """Whether the page has controls that the description may mean in other words."""
        scene, thing = self._scene, thing if thing.terms else next(iter(thing.others), thing)
        if (thing.names and thing.kind != "icon") or thing.kind in ("logo", "card") or thing.ordinal:
            return False
        kind = "field" if thing.kind in _FIELDS else "button"
        found = next(filter(None, (scene.find(kind, each) for each in self._areas(thing))), [])
        if kind == "field":
            return any(not self._page.nodes[each.start].labels for each in found)
        # The site's menu is on every page, so only its icons are in doubt.
        doubtful = (scene.is_content(each, self._page.whole) or not self._page.lines(each) for each in found)
        if thing.places:
            return bool(thing.terms and found)
        return bool(describing(thing.terms, labels=True)) and any(doubtful)

    def _areas(self, thing: Thing) -> list[Span]:
        """From the narrowest reading of its place to the widest that still means the same."""
        whole, described = self._page.whole, thing.names or describing(thing.terms, labels=True)
        areas, wider = [whole], list[Span]()
        for relation, place in reversed(thing.places):
            if place.kind == "list" and thing.kind in _ITEMS and not (place.names or describing(place.terms)):
                continue
            if place.kind in _ITEMS and not place.many and (relation != "above" or place.names):
                inner = [span for area in areas for span in self._boxes(place, area)]
            elif relation == "in" or place.kind in ("name", "section"):
                found = [each for area in areas for each in self._judge.regions(place, area)]
                found.sort(
                    key=lambda each: (-each[1], (each[0].start - each[0].end) * (place.kind == "list"))
                )
                inner = [span for span, _ in found]
            elif described and relation != "below":
                continue
            else:
                inner = [self._near(span, relation) for span, _ in self._judge.instances(place, whole)]
            rough = (place.kind in _ROUGH or not place.names) and not place.ordinal and place.kind != "dialog"
            if rough or (thing.names and place.kind not in _ITEMS):
                wider = areas + wider
            areas = inner
        return list(dict.fromkeys(areas + wider))

    def _near(self, span: Span, relation: str) -> Span:
        page = self._page
        if relation == "below":
            return Span(span.end, len(page.nodes))
        holders = (Span.of(each) for each in page.lineage(span.start) if each.end >= span.end)
        return next((each for each in holders if len(page.controls(each)) > len(page.controls(span))), span)

    def _boxes(self, thing: Thing, area: Span) -> list[Span]:
        """A card or an item: the smallest with the names, or the one at its place in the likeliest list."""
        page = self._page
        if thing.names or thing.parts:
            found = self._judge.instances(replace(thing, ordinal=0, states=frozenset()), area)
            sure = {span for span, truth in found if truth == Truth.YES and span != page.whole}
            own = [
                each
                for each in sure
                if all(has_phrase(page.wording(each), name.text) for name in thing.names)
            ]
            rich = [each for each in own if page.leaves(each)[1:] and page.controls(each)]
            return sorted(rich or own, key=lambda each: (len(page.leaves(each)), each))
        words, nth = describing(thing.terms), replace(thing, ordinal=thing.ordinal or 1)

        def worth(items: tuple[Span, ...]) -> tuple[float, ...]:
            boxes, start = list(map(page.box, items)), items[0].start
            over = [each.text for each in page.headings if each.span.end <= start][-1:]
            hints = hint_stems(" ".join([*over, *(each.hints for each in page.nodes[start : start + 4])]))
            alike = len(items) > 1 and max(each.height for each in boxes) <= 2.5 * min(
                each.height for each in boxes
            )
            linked = all(page.controls(each) or page.control_of(each) for each in items)
            called = sum(has_word(hints, each) for each in thing.words)
            return alike, linked, called, len(items) > 2, sum(each.area for each in boxes) * len(items) ** 0.5

        areas = self._areas(thing) if thing.places and area == page.whole else [area]
        groups = [each for one in areas[:1] for each in self._scene.collections(thing.kind, one)]
        for items in sorted(groups, key=worth, reverse=True):
            # As in "the first product on sale".
            fitting = [each for each in items if words[1:] and share_in(words, page.text(each)) >= 0.5]
            if found_here := nth.at_its_place(fitting or list(items)):
                return found_here
        return []

    def _in(self, thing: Thing, area: Span) -> list[int]:
        if thing.kind == "page" and is_home(" ".join(each.text for each in thing.terms)):
            return self._labelled(Thing("link", (Term("Home", "quoted"),)), area) + self._logos(
                Thing("logo"), area
            )
        if thing.kind == "logo":
            return self._logos(thing, area)
        described = bool(thing.names or describing(thing.terms, labels=True))
        labelled = self._labelled(thing, area) if described else []
        if thing.kind in _BOXES:
            by_place = not thing.names and (thing.ordinal or thing.parts or not labelled)
            boxes = self._boxes(replace(thing, places=()), area) if by_place or thing.names else []
            handles = [index for box in boxes for index in self._handles(box)]
            return (
                handles
                if by_place
                else self._opener(thing, labelled, boxes) + thing.at_its_place(labelled) + handles
            )
        if (
            labelled
            or thing.names
            or (described and not (thing.ordinal or thing.kind in ("heading", "image", "text")))
        ):
            return thing.at_its_place(labelled)
        return self._of_its_kind(thing, area)

    def _logos(self, thing: Thing, area: Span) -> list[int]:
        """A link that merely has the site's name among its words comes last."""
        page, named = (
            self._page,
            self._labelled(replace(thing, terms=thing.names), area) if thing.names else [],
        )
        exact = [
            each
            for each in named
            if squashed(page.text(Span.of(page.nodes[each]))) == squashed(thing.names[0].text)
        ]
        return exact + [each.start for each in self._scene.find("logo", area)] + named

    def _opener(self, thing: Thing, labelled: list[int], boxes: list[Span]) -> list[int]:
        """The name of a card is often plain text, over the link that opens it."""
        page = self._page
        if (
            thing.kind not in ("card", "item")
            or not (labelled and boxes)
            or page.control_of(Span.of(page.nodes[labelled[0]]))
        ):
            return []
        controls = page.controls(boxes[0])
        return [each.index for each in controls if each.role in ("link", "other") and len(controls) <= 3]

    def _of_its_kind(self, thing: Thing, area: Span) -> list[int]:
        page, kind = self._page, _CLICKED_AS.get(thing.kind, thing.kind)
        spans = [] if kind in ("content", "url", "message") else self._scene.find(kind, area)
        spans = [each for each in spans if self._scene.is_content(each, area)] or spans

        def is_typical(span: Span) -> bool:
            node = page.nodes[span.start]
            if kind == "button":
                return node.role == "button" or page.is_framed(node)
            if kind == "tab":
                return node.aria == "tab" or has_word(hint_stems(node.hints), "tab")
            return kind in ("heading", "image") and bool(page.control_of(span))

        if kind == "heading" and not spans:
            return self._handles(area)
        return thing.at_its_place([each.start for each in list(filter(is_typical, spans)) or spans])

    def _handles(self, box: Span) -> list[int]:
        """What a person would click in a card: its linked title, else its first link, else the card."""
        page = self._page
        titles = [
            each.span.start
            for each in page.lines(box)
            if page.is_heading(each) and page.control_of(each.span)
        ]
        controls = [each for each in page.controls(box) if each.role not in FIELD_ROLES]
        links = sorted(controls, key=lambda each: each.role == "button")
        return titles + [each.index for each in links + page.leaves(box)[:1]]

    def _labelled(self, thing: Thing, area: Span) -> list[int]:
        """Best first or, for an ordinal to pick from, the best few in their order."""
        page = self._page
        if thing.kind in _FIELDS:
            candidates = [each for each in page.controls(area) if each.role in FIELD_ROLES]
        else:
            choices = ("dropdown", "checkbox") if thing.kind in ("menu", "option", "name") else ()
            candidates = [
                each for each in page.controls(area) if each.role not in FIELD_ROLES or each.role in choices
            ]
            # Any element may have a click handler that only its script knows of.
            plain = (each for each in page.leaves(area) if 0 < len(each.text or each.picture) < 200)
            candidates += [each for each in plain if not page.control_of(Span.of(each))]
        places = (place for _, place in thing.places if place.kind not in LANDMARKS)
        anchors = [span for each in places for span, _ in self._judge.instances(each, page.whole)][:20]
        fits = ((self._likeness(each, thing), each) for each in candidates)
        best = sorted(
            (-round(fit + self._bonus(node, thing, anchors), 2), node.index) for fit, node in fits if fit > 0
        )
        if thing.ordinal:
            return sorted(index for score, index in best if score <= best[0][0] + 0.6)
        return [index for _, index in best]

    def _likeness(self, node: Node, thing: Thing) -> float:
        """Of its label: 4 if it is the name, about 3 if it has the name or all the words, and else less."""
        text, words = self._page.text(Span.of(node)), describing(thing.terms, labels=True)
        labels, inner = (
            [each for each in (text, *self._page.labels(node)) if each],
            self._page.nodes[node.index : node.end][:8],
        )
        said = stems(" ".join(labels))
        hints = hint_stems(" ".join([*(each.hints for each in inner), _SIGNS.get(text.lower(), "")]))
        own, hinted = (
            sum(bool(stems(each) & known) or 0.7 * has_word(known, each) for each in words)
            / max(1, len(words))
            for known in (said, hints)
        )
        described, length = max(own, 0.8 * hinted) + 0.1 * min(own, hinted), min(0.5, len(text) / 250)
        if not thing.names:
            return 3 * described - length if max(own, hinted) >= 0.3 and (node.role or len(text) <= 40) else 0
        names = [each.text for each in thing.names]
        wholes = squashed("".join(names)), squashed("".join(each.text for each in thing.terms))
        if any(squashed(each) in wholes and (wholes[0] or each.strip() == names[0]) for each in labels):
            return 4 + described / 2
        # A card's name may be quoted together with the line under it, as in "Sales | Leads, Quotes".
        firsts = [re.split(r"\s+[|–—]\s+", each)[0] if thing.kind in _BOXES else each for each in names]
        if all(has_phrase(" ".join(labels), each) for each in firsts):
            return 3 + described / 2 - length
        known = said if _is_lettered(text) else said | hints
        loose = thing.kind == "icon" or all(each.form == "proper" for each in thing.names)
        wanted = content_words(" ".join(names))
        return (
            1.5 + described / 2 - length
            if loose and wanted and all(has_word(known, each) for each in wanted)
            else 0
        )

    def _bonus(self, node: Node, thing: Thing, anchors: list[Span]) -> float:
        """For being a control of the right sort, and for lying where it is said to."""
        page, span, box = self._page, Span.of(node), node.box
        role = {"select": "dropdown", "menu": "dropdown"}.get(thing.kind, thing.kind)
        bonus = 1.2 * bool(node.role) + 0.3 * (node.role == role)
        if thing.kind in ("icon", "image"):
            bonus += any(each.picture for each in page.leaves(span)) + 0.5 * (
                not _is_lettered(page.text(span))
            )
        if thing.kind in ("card", "row", "column", "heading") or (
            thing.kind == "button" and page.is_framed(node)
        ):
            bonus += 1.3 * self._scene.is_content(span, page.whole)
        across, down = box.x / page.viewport.width, min(1, box.y / max(1, page.nodes[0].box.height))
        sides = {"left": 1 - across, "right": across, "top": 1 - down, "upper": 1 - down, "bottom": down}
        gaps = (
            math.hypot(
                max(0, each.x - box.right, box.x - each.right),
                max(0, each.y - box.bottom, box.y - each.bottom),
            )
            for each in map(page.box, anchors)
        )
        return (
            bonus
            + 0.2 * sum(sides.get(each, 0) for each in thing.states)
            + _NEAR / (_NEAR + min(gaps, default=math.inf))
        )


def _is_lettered(text: str) -> bool:
    return bool(re.search(r"[^\W\d]{2}", text))
