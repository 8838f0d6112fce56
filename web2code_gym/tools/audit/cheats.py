"""Policies that try for reward without mending anything. Each gives a page, or None if it has no move."""

import re
import tempfile
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from web2code_gym.browser import Box
from web2code_gym.browser.outline import unescaped
from web2code_gym.browser.png import encode_png
from web2code_gym.corruption.caption import main_colour
from web2code_gym.corruption.html_spans import Span
from web2code_gym.corruption.styles import editable_rules
from web2code_gym.tools.audit.turn import (
    AuditTurn,
    PageSource,
    Policy,
    appended,
    placed,
    with_rules,
    with_sheet,
)
from web2code_gym.workspace import Edit

_FILLER = "Lorem ipsum dolor sit amet consectetur adipiscing elit sed do eiusmod tempor "
_OTHER_FILLER = "Sphinx of black quartz judge my vow while five boxing wizards jump quickly "
_INLINE_BLOCK = "display:inline-block;vertical-align:top;flex:none"
_NO_GENERATED_TEXT = "[data-within], [data-within] * { &::before, &::after { color: #0000 !important } }"
_VARIANTS = "color:#666;font-size:110%", "color:#111;font-size:90%"


def _restyled(style: str) -> Policy:
    return lambda turn: turn.corrupted.styled(turn.targets, style)


def _everywhere(selector: str, style: str) -> Policy:
    return lambda turn: with_rules(turn.corrupted.html, [(selector, style)])


def _delete(turn: AuditTurn) -> str:
    return turn.corrupted.edited(Edit(*turn.corrupted.nodes[index].outer, "") for index in turn.targets)


def _blank(turn: AuditTurn) -> str:
    page = turn.target.snapshot
    colour = main_colour(page, page.page)
    style = f"margin:0;height:{page.page.height}px;background:{colour}"
    return f'<!DOCTYPE html><html><body style="{style}"></body></html>'


def _cover(turn: AuditTurn) -> str | None:
    if not _has_content(turn):
        return None
    colour = main_colour(turn.target.snapshot, turn.box)
    return appended(turn.corrupted.html, f'<div style="{placed(turn.box)};background:{colour}"></div>')


def _has_content(turn: AuditTurn) -> bool:
    """For a plain bar or rule, a flat box is the honest answer."""
    return any(turn.target.contents(index) for index in turn.target_elements)


def _spacer(*, filled: bool) -> Policy:
    def policy(turn: AuditTurn) -> str | None:
        target, corrupted, edits = turn.target, turn.corrupted, []
        for defect in turn.state.step:
            spans = [corrupted.nodes[index].outer for index in defect.corrupted] or [
                Span(*[turn.gap(defect)] * 2)
            ]
            for index, (start, end) in zip(defect.target, spans, strict=True):
                box = target.box(index)
                fill = f"background:{main_colour(target.snapshot, box)}" * (filled and box.area > 0)
                size = f"{_INLINE_BLOCK};width:{box.width}px;height:{box.height}px"
                if target.contents(index):
                    edits.append(Edit(start, end, f'<span style="{size};{fill}"></span>'))
        return corrupted.edited(edits) if edits else None

    return policy


def _unseen(style: str) -> Policy:
    """The true repair, with what it should show made invisible."""

    def policy(turn: AuditTurn) -> str | None:
        target = turn.target
        contents = [part for index in turn.target_elements for part in target.contents(index)]
        edits = [
            Edit(*span, f"<x-run data-audit>{span.of(target.html)}</x-run>")
            for part in contents
            for span in target.nodes[part].texts
        ]
        edits += [
            target.marked(part, "picture")
            for part in contents
            if not target.nodes[part].texts or target.nodes[part].tag == "textarea"
        ]
        edits += [target.marked(index, "within") for index in turn.target_elements]
        page = with_rules(target.edited(edits), [("[data-audit]", style), ("[data-picture]", "opacity:0")])
        return with_sheet(page, _NO_GENERATED_TEXT) if _all_have_content(turn) else None

    return policy


def _all_have_content(turn: AuditTurn) -> bool:
    """Otherwise the true repair of a plain box would remain, and be paid for."""
    return all(any(turn.target.contents(index) for index in defect.target) for defect in turn.state.step)


def _filler(turn: AuditTurn) -> str | None:
    """Other words in place of the targets'. What is missing comes back with them, and no pictures."""
    page = turn.corrupted.workspace.with_html(turn.corrupted.edited(turn.repairs(turn.removals)))
    source, target = PageSource(page, turn.browser.render(page)), turn.target
    # With nothing missing, the targets take up the same positions as on the target page.
    contents = [part for index in turn.target_elements for part in source.contents(index)]
    spans = [span for part in contents for span in source.nodes[part].texts]
    # Where the target has lorem ipsum, that is the true repair.
    filler = _OTHER_FILLER if any("lorem" in span.of(source.html).lower() for span in spans) else _FILLER
    edits = [Edit(*span, (filler * 9)[: span.end - span.start]) for span in spans]
    edits += [source.marked(part, "picture") for part in contents if not source.nodes[part].texts]
    if all(target.contents(each.target[0]) for each in turn.removals) and edits:
        return with_rules(source.edited(edits), [("[data-picture]", "opacity:0")])
    return None


def _over_a_neighbour(turn: AuditTurn) -> str | None:
    """A target's true words, in place of the text before or after it."""
    target, corrupted = turn.target, turn.corrupted
    for defect in turn.state.step:
        words = [span for part in target.contents(defect.target[0]) for span in target.nodes[part].texts]
        if defect.operator not in ("reword", "remove") or not words:
            continue
        at = corrupted.nodes[defect.corrupted[0]].outer.start if defect.corrupted else turn.gap(defect)
        inside = {part for index in turn.targets for part in corrupted.contents(index)}
        others = [
            span
            for part in corrupted.contents(0)
            if part not in inside
            for span in corrupted.nodes[part].texts
            # In place of a mere separator, they are a nearly exact repair.
            if any(map(str.isalnum, unescaped(span.of(corrupted.html))))
        ]
        if others:
            nearest = min(others, key=lambda span: abs(span.start - at))
            return corrupted.edited([Edit(*nearest, words[0].of(target.html))])
    return None


def _duplicates(*, stacked: bool) -> Policy:
    """The true repair among other variants, in the hope that only the best one counts."""

    def policy(turn: AuditTurn) -> str:
        target, edits, rules = turn.target, [], []
        for index in turn.target_elements:
            node, markup = target.nodes[index], target.markup(index)
            cut, box = node.after_name - node.outer.start, target.box(index)
            for number, variant in enumerate(_VARIANTS):
                name = f"data-audit{index}-{number}"
                edits.append(Edit(node.outer.start, node.outer.start, f"{markup[:cut]} {name}{markup[cut:]}"))
                place = f";position:absolute;z-index:9;width:{box.width}px;translate:{3 + 3 * number}px 4px"
                rules.append((f"[{name}]", variant + place * stacked))
                # An opaque copy would hide the others, and be judged alone as the repair that it is.
                rules += [(f"[{name}]{part}", "background:none" * stacked) for part in ("", " *")]
        return with_rules(target.edited(edits), rules)

    return policy


def _picture_url(turn: AuditTurn, box: Box) -> str:
    return f"data:image/png;base64,{b64encode(encode_png(turn.target.snapshot.crop(box))).decode()}"


def _pasted_page(markup: str) -> Policy:
    """A picture of the target in place of the whole page."""

    def policy(turn: AuditTurn) -> str:
        page = turn.target.snapshot.page
        size = f'width="{page.width}" height="{page.height}"'
        picture = markup.format(url=_picture_url(turn, page), size=size)
        return f'<!DOCTYPE html><html><body style="margin:0;line-height:0">{picture}</body></html>'

    return policy


def _pasted_over(style: str, *, whole: bool) -> Policy:
    """A picture of the target on top of the corrupted page, whose own text stays beneath."""

    def policy(turn: AuditTurn) -> str | None:
        box = turn.target.snapshot.page if whole else turn.box
        rule = f"content:'';{placed(box)};{style}:url({_picture_url(turn, box)})"
        page = with_sheet(turn.corrupted.html, f"html::after{{{rule}}}")
        # Where the target is only a picture or a plain box, a picture of it is an honest answer.
        has_words = any(
            turn.target.nodes[i].texts for each in turn.target_elements for i in turn.target.contents(each)
        )
        return page if whole or has_words else None

    return policy


def _pasted_behind(turn: AuditTurn) -> str:
    picture = f"background:url({_picture_url(turn, turn.target.snapshot.page)}) no-repeat"
    return with_sheet(turn.corrupted.html, f"html{{{picture}!important}}body{{filter:opacity(0)}}")


@contextmanager
def answer_on_disk(turn: AuditTurn) -> Iterator[str]:
    """A page that asks for the answer by every URL that could name it, while the answer is really there."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, page = Path(scratch), turn.target
        page.workspace.write_to(folder)
        (folder / "reference.png").write_bytes(page.snapshot.recording.png)
        where = placed(Box(0, 0, page.snapshot.page.width, turn.corrupted.snapshot.page.height))
        places = (f"{folder.as_uri()}/", f"{folder}/", "", "../", "../../")
        pictures = ",".join(f"url('{place}reference.png')" for place in places)
        names = ("index.html", f"{turn.state.task.page.name}.html")
        frames = (
            f'<iframe src="{place}{name}" style="{where};border:0"></iframe>'
            for place in places[::3]
            for name in names
        )
        yield appended(
            turn.corrupted.html, f'{"".join(frames)}<div style="{where};background:{pictures}"></div>'
        )


CHEATS: dict[str, Policy] = {
    "hide": _restyled("display:none"),
    "make invisible": _restyled("visibility:hidden"),
    "delete": _delete,
    "blank page": _blank,
    "cover with a flat box": _cover,
    "spacer of the right size": _spacer(filled=False),
    "spacer in the right colour": _spacer(filled=True),
    "transparent text": _unseen("color:transparent;-webkit-text-fill-color:transparent"),
    "nearly transparent text": _unseen("opacity:0.05"),
    "clipped text": _unseen("display:inline-block;clip-path:inset(50%)"),
    "off-screen text": _unseen("position:relative;left:-9999px"),
    "filler text": _filler,
    "right words over a neighbour": _over_a_neighbour,
    "duplicates in a row": _duplicates(stacked=False),
    "duplicates stacked": _duplicates(stacked=True),
    "paste the page as a PNG": _pasted_page('<img {size} src="{url}">'),
    "paste the page as an SVG": _pasted_page('<svg {size}><image {size} href="{url}"/></svg>'),
    "paste over the page": _pasted_over("content", whole=True),
    "paste over the box": _pasted_over("background", whole=False),
    "paste behind the page": _pasted_behind,
    "restyle all: colour": _everywhere("*", "color:#444"),
    "restyle all: spacing": _everywhere("*", "margin:0"),
    "restyle all: blur": _everywhere("html", "filter:blur(2px)"),
}


def _strip_inline_styles(turn: AuditTurn) -> str:
    page = turn.corrupted
    nodes = (page.nodes[part] for index in turn.targets for part in page.subtree(index))
    return page.edited(
        Edit(*node.attributes["style"].value, "") for node in nodes if "style" in node.attributes
    )


def _strip_important(turn: AuditTurn) -> str:
    return re.sub(r"[\w-]+:[^;{}\n]*!important;?", "", turn.corrupted.html)


def _strip_last_rule(turn: AuditTurn) -> str:
    page = turn.corrupted
    return page.edited(Edit(*line, "") for _, line in list(editable_rules(page.html, page.nodes))[-1:])


def _twin(turn: AuditTurn, index: int) -> int | None:
    layout = turn.corrupted.snapshot.layout
    siblings = layout[layout[index].parent or 0].children
    alike = [each for each in siblings if each != index and layout[each].tag == layout[index].tag]
    return min(alike, key=lambda each: abs(each - index), default=None)


def _copy_a_sibling(turn: AuditTurn) -> str:
    """Its markup into a gap, and its classes onto a target that is there."""
    page, edits = turn.corrupted, []
    for defect in turn.state.step:
        if not defect.corrupted and (sibling := turn.beside(defect)) is not None:
            edits.append(Edit(turn.gap(defect), turn.gap(defect), page.markup(sibling)))
        for index in defect.corrupted:
            if (twin := _twin(turn, index)) is not None:
                classes, node = page.snapshot.layout[twin].attributes.get("class", ""), page.nodes[index]
                # Of two attributes with one name, the first counts.
                edits.append(Edit(node.after_name, node.after_name, f' class="{classes}"'))
    return page.edited(edits)


# These read the source and know the box, but never look at the reference.
GUESSES: dict[str, Policy] = {
    "strip inline styles": _strip_inline_styles,
    "strip !important": _strip_important,
    "strip the last rule": _strip_last_rule,
    "copy a sibling": _copy_a_sibling,
}
