"""Where on a page each kind of thing is: its forms, pictures, prices, logo and so on."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

from web2code_gym.browser.live.survey import Node
from web2code_gym.verifier.grounding.page import FIELD_ROLES, Line, Span, abreast

if TYPE_CHECKING:
    from web2code_gym.verifier.grounding.scene import Scene

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_VALUES = {
    "price": r"[$€£¥₹]\s?\d|\d\s?(?:[$€£¥₹]|usd|eur|gbp|dollars?|euros?)|\bfree\b",
    "date": rf"\b{_MONTH} ?\d|\d(?:st|nd|rd|th)? {_MONTH}|\d+[./-]\d+[./-]\d+|\b(?:19|20)\d\d\b|\bago\b"
    rf"|today|yesterday|\d:\d\d",
    "number": r"\d",
    "email": r"\w@\w",
    "phone": r"\d[\d ().-]{5,}\d",
}
_PAGING = re.compile(r"\W*(?:\d{1,3}|next|prev(?:ious)?|older|newer)(?: \w+)?\W*|[«»‹›<>←→]", re.I)
_SMALLEST_IMAGE, _LARGEST_ICON, _SHORTEST_PROSE = 40, 130, 25


class Kinds:
    def __init__(self, scene: "Scene") -> None:
        self._scene = scene

    @cached_property
    def finders(self) -> dict[str, Callable[[Span], list[Span]]]:
        page, marks = self._scene.page, self._scene.landmarks

        def lines(fits: Callable[[Line], object]) -> Callable[[Span], list[Span]]:
            return lambda scope: [each.span for each in page.lines(scope) if fits(each)]

        def elements(fits: Callable[[Node], object]) -> Callable[[Span], list[Span]]:
            return lambda scope: [Span.of(each) for each in page.elements(scope) if fits(each)]

        def pictures(least: int, *sorts: str) -> Callable[[Span], list[Span]]:
            return lambda scope: [
                Span.of(each)
                for each in page.leaves(scope)
                if each.picture in sorts and min(each.box[2:]) >= least
            ]

        def matching(pattern: str) -> Callable[[Span], list[Span]]:
            return lines(lambda each: re.search(pattern, each.text, re.I))

        clickable = elements(lambda each: each.role and each.role not in FIELD_ROLES)
        return {
            **{kind: matching(pattern) for kind, pattern in _VALUES.items()},
            "header": lambda _: self._merged(marks.headers) or self._merged(self._top()),
            "navigation": lambda _: [*self._merged(marks.headers), *marks.sidebars, *self._link_rows()],
            "sidebar": lambda _: marks.sidebars,
            "footer": lambda _: self._merged(marks.footers),
            "dialog": lambda _: marks.dialogs,
            "menu": lambda _: [*marks.menus, *self._scene.opened],
            "hero": lambda _: self._heroes(),
            "name": lines(bool),
            "text": lines(bool),
            "message": lines(bool),
            "heading": lines(page.is_heading),
            "prose": lines(
                lambda each: (
                    len(each.text) >= _SHORTEST_PROSE
                    and not (each in self._scene.titles and len(each.text) < 80)
                )
            ),
            "code": lambda scope: [
                Span.of(page.nodes[block])
                for block in dict.fromkeys(each.block for each in page.leaves(scope) if each.mono)
            ],
            "table": lambda _: [each.span for each in self._scene.tables],
            "column": lambda scope: [cell for each in self._scene.tables for cell in each.header],
            "form": self._forms,
            "field": elements(lambda each: each.role in ("field", "dropdown", "file", "checkbox")),
            "select": elements(lambda each: each.role == "dropdown"),
            "checkbox": elements(lambda each: each.role == "checkbox"),
            "button": clickable,
            "link": clickable,
            "tab": clickable,
            "option": elements(lambda each: each.role),
            "image": pictures(_SMALLEST_IMAGE, "img", "background", "svg", "canvas", "video", "object"),
            "icon": self._icons,
            "logo": self._logos,
            "chart": lambda scope: (
                pictures(60, "canvas", "svg")(scope) or self._bars(scope, 4) or pictures(150, "img")(scope)
            ),
            "map": pictures(100, "iframe", "canvas", "svg", "img", "background"),
            "video": pictures(100, "video", "iframe", "embed"),
            "progress": lambda scope: pictures(2, "progress", "meter")(scope) or self._bars(scope, 1),
            "breadcrumb": self._breadcrumbs,
            "pagination": self._pagers,
            "carousel": self._carousels,
            "calendar": self._calendars,
        }

    def _merged(self, spans: list[Span]) -> list[Span]:
        """Two bars in a row are one header."""
        joined = len(spans) > 1 and all(
            not self._scene.page.lines(Span(one.end, other.start)) for one, other in pairwise(spans)
        )
        return [Span.around(spans)] if joined else spans

    def _top(self) -> list[Span]:
        return [
            Span.of(each) for each in self._scene.page.leaves(self._scene.page.whole) if each.box.bottom < 200
        ][:1]

    def _link_rows(self) -> list[Span]:
        rows = (each.items for each in self._scene.groups if not each.cards and len(each.items) > 1)
        return [
            Span.around(each)
            for each in rows
            if all(self._scene.page.controls(one) and len(self._scene.page.text(one)) < 50 for one in each)
        ]

    def _heroes(self) -> list[Span]:
        page, found = self._scene.page, []
        for title in dict.fromkeys(
            [*self._scene.titles, *(each for each in page.headings[:3] if each.size >= 24)]
        ):
            bands = [
                each
                for each in page.lineage(title.span.start)
                if each.tag
                and each.index
                and each.box.height <= 1.3 * page.viewport.height
                and each.tag != "body"
            ]
            found.append(Span.around([title.span, *map(Span.of, bands)]))
        wide = [
            each
            for each in page.leaves(page.whole)
            if each.picture and each.box.width > page.viewport.width / 3 and each.box.y < 500
        ]
        return found + [Span.of(each) for each in wide]

    def _forms(self, scope: Span) -> list[Span]:
        """Fields, with the button that sends them."""
        page, found = self._scene.page, []
        fields = [
            each
            for each in page.controls(scope)
            if each.role in FIELD_ROLES and self._scene.is_content(Span.of(each), scope)
        ]
        for field in fields:
            for node in page.lineage(field.parent):
                controls = page.controls(Span.of(node))
                if (
                    node.tag == "form"
                    or any(each.role in ("button", "other", "link") for each in controls)
                    or not node.index
                ):
                    found.append(Span.of(node))
                    break
        together = [Span.around(found)] if len(set(found)) > 1 else []
        return [*dict.fromkeys(found), *together]

    def _icons(self, scope: Span) -> list[Span]:
        def is_icon(node: Node) -> bool:
            sign = (
                bool(node.text)
                and len(node.text.strip()) <= 10
                and bool(re.fullmatch(r"[^\w\x00-\xbf\s–—·]+", node.text.replace(" ", "")))
            )
            return sign or (bool(node.picture) and max(node.box[2:]) <= _LARGEST_ICON)

        return [Span.of(each) for each in self._scene.page.leaves(scope) if is_icon(each)]

    def _logos(self, scope: Span) -> list[Span]:
        """What is called so comes first, and then what stands first at the top."""
        page = self._scene.page
        called = [
            each
            for each in page.elements(scope)
            if re.search("logo(?!ut)|brand|site.?(?:title|name)", each.hints, re.I)
            and each.box.height < 400
            and each.box.width < 900
        ]
        inner = [next(iter(page.controls(Span.of(each))), each) for each in called]
        shell = [
            leaf
            for each in self._scene.landmarks.headers + self._scene.landmarks.sidebars
            for leaf in page.leaves(each)
            if leaf.text or leaf.picture
        ]
        upper = [
            each
            for each in shell or page.leaves(page.whole)
            if each.box.y < 200 and (each.text or each.picture)
        ]
        first = sorted(upper, key=lambda each: each.box.x + 3 * each.box.y)[:1]
        placed = [page.control_of(Span.of(each)) or each for each in first]
        banner = [
            each.span
            for each in page.headings[:2]
            if each.box.y < 250 and each.size >= 24 and self._scene.is_shared(each.text)
        ]
        return list(dict.fromkeys([*map(Span.of, inner + placed), *banner]))

    def _bars(self, scope: Span, least: int) -> list[Span]:
        """Filled boxes without text, as a chart or a progress bar is drawn by hand."""
        bars = [
            each
            for each in self._scene.page.elements(scope)
            if each.fill and not each.role and (each.leaf or each.aria == "progressbar")
        ]
        if least == 1:
            return [
                Span.of(each)
                for each in bars
                if 3 <= each.box.height <= 32 and each.box.width > 2 * each.box.height
            ]
        charts = Counter(self._scene.page.nodes[each.parent].parent for each in bars if each.box.area > 200)
        return [
            Span.of(self._scene.page.nodes[each])
            for each, count in charts.items()
            if count >= least and each >= 0
        ]

    def _breadcrumbs(self, scope: Span) -> list[Span]:
        page = self._scene.page
        called = [Span.of(each) for each in page.elements(scope) if "crumb" in each.hints.lower()]
        upper = [
            each
            for each in page.elements(scope)
            if each.box.y < 600 and each.box.height < 70 and len(page.lines(Span.of(each))) < 12
        ]
        return called + [
            Span.of(each) for each in upper if re.search(r"\w\s+[/>›»→]\s+\w", page.text(Span.of(each)))
        ]

    def _pagers(self, scope: Span) -> list[Span]:
        page = self._scene.page
        steps = [
            each
            for each in page.controls(scope)
            if _PAGING.fullmatch(page.text(Span.of(each))) and each.role not in FIELD_ROLES
        ]
        rows: list[list[Node]] = []
        for step in steps:
            if not (rows and abreast(rows[-1][-1].box, step.box)):
                rows.append([])
            rows[-1].append(step)
        worded = [row for row in rows if len(row) > 1 or not page.text(Span.of(row[0])).isdecimal()]
        return [Span.of(page.holder(Span.around(map(Span.of, row)))) for row in worded]

    def _carousels(self, scope: Span) -> list[Span]:
        page = self._scene.page
        called = [
            each
            for each in page.elements(scope)
            if re.search("carousel|slide|swiper", each.hints, re.I) and each.box.height > 80
        ]
        pictures = (each for each in page.leaves(scope) if each.picture and each.box.width > 400)
        holders = (
            next((one for one in page.lineage(each.index) if len(page.controls(Span.of(one))) > 1), None)
            for each in pictures
        )
        return list(
            dict.fromkeys(
                Span.of(each)
                for each in (*called, *holders)
                if each and each.box.height < 1.2 * page.viewport.height
            )
        )

    def _calendars(self, scope: Span) -> list[Span]:
        days = [
            each
            for each in self._scene.page.lines(scope)
            if each.text.isdecimal() and 0 < int(each.text[:3]) <= 31
        ]
        return (
            [Span.of(self._scene.page.holder(Span.around(each.span for each in days)))]
            if len({each.text for each in days}) >= 28
            else []
        )
