"""Guesses which parts of a region's source no picture shows. Only a render can confirm a guess."""

import re
from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

from web2code_gym.browser import Browser, Snapshot
from web2code_gym.corruption.css_spans import DeclarationSpan, RuleSpan, read_declarations
from web2code_gym.corruption.html_spans import Node, Span, pair_with_layout, read_comments
from web2code_gym.rewards.appearance.scene import scene_of, spelling
from web2code_gym.workspace import Edit, Workspace, apply_edits

_LEAST_SIDE = 2
_WITHOUT_A_BOX = re.compile("br|wbr|col|colgroup|source")
_UNDRAWN_IN_A_DRAWING = re.compile("title|desc|metadata")
_DRAWN_ATTRIBUTE = re.compile(
    "class|id|style|src|width|height|(col|row)?span|type|value|placeholder|checked|selected|open|start|dir"
    "|v?align|(bg)?color|background|border|cell(padding|spacing)|face|size|rows|cols|nowrap|[hv]space"
)
_NAMING = "alt", "aria-label", "for"
_NEVER_DRAWN = re.compile("(aria|data)-.*|role|focusable|xmlns.*|version")
_UNDRAWN_PROPERTY = re.compile(
    r"(-\w+-)?(cursor|transition.*|user-select|pointer-events|will-change|touch-action|tap-highlight-color)"
)
_OTHER_PSEUDO_ELEMENT = re.compile("::(?!before|after)|:first-l")
_IDLE = files(__package__).joinpath("idle.js").read_text(encoding="utf-8")
_WORD = re.compile(r"[\w-]+")


class Cut(NamedTuple):
    edits: tuple[Edit, ...]
    smaller: tuple["Cut", ...] = ()
    """What to try instead if the whole of it shows."""


def removal(html: str, span: Span) -> Edit:
    """With its line, if it has one to itself."""
    line = html.rfind("\n", 0, span.start)
    alone = line >= 0 and html[line : span.start].isspace() and html.startswith("\n", span.end)
    return Edit(line if alone else span.start, span.end, "")


def content(html: str, nodes: list[Node], region: Span, render: Snapshot) -> Iterator[Cut]:
    """Comments, and the elements and texts that paint nothing."""
    layout, paint = render.layout, render.paint()
    pair_with_layout(nodes, layout)
    legible = "".join(scene_of(render).spellings)
    speaking = {each.element for each in paint.texts if spelling(each.text) in legible}
    painting = speaking | {
        each.element
        for each in paint.surfaces
        if min(each.rect[2] - each.rect[0], each.rect[3] - each.rect[1]) >= 1
        and max(each.rect[2] - each.rect[0], each.rect[3] - each.rect[1]) > _LEAST_SIDE
    }
    children: dict[int | None, list[int]] = defaultdict(list)
    for at, each in enumerate(nodes):
        children[each.parent].append(at)

    def cut(span: Span, *smaller: Cut) -> Cut:
        return Cut((removal(html, span),), smaller)

    def visit(at: int, in_drawing: bool) -> tuple[bool, list[Cut]]:
        """Whether the element shows, and what may go of it."""
        each = nodes[at]
        if in_drawing:
            return True, [cut(each.outer)] if _UNDRAWN_IN_A_DRAWING.fullmatch(each.tag) else []
        found = [visit(child, each.tag == "svg") for child in children[at]]
        inside = [one for _, cuts in found for one in cuts]
        inside += [cut(text) for text in each.texts if each.element not in speaking]
        has_box = each.element is not None and layout[each.element].box is not None
        if each.element in painting or (each.tag != "svg" and any(shows for shows, _ in found)):
            return True, inside
        # What is empty but takes up room shows as room.
        if (has_box and not inside) or _WITHOUT_A_BOX.fullmatch(each.tag):
            return False, []
        return False, [cut(each.outer, *inside)]

    for at, each in enumerate(nodes):
        if each.start_tag.start >= region.start and each.outer.end <= region.end:
            yield from visit(at, False)[1]
            break


def comments(html: str, region: Span) -> Iterator[Cut]:
    if edits := tuple(removal(html, each) for each in read_comments(html, region)):
        yield Cut(edits)


def attributes(nodes: list[Node], region: Span, *, keep_names: bool = False) -> Iterator[Cut]:
    """A link keeps an `href`, which gives it its look, but not its address."""
    by_name: dict[str, list[Edit]] = defaultdict(list)
    for each, in_drawing in _elements(nodes, region):
        for name, value, span in each.attributes.values():
            if keep_names and name in _NAMING:
                continue
            if name == "href" and each.tag == "a":
                by_name[name].append(Edit(*value, "#"))
            elif _NEVER_DRAWN.fullmatch(name) or not (in_drawing or _DRAWN_ATTRIBUTE.fullmatch(name)):
                by_name[name].append(Edit(*span, ""))
    return map(_all_or_each, by_name.values())


def names(html: str, nodes: list[Node], region: Span, css: str) -> Iterator[Cut]:
    """Classes and ids that no rule mentions."""
    used = set(_WORD.findall(css.replace("\\", ""))).union(re.findall(r"#([\w-]+)", region.of(html)))
    edits = []
    for each, _ in _elements(nodes, region):
        for name, value, span in each.attributes.values():
            if name in ("class", "id"):
                kept = " ".join(
                    name for name in value.of(html).split() if used.issuperset(_WORD.findall(name))
                )
                if not kept or kept != value.of(html):
                    edits.append(Edit(*value, kept) if kept else Edit(*span, ""))
    if edits:
        yield _all_or_each(edits)


def declarations(html: str, rule: RuleSpan, variables: set[str]) -> Iterator[Cut]:
    """Those of behaviour, and the variables that nothing reads."""
    undrawn = [
        each
        for each in read_declarations(html, rule.body)
        if _UNDRAWN_PROPERTY.fullmatch(each.name)
        or (each.name.startswith("--") and each.name not in variables)
    ]
    return _without(html, rule, undrawn)


def overridden(page: Workspace, rules: list[RuleSpan], browser: Browser) -> Iterator[Cut]:
    """Declarations that lose to others, or say what holds anyway."""
    html = page.html
    rules = [rule for rule in rules if not _OTHER_PSEUDO_ELEMENT.search(html, *rule.span)]
    found = [list(read_declarations(html, rule.body)) for rule in rules]
    bodies = (rule.body.start for rule in rules)
    marks = [Edit(at, at, f"--rule-number: {number};") for number, at in enumerate(bodies)]
    asked = [
        (rule.subject, [each.span.of(html) for each in own]) for rule, own in zip(rules, found, strict=True)
    ]
    idle = browser.inspect(page.with_html(apply_edits(html, marks)), _IDLE, asked) if rules else []
    for rule, own, positions in zip(rules, found, idle, strict=True):
        yield from _without(html, rule, [own[at] for at in positions])


def _without(html: str, rule: RuleSpan, gone: list[DeclarationSpan]) -> Iterator[Cut]:
    if gone:
        cut = _all_or_each([Edit(*each.span, "") for each in gone])
        emptied = len(gone) == len(list(read_declarations(html, rule.body)))
        yield Cut((removal(html, rule.span),), cut.smaller) if emptied else cut


def _all_or_each(edits: list[Edit]) -> Cut:
    return Cut(tuple(edits), tuple(Cut((edit,)) for edit in edits) if len(edits) > 1 else ())


def _elements(nodes: list[Node], region: Span) -> Iterator[tuple[Node, bool]]:
    """Each with whether it is part of a drawing."""
    drawing_end = 0
    for each in nodes:
        if region.start <= each.start_tag.start < region.end:
            drawing_end = max(drawing_end, each.outer.end if each.tag == "svg" else 0)
            yield each, each.start_tag.start < drawing_end
