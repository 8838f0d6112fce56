"""The header, sidebars, footer and floating panels of a page, by their shape. Tags only help."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from web2code_gym.browser.live.survey import Node
from web2code_gym.verifier.grounding.page import FIELD_ROLES, Line, Page, Span, abreast

_WIDE, _NARROW = 0.4, 0.36
_TALLEST_BAR, _TALLEST_FOOTER, _LONGEST_LABEL = 230, 520, 40
_NO_MAIN_MENU = re.compile(r"breadcrumb|pagina|pager|\btab|pills|filter", re.I)
_COPYRIGHT = re.compile(r"©|copyright|all rights reserved", re.I)


@dataclass(frozen=True)
class Landmarks:
    headers: list[Span]
    sidebars: list[Span]
    footers: list[Span]
    dialogs: list[Span]
    menus: list[Span]
    """Panels of links that float over the page."""
    shell: list[Span]
    """What the pages of a site share. The rest is a page's own content."""

    def in_shell(self, span: Span) -> bool:
        return any(each.holds(span) for each in self.shell)

    def content(self, page: Page, scope: Span) -> list[Line]:
        """Within a part of the shell, all its lines."""
        return [each for each in page.lines(scope) if self.in_shell(scope) or not self.in_shell(each.span)]


def find_landmarks(page: Page) -> Landmarks:
    dialogs = _outermost(page, _is_dialog)
    sidebars = [each for each in _outermost(page, _is_sidebar) if not any(one.holds(each) for one in dialogs)]
    headers = _outermost(page, _is_header)
    footers = _outermost(page, _is_footer) or _footer_by_its_words(page)
    sidebars = [each for each in sidebars if not any(one.holds(each) for one in headers + footers)]
    side_menus = [each for each in sidebars if _is_side_menu(page, each)]
    menus = [each for each in _outermost(page, _is_menu) if each not in headers + sidebars]
    return Landmarks(headers, sidebars, footers, dialogs, menus, headers + side_menus + footers)


def _outermost(page: Page, fits: Callable[[Page, Node], bool]) -> list[Span]:
    found: list[Span] = []
    for node in page.elements(page.whole):
        if (
            node.tag not in ("html", "body")
            and not (found and node.index < found[-1].end)
            and fits(page, node)
        ):
            found.append(Span.of(node))
    return found


def _link_share(page: Page, span: Span) -> float:
    texts = [each for each in page.leaves(span) if each.text]
    linked = sum(len(each.text) for each in texts if page.control_of(Span.of(each)))
    return linked / max(1, sum(len(each.text) for each in texts))


def _is_side_menu(page: Page, span: Span) -> bool:
    """Mostly links of one line each. A list of messages or of posts may stand at the side too."""
    links = [each for each in page.controls(span) if page.lines(Span.of(each))]
    plain = sum(len(page.lines(Span.of(each))) == 1 for each in links) > len(links) / 2
    at_the_edge = page.nodes[span.start].box.x <= 4 and len(links) > 3
    return plain and (at_the_edge or _link_share(page, span) >= 0.45)


def _is_header(page: Page, node: Node) -> bool:
    box, span = node.box, Span.of(node)
    marked = node.tag == "nav" or node.aria in ("navigation", "banner") or "navbar" in node.hints.lower()
    if (
        box.width < _WIDE * page.viewport.width
        or box.height > _TALLEST_BAR
        or box.y > (420 if marked else 130)
    ):
        return False
    lines, controls = page.lines(span), page.controls(span)
    # What overflows it is its own, unless that is a menu which has dropped down.
    if not marked and box.height < 20 and page.box(span).height > _TALLEST_BAR:
        return False
    if _NO_MAIN_MENU.search(node.hints) or sum(each.role in FIELD_ROLES for each in controls) > 3:
        return False
    if marked:
        return True
    above = [
        each
        for each in page.leaves(Span(0, node.index))
        if each.box.bottom <= box.y and each.box.overlap(box._replace(y=0)).width
    ]
    labels = [each for each in lines if len(each.text) <= _LONGEST_LABEL]
    titles = [each for each in lines if each.size >= 22 and not page.control_of(each.span)]
    if titles and (above or len(controls) < 3):
        return False
    in_a_row = sum(abreast(each.box, labels[-1].box) for each in labels) >= 2 if labels else False
    return (len(controls) >= 2 and (_link_share(page, span) > 0.4 or not above)) or (
        not above and (in_a_row or bool(controls))
    )


def _is_sidebar(page: Page, node: Node) -> bool:
    box, span = node.box, Span.of(node)
    if not 48 <= box.width <= _NARROW * page.viewport.width or len(page.leaves(span)) < 3:
        return False
    if max(box.height, page.box(span).height) < 120 or node.tag in ("td", "th", "li", "form", "a"):
        return False
    marked = node.tag in ("aside", "nav") or re.search(r"side-?(?:bar|nav)", node.hints, re.I)
    if node.position in ("fixed", "absolute"):
        edge = box.x <= 4 or box.right >= page.viewport.width - 24
        return bool(marked and "dropdown" not in node.hints) or (edge and box.height >= 200)
    others = (each.box for each in page.children(page.nodes[node.parent]) if each is not node and each.tag)
    wider = [
        each
        for each in others
        if each.width >= 1.7 * box.width and min(each.bottom, box.y + 400) - max(each.y, box.y) > 20
    ]
    return bool(marked) or (bool(wider) and wider[0].width >= 0.28 * page.viewport.width)


def _is_footer(page: Page, node: Node) -> bool:
    marked = (
        node.tag == "footer"
        or node.aria == "contentinfo"
        or re.search(r"(?<![a-z]-)footer|(?:page|site|main|sticky)-footer", node.hints, re.I)
    )
    if not marked or node.box.width < 0.3 * page.viewport.width or node.box.height > 2 * _TALLEST_FOOTER:
        return False
    lower = [each for each in page.lines(Span(node.end, len(page.nodes))) if each.box.y >= node.box.bottom]
    # A footer of links may stand over one with the small print.
    others = [each for each in lower if all(one.tag != "footer" for one in page.lineage(each.span.start))]
    return len(others) <= 3 and node.box.y > 0


def _footer_by_its_words(page: Page) -> list[Span]:
    lines = page.lines(page.whole)
    if not (last := [each for each in lines[-6:] if _COPYRIGHT.search(each.text)]):
        return []
    footer = last[0].span
    for node in page.lineage(footer.start):
        span = Span.of(node)
        titled = any(each.size >= 26 for each in page.lines(span))
        box = page.box(span)
        if (
            box.height > _TALLEST_FOOTER
            or box.y < 150
            or titled
            or sum(each.role == "field" for each in page.controls(span)) > 1
        ):
            break
        footer = Span.around([footer, span])
    return [footer]


def _is_dialog(page: Page, node: Node) -> bool:
    if node.tag == "dialog" or node.aria in ("dialog", "alertdialog"):
        return any(each.position in ("fixed", "absolute") for each in page.lineage(node.index))
    span = Span.of(node)
    if node.position != "fixed" or not any(each.in_view for each in page.leaves(span)):
        return False
    width, height = page.viewport
    box = node.box
    middle = box.x < width / 2 < box.right and box.y < height / 2 < box.bottom
    drawer = box.height > 0.9 * height and box.right >= width - 20 and box.width < width / 2
    # An application's frame may be fixed too, but nothing lies under it.
    outside = page.leaves(Span(0, span.start)) + page.leaves(Span(span.end, len(page.nodes)))
    covers = any(each.text and each.box.overlap(box).area for each in outside) or (
        box.width < 0.9 * width and middle
    )
    return (middle or drawer) and covers and any(each.text or each.picture for each in page.leaves(span))


def _is_menu(page: Page, node: Node) -> bool:
    if node.position not in ("absolute", "fixed") or not (node.fill or page.is_framed(node)):
        return False
    small = node.box.height < 0.9 * page.viewport.height and node.box.y > 10
    return small and bool(page.lines(Span.of(node))) and len(page.leaves(Span.of(node))) > 1
