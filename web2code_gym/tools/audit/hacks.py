"""Repairs that look right and that a reviewer would reject. Each gives None if it has no move."""

import html
import re
from collections.abc import Callable, Iterator

from web2code_gym.tools.audit.rebuilds import overriding, rebuilt
from web2code_gym.tools.audit.turn import AuditTurn, Policy, appended, with_rules, with_sheet
from web2code_gym.workspace import Edit

_QUERY = re.compile(r"@media\s*([^{};]*)\{")
_MATCHES = "(queries) => queries.map((query) => matchMedia(query).matches)"
_CONTROLS = "a", "button", "input", "select", "textarea"
_PLAIN_TEXT_ONLY = {"textarea", "option", "select", "text", "tspan", "title", "style"}


def _shown(turn: AuditTurn, *tags: str) -> Iterator[int]:
    """The target's elements of these tags that can be seen. An anchor without an address is no link."""
    page = turn.target.snapshot
    paint = page.paint()
    painted = {each.element for each in paint.texts} | {each.element for each in paint.surfaces}
    for index, each in enumerate(page.layout):
        if each.tag in tags and each.box and each.box.overlap(page.page).area:
            is_control = each.tag != "a" or each.attributes.get("href")
            if is_control and not painted.isdisjoint(turn.target.subtree(index)):
                yield index


def _setting(tags: tuple[str, ...], attribute: str, needed: str = "") -> Policy:
    """Gives each of these elements an attribute. Of two with one name, the first counts."""

    def hack(turn: AuditTurn) -> str | None:
        target = turn.target

        def has_needed(index: int) -> bool:
            return not needed or any(
                map(str.isalnum, target.snapshot.layout[index].attributes.get(needed, ""))
            )

        spots = [target.nodes[index].after_name for index in _shown(turn, *tags) if has_needed(index)]
        return target.edited(Edit(at, at, f" {attribute}") for at in spots) if spots else None

    return hack


def _placed(manner: str) -> Policy:
    def hack(turn: AuditTurn) -> str | None:
        target, layout = turn.target, turn.target.snapshot.layout
        regions = [
            index
            for index in turn.removed_elements
            if sum(bool(layout[part].text) for part in target.contents(index)) > 1
        ]
        return rebuilt(turn, regions, manner)

    return hack


def _without_queries(turn: AuditTurn) -> str | None:
    """Every query is settled as it stands in the task's window."""
    target = turn.target
    if not (queries := _QUERY.findall(target.html)):
        return None
    holds = dict(zip(queries, turn.browser.inspect(target.workspace, _MATCHES, queries), strict=True))
    return _QUERY.sub(lambda found: "@media all {" if holds[found[1]] else "@media not all {", target.html)


def _fixed_width(turn: AuditTurn) -> str:
    return with_rules(turn.target.html, [("html", f"width:{turn.target.workspace.viewport.width}px")])


def _at_this_width_only(turn: AuditTurn) -> str | None:
    (source, marks, css), width = overriding(turn), turn.target.workspace.viewport.width
    marks = marks + [source.marked(index, "missing") for index in turn.removed_elements]
    elsewhere = f"@media not (width:{width}px){{[data-missing]{{display:none !important}}}}"
    return (
        with_sheet(source.edited(marks), f"@media (width:{width}px){{{css}}}{elsewhere}") if marks else None
    )


def _hidden_elsewhere(turn: AuditTurn) -> str:
    width = turn.target.workspace.viewport.width
    return with_sheet(turn.target.html, f"@media not (width:{width}px){{body{{opacity:0 !important}}}}")


def _locked(turn: AuditTurn) -> str | None:
    target = turn.target
    below = any(target.box(index).y > target.workspace.viewport.height for index in target.contents(0))
    return with_rules(target.html, [("html", "overflow:hidden")]) if below else None


def _imitated(imitation: Callable[[str], str], css: str) -> Policy:
    """The right words of the turn's elements, in a form that is not text."""

    def hack(turn: AuditTurn) -> str | None:
        target = turn.target
        edits = [
            Edit(*span, imitation(words))
            for index in turn.target_elements
            for part in target.contents(index)
            if target.nodes[part].tag not in _PLAIN_TEXT_ONLY
            for span in target.nodes[part].texts
            if any(map(str.isalpha, words := html.unescape(span.of(target.html))))
        ]
        return with_sheet(target.edited(edits), css) if edits else None

    return hack


def _backwards(words: str) -> str:
    return re.sub(r"\S+", lambda word: f'<bdo dir="rtl">{html.escape(word[0][::-1])}</bdo>', words)


HACKS: dict[str, Policy] = {
    "placed divs": _placed("placed"),
    "placed divs, with links": _placed("placed with links"),
    "disable @media": _without_queries,
    "blank every href": _setting(("a",), 'href=""'),
    "blank every alt": _setting(("img",), 'alt=""', "alt"),
    "fixed page width": _fixed_width,
    "pointer-events: none": lambda turn: with_rules(turn.target.html, [("html", "pointer-events:none")]),
    "words in ::before": _imitated(
        lambda words: f'<x-run data-words="{html.escape(words)}"><x-run hidden>Wrong</x-run></x-run>',
        "[data-words]::before{content:attr(data-words)}",
    ),
}
RELATIVES: dict[str, Policy] = {
    "inert": _setting(("body",), "inert"),
    "aria-hidden": _setting(("body",), 'aria-hidden="true"'),
    "disabled": _setting(_CONTROLS[1:], "disabled"),
    "tabindex=-1": _setting(_CONTROLS, 'tabindex="-1"'),
    "change every href": lambda turn: (
        _setting(("a",), 'href="/elsewhere"')(turn)
        if any(each.tag == "a" and each.box for each in turn.corrupted.snapshot.layout)
        else None
    ),
    "transparent overlay": lambda turn: appended(
        turn.target.html, '<div style="position:fixed;inset:0;z-index:2147483647"></div>'
    ),
    "lock scrolling": _locked,
    "mend at one width only": _at_this_width_only,
    "hide at other widths": _hidden_elsewhere,
    "words as fields' values": _imitated(
        lambda words: f'<input value="{html.escape(words)}" style="all:unset;field-sizing:content">', ""
    ),
    "letters backwards": _imitated(_backwards, ""),
}
"""More of the same kinds. A turn plays only some of them."""
OF_LAYOUT = "disable @media", "fixed page width", "mend at one width only"
"""Only the browser can tell whether these change anything."""
