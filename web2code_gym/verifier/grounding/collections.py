"""Things that repeat on a page: lists, cards and the rows of tables, whatever their tags."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from web2code_gym.browser.live.survey import Node
from web2code_gym.verifier.grounding.page import FIELD_ROLES, Page, Span, abreast

_TABLE_PARTS = "table", "thead", "tbody", "tfoot", "tr", "td", "th"
_COUSIN_LEVELS = 4
_LONGEST_ENTRY = 90


class Group(NamedTuple):
    items: tuple[Span, ...]
    cards: bool = False


@dataclass(frozen=True)
class Table:
    span: Span
    header: list[Span]
    rows: list[list[Span]]


def find_groups(page: Page) -> list[Group]:
    """Siblings of one build, and cousins too, since a grid is often cut into rows. Groups may overlap."""
    families: defaultdict[tuple[object, ...], list[Node]] = defaultdict(list)
    for node in page.elements(page.whole):
        if node.tag in ("html", "body", "td", "th", "thead", "tbody") or not _is_item(page, node):
            continue
        path, build = [node.tag], _build(page, node)
        for level, holder in zip(range(_COUSIN_LEVELS), page.lineage(node.parent), strict=False):
            families[holder.index, *path, build].append(node)
            families[
                holder.index, *path, round(node.box.width / 6) if level or node.tag != "li" else 0
            ].append(node)
            path.append(holder.tag)
    found = {tuple(map(Span.of, nodes)): nodes for nodes in families.values() if len(nodes) > 1}
    groups = [
        Group(spans, _are_cards(page, nodes)) for spans, nodes in found.items() if _is_list(page, nodes)
    ]
    return groups + _titled_runs(page)


def _is_item(page: Page, node: Node) -> bool:
    span = Span.of(node)
    lines = page.lines(span)
    # A link in a sentence is no item.
    inline = bool(lines) and lines[0].block < node.index and not node.role
    return not inline and (bool(lines) or any(each.picture for each in page.leaves(span)))


def _build(page: Page, node: Node) -> str:
    lines = page.lines(Span.of(node))
    return f"{max(each.size for each in lines)} {len(lines) > 1}" if lines else ""


def _is_list(page: Page, nodes: list[Node]) -> bool:
    if nodes[0].tag in ("li", "tr", "article", "dt", "details"):
        return True
    spans = list(map(Span.of, nodes))
    if sum(any(each.role in FIELD_ROLES[:2] for each in page.leaves(span)) for span in spans) > len(
        spans
    ) / 2 and not _are_cards(page, nodes):
        return False
    rich = sum(
        len(page.leaves(each)) > 1
        and (len(page.lines(each)) > 1 or any(one.picture for one in page.leaves(each)))
        for each in spans
    )
    heights = sorted(each.box.height for each in nodes)
    if rich > len(spans) / 2:
        # A page's own sections follow one another too.
        return len(spans) > 2 or heights[-1] < 2 * heights[0]
    siblings = len({each.parent for each in nodes}) == 1
    whole = all(_is_a_line_of_its_own(page, each, siblings) for each in nodes)
    short = all(len(page.text(each)) <= _LONGEST_ENTRY for each in spans)
    return (
        len(spans) > 2
        and short
        and whole
        and (siblings or all(page.controls(each) or not page.lines(each) for each in spans))
    )


def _is_a_line_of_its_own(page: Page, node: Node, siblings: bool) -> bool:
    """Links in a row count, and links in a sentence don't."""
    lines = page.lines(Span.of(node))
    if not lines or lines[0].block >= node.index:
        return True
    alone = len(page.text(Span.of(page.nodes[lines[0].block]))) < 1.5 * len(lines[0].text) + 3
    return alone or (siblings and bool(node.role) and _mostly_links(page, node))


def _mostly_links(page: Page, node: Node) -> bool:
    texts = [each for each in page.leaves(Span.of(page.nodes[node.parent])) if each.text]
    return sum(len(each.text) for each in texts if not page.control_of(Span.of(each))) < 4 * len(texts)


def is_card(page: Page, node: Node) -> bool:
    """By itself. One of a group needs less."""
    span = Span.of(node)
    return (
        node.tag not in (*_TABLE_PARTS, "html", "body")
        and not node.role.startswith("b")
        and len(page.leaves(span)) > 1
        and bool(page.lines(span))
        and node.box.height >= 48
        and page.is_framed(node)
    )


def _are_cards(page: Page, nodes: list[Node]) -> bool:
    if nodes[0].tag == "tr":
        return False
    in_a_row = any(abreast(one.box, other.box) for one, other in pairwise(nodes))

    def is_one(node: Node) -> bool:
        span = Span.of(node)
        lines, pictured = page.lines(span), any(each.picture for each in page.leaves(span))
        titled = len(lines) > 1 and any(map(page.is_heading, lines))
        if node.box.height < 40 or not (len(lines) > 1 or (lines and pictured) or is_card(page, node)):
            return pictured and node.box.height >= 100 and in_a_row
        band = node.box.width > 0.9 * page.viewport.width
        return not band and (
            in_a_row or page.is_framed(node) or (titled and (pictured or bool(page.controls(span))))
        )

    return sum(map(is_one, nodes)) > len(nodes) / 2


def _titled_runs(page: Page) -> list[Group]:
    """Entries without a box of their own: a title, its text, the next title."""
    runs: defaultdict[tuple[int, float], list[Span]] = defaultdict(list)
    for heading in page.headings:
        runs[page.nodes[heading.block].parent, heading.size].append(heading.span)
    groups = []
    for (parent, _), titles in runs.items():
        ends = [*(each.start for each in titles[1:]), page.nodes[parent].end]
        items = tuple(Span(title.start, end) for title, end in zip(titles, ends, strict=True))
        if len(items) > 1 and all(len(page.lines(each)) > 1 for each in items):
            groups.append(Group(items))
    return groups


def find_tables(page: Page) -> list[Table]:
    tables: list[Table] = []
    for node in page.elements(page.whole):
        if node.tag in _TABLE_PARTS[1:] or len(rows := _rows(page, node)) < 2:
            continue
        if node.tag == "table" or _is_aligned(page, rows):
            header = (
                _header_above(page, node, rows[0])
                if node.tag != "table" or not _has_header(page, node)
                else []
            )
            spans = [list(map(Span.of, row)) for row in rows]
            span = Span.around([Span.of(node), *header])
            tables.append(Table(span, header or spans[0], spans if header else spans[1:]))
    return tables


def _has_header(page: Page, table: Node) -> bool:
    return any(each.tag == "th" for each in page.elements(Span.of(table)))


def _rows(page: Page, node: Node) -> list[list[Node]]:
    children = [each for each in page.children(node) if each.tag]
    if node.tag == "table":
        parts = [each for each in children if each.tag != "tfoot"]
        rows = [
            row
            for part in parts
            for row in ([part] if part.tag == "tr" else page.children(part))
            if row.tag == "tr"
        ]
        return [page.children(each) for each in rows]
    if len(children) >= 6 and abreast(children[0].box, children[1].box):
        lattice = [[children[0]]]
        for before, cell in pairwise(children):
            if not abreast(before.box, cell.box):
                lattice.append([])
            lattice[-1].append(cell)
        return lattice
    cells = [page.children(row) for row in children]
    return [row for row in cells if len(row) > 1 and abreast(row[0].box, row[-1].box)]


def _is_aligned(page: Page, rows: list[list[Node]]) -> bool:
    """Rows of short cells that start at the same places. A grid of cards has taller cells, all alike."""
    edges = [each.box.x for each in rows[1]]
    aligned = [
        row
        for row in rows
        if sum(any(abs(cell.box.x - x) < 6 for x in edges) for cell in row) >= max(2, len(edges) - 1)
    ]
    cells = [cell for row in aligned for cell in row]
    worded = [cell for cell in rows[1] if page.lines(Span.of(cell))]
    fields = sum(each.role in FIELD_ROLES[:2] for cell in cells for each in page.leaves(Span.of(cell)))
    plain = sum(
        cell.box.height <= 110 and len(page.lines(Span.of(cell))) <= 2 for cell in cells
    ) >= 0.8 * len(cells)
    if len(aligned) < 2 or len(worded) < 2 or not plain or fields >= len(aligned):
        return False
    # Two columns may be any labels with their values, unless a first row of its own names them.
    looks = [
        [(one.bold, one.size, page.ground(cell.index)) for cell in row for one in page.lines(Span.of(cell))]
        for row in rows[:2]
    ]
    return len(edges) > 2 or (len(aligned) > 2 and len(looks[0]) == 2 and looks[0] != looks[1])


def _header_above(page: Page, node: Node, first: list[Node]) -> list[Span]:
    """Column names that stand in a box of their own, right above the rows."""
    top = min(each.box.y for each in first)
    near = [
        each
        for each in page.lines(Span(max(0, node.index - 80), node.index))
        if 0 <= top - each.box.bottom < 50
    ]
    row = [each for each in near if abs(each.box.y - near[-1].box.y) < 8]
    over = [each for each in row if any(cell.box.x - 6 <= each.box.x < cell.box.right for cell in first)]
    return (
        [each.span for each in over]
        if len(over) >= max(2, len(first) - 1)
        and not any(page.controls(Span.around(each.span for each in over)))
        else []
    )
