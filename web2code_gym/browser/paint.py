"""What the page says it paints: lines of text, and boxes with a surface or a picture.

These are claims. A policy's page can list text that nobody sees, so scores hold them against the pixels.
"""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

Rect = tuple[float, float, float, float]
"""Left, top, right, bottom."""

_EVERYWHERE: Rect = (-1e9, -1e9, 1e9, 1e9)
_PICTURES = {"img", "svg", "canvas", "video", "iframe", "embed", "object", "progress", "meter"}
_FIELDS = {"input", "select", "textarea"}
_DRAWN_INPUTS = {"checkbox", "radio", "range", "color", "file", "image", "date", "time"}
_LEAST_OPACITY = 0.02
_UNVEILED = ("none", "none", "none", "auto")
_SHADOWS_ALONE = re.compile(r"(?:drop-shadow\((?:[^()]|\([^()]*+\))*+\) ?)++")
_ALPHA = re.compile(r"(?:rgba\(.*,|/)\s*([\d.e-]+)\)")
_NUMBER = re.compile(r"\d*\.?\d+")
_ELEMENT_NODE, _TEXT_NODE = 1, 3
_CONTROL = 18
_SPACE = " ".encode("utf-16-le")


class _Style(NamedTuple):
    fill_color: str
    background_color: str
    background_image: str
    border_width: str
    border_radius: str
    box_shadow: str
    outline_style: str
    opacity: str
    visibility: str
    overflow_x: str
    position: str
    display: str
    font_size: str
    font_weight: str
    font_style: str
    font_family: str
    clip_path: str
    filter: str
    mask_image: str
    clip: str
    content: str
    border_image_source: str
    background_clip: str


STYLES = ["-webkit-text-fill-color", *(name.replace("_", "-") for name in _Style._fields[1:])]


@dataclass(slots=True)
class Text:
    element: int
    """Its element's position in the layout."""
    order: tuple[int, int]
    """Later is painted on top."""
    lines: list[Rect]
    text: str
    colour: tuple[float, ...] | None
    """Red, green, blue and alpha; None for a colour outside sRGB's notation."""
    size: float
    face: tuple[str, ...]
    flow: tuple[int, int]
    """The same for all text that shares lines: its block, and the line breaks before it."""
    veiled: bool
    """Under a filter, mask or clipping path, which may leave nothing of it."""
    in_field: bool = False
    """Its one line is the whole inside of a form field, since Chromium does not say where it stands."""


@dataclass(slots=True)
class Surface:
    element: int
    order: tuple[int, int]
    rect: Rect
    radius: float
    opaque: bool
    picture: bool
    """Its inside is content, such as an image, an icon or a checkbox."""
    fixed: bool = False
    """It stays in the window while the page scrolls."""
    fill: tuple[float, ...] = (0, 0, 0, 0)
    """Red, green, blue and alpha."""


class Pattern(NamedTuple):
    """A picture or a gradient, which could show anything."""

    rect: Rect
    order: tuple[int, int]
    picture: bool


class Paint(NamedTuple):
    texts: list[Text]
    surfaces: list[Surface]
    patterns: list[Pattern]
    canvas: list[tuple[float, ...]]
    """The background colours of the root and the body. The first fills the window."""
    choices: list[Text]
    """The option that each drop-down list shows."""


class _Context(NamedTuple):
    """What a node hands down to its children."""

    element: int = 0
    opacity: float = 1.0
    clip: Rect = _EVERYWHERE
    positioned_clip: Rect = _EVERYWHERE
    """What clips an absolutely positioned child."""
    in_drawing: bool = False
    veiled: bool = False
    flow: int = 0
    fixed: bool = False
    stencil: bool = False
    """A background shows through the letters."""


def read_paint(capture: dict[str, Any]) -> Paint:
    """Takes the answer of `DOMSnapshot.captureSnapshot` with `STYLES` and paint order."""
    strings = [*capture["strings"], ""]
    document = capture["documents"][0]
    nodes, placed, lines = document["nodes"], document["layout"], document["textBoxes"]
    objects: dict[int, list[int]] = {}
    for index, node in enumerate(placed["nodeIndex"]):
        objects.setdefault(node, []).append(index)
    lines_of: dict[int, list[tuple[list[float], int, int]]] = {}
    for index, *line in zip(
        lines["layoutIndex"], lines["bounds"], lines["start"], lines["length"], strict=True
    ):
        lines_of.setdefault(index, []).append((line[0], line[1], line[2]))

    pseudo_elements = dict(zip(nodes["pseudoType"]["index"], nodes["pseudoType"]["value"], strict=True))
    trailing = {node for node, name in pseudo_elements.items() if strings[name] == "after"}
    paint, contexts, elements = Paint([], [], [], [], []), {-1: _Context()}, -1
    breaks, chosen = 0, _chosen_options(nodes, strings, objects)
    values = {
        node: strings[value]
        for each in ("inputValue", "textValue")
        for node, value in zip(nodes[each]["index"], nodes[each]["value"], strict=True)
    }
    styles: dict[tuple[int, ...], _Style] = {}
    for node, parent in _in_reading_order(nodes["parentIndex"], trailing):
        context = contexts[parent]
        is_element = nodes["nodeType"][node] == _ELEMENT_NODE
        if is_element and node not in pseudo_elements:
            elements += 1
            context = _Context(elements, *context[1:])
        for rank, index in enumerate(objects.get(node, ())):
            if not (key := tuple(placed["styles"][index])):
                continue
            style = styles.get(key) or styles.setdefault(key, _Style(*(strings[each] for each in key)))
            order = placed["paintOrders"][index], index
            if is_element and rank == 0:
                tag = strings[nodes["nodeName"][node]].lower()
                typed = _typed(tag, node, nodes, values, strings) if tag in _FIELDS else None
                bounds = placed["bounds"][index]
                context = _enter(context, tag, typed, style, bounds, order, paint)
                breaks += tag == "br"
                if node in chosen and _shows(context, style):
                    paint.choices.extend(_field_text(context, chosen[node], style, bounds, order, _CONTROL))
            elif index in lines_of and _shows(context, style) and not context.in_drawing:
                _add_text(
                    context, style, strings[placed["text"][index]], lines_of[index], order, breaks, paint
                )
        contexts[node] = context
    return paint


def _in_reading_order(parents: list[int], trailing: Container[int]) -> Iterator[tuple[int, int]]:
    """Each node with its parent. Chromium lists an element's `::after` before its children."""
    waiting: list[list[tuple[int, int]]] = []
    for node, parent in enumerate(parents):
        while waiting and parent < waiting[-1][0][1]:
            yield from waiting.pop()
        if node in trailing:
            waiting.append([(node, parent)])
        elif parent in trailing:
            waiting[-1].append((node, parent))
        else:
            yield node, parent
    while waiting:
        yield from waiting.pop()


def _chosen_options(nodes: dict[str, Any], strings: list[str], laid_out: Container[int]) -> dict[int, str]:
    """By the node of their list. An option that is laid out itself has a text like any other."""
    parents, chosen = nodes["parentIndex"], {}
    for option in nodes["optionSelected"]["index"]:
        holder = parents[option]
        if strings[nodes["nodeName"][holder]] == "OPTGROUP":
            holder = parents[holder]
        if option not in laid_out:
            text = ""
            for node in range(option + 1, len(parents)):
                if parents[node] < option:
                    break
                text += strings[nodes["nodeValue"][node]] if nodes["nodeType"][node] == _TEXT_NODE else ""
            chosen[holder] = _attributes(option, nodes, strings).get("label") or text
    return chosen


def _attributes(node: int, nodes: dict[str, Any], strings: list[str]) -> dict[str, str]:
    pairs = [strings[index] if index >= 0 else "" for index in nodes["attributes"][node]]
    return dict(zip(pairs[::2], pairs[1::2], strict=True))


def _field_text(
    context: _Context, text: str, style: _Style, bounds: list[float], order: tuple[int, int], control: float
) -> list[Text]:
    """`control` is the room for an arrow or a grip at the right."""
    rim = (
        max(map(_number, style.border_width.split())) + 1 + _radius(style.border_radius, min(bounds[2:])) / 3
    )
    left, top, right, bottom = _clipped(bounds, context.clip)
    inside = left + rim, top + rim, right - rim - control, bottom - rim
    font = _number(style.font_size), ()
    line = Text(context.element, order, [inside], text, None, *font, (order[1], 0), context.veiled, True)
    return [line] * _has_area(inside)


def _typed(
    tag: str, node: int, nodes: dict[str, Any], values: dict[int, str], strings: list[str]
) -> str | None:
    """The text that a field shows, or None for one that shows something else."""
    attributes = _attributes(node, nodes, strings)
    if tag == "select" or attributes.get("type", "").lower() in _DRAWN_INPUTS:
        return None
    value = values.get(node, "")
    return ("•" * len(value) if attributes.get("type") == "password" else value) or attributes.get(
        "placeholder", ""
    )


def _enter(
    outer: _Context,
    tag: str,
    typed: str | None,
    style: _Style,
    bounds: list[float],
    order: tuple[int, int],
    paint: Paint,
) -> _Context:
    clip = {"absolute": outer.positioned_clip, "fixed": _EVERYWHERE}.get(style.position, outer.clip)
    opacity = outer.opacity * float(style.opacity or 1)
    rect = _clipped(bounds, clip)
    # The overflow and the background of these two belong to the window.
    is_root = tag in ("html", "body")
    if style.overflow_x != "visible" and not is_root:
        clip = rect
    positioned_clip = outer.positioned_clip if style.position == "static" else clip
    filters = "none" if _SHADOWS_ALONE.fullmatch(style.filter) else style.filter
    veiled = outer.veiled or (style.clip_path, filters, style.mask_image, style.clip) != _UNVEILED
    in_drawing, flow = outer.in_drawing or tag == "svg", outer.flow if style.display == "inline" else order[1]
    fixed = outer.fixed or style.position == "fixed"
    has_background = style.background_image != "none" or _alpha(style.background_color) > 0
    stencil = outer.stencil or (style.background_clip == "text" and has_background)
    own = _Context(outer.element, opacity, clip, positioned_clip, in_drawing, veiled, flow, fixed, stencil)
    if is_root and _alpha(style.background_color) and (colour := _rgb(style.background_color)):
        paint.canvas.append(colour)
    if is_root and _loads_a_picture(style):
        paint.patterns.append(Pattern(_EVERYWHERE, (-1, -1), True))
    if outer.in_drawing or is_root or not _has_area(rect) or not _shows(own, style):
        return own
    picture = tag in _PICTURES or (tag in _FIELDS and typed is None) or _loads_a_picture(style)
    fill = _alpha(style.background_color)
    has_surface = picture or fill or _is_decorated(style)
    if not (has_surface or typed):
        return own
    radius = _radius(style.border_radius, min(bounds[2:]))
    if typed:
        paint.texts.extend(_field_text(own, typed, style, bounds, order, _CONTROL * (tag == "textarea")))
    if has_surface:
        rgba = (*rgb, fill * opacity) if (rgb := _rgb(style.background_color)) else (0, 0, 0, 0)
        paint.surfaces.append(
            Surface(own.element, order, rect, radius, fill * opacity > 0.95, picture, fixed, rgba)
        )
    if picture or style.background_image != "none":
        paint.patterns.append(Pattern(rect, order, picture))
    return own


def _add_text(
    context: _Context,
    style: _Style,
    whole: str,
    lines: list[tuple[list[float], int, int]],
    order: tuple[int, int],
    breaks: int,
    paint: Paint,
) -> None:
    units = whole.encode("utf-16-le")
    rects, done = [], 0
    parts: list[bytes] = []
    for bounds, start, length in sorted(lines, key=itemgetter(1)):
        if _has_area(rect := _clipped(bounds, context.clip)):
            # What a clip cuts away can't be read.
            first, stop = (round(length * (edge - bounds[0]) / bounds[2]) for edge in rect[::2])
            if first == stop:
                continue
            rects.append(rect)
            # What lies between two lines' characters is white space that took no room.
            parts += _SPACE * (start > done), units[2 * (start + first) : 2 * (start + stop)]
            done = start + length
    parts.append(_SPACE * (2 * done < len(units)))
    alpha = context.opacity * _alpha(style.fill_color)
    stencilled = context.stencil and alpha < _LEAST_OPACITY
    if rects and (stencilled or alpha >= _LEAST_OPACITY):
        text = b"".join(parts).decode("utf-16-le", errors="replace")
        colour = (*rgb, alpha) if (rgb := _rgb(style.fill_color)) and not stencilled else None
        font = _number(style.font_size), (style.font_weight, style.font_style, style.font_family)
        flow, veiled = (context.flow, breaks), context.veiled or stencilled
        paint.texts.append(Text(context.element, order, rects, text, colour, *font, flow, veiled))


def _shows(context: _Context, style: _Style) -> bool:
    return style.visibility == "visible" and context.opacity >= _LEAST_OPACITY


@lru_cache(1024)
def _loads_a_picture(style: _Style) -> bool:
    return "url(" in style.background_image + style.content + style.border_image_source


@lru_cache(1024)
def _is_decorated(style: _Style) -> bool:
    return style.border_width != "0px" or {style.background_image, style.box_shadow, style.outline_style} != {
        "none"
    }


def _clipped(bounds: list[float], clip: Rect) -> Rect:
    x, y, width, height = bounds
    return max(x, clip[0]), max(y, clip[1]), min(x + width, clip[2]), min(y + height, clip[3])


def _has_area(rect: Rect) -> bool:
    return rect[2] - rect[0] >= 0.5 and rect[3] - rect[1] >= 0.5


@lru_cache(1024)
def _alpha(colour: str) -> float:
    found = _ALPHA.search(colour)
    return float(found[1]) if found else 1.0


@lru_cache(1024)
def _rgb(colour: str) -> tuple[float, ...] | None:
    return tuple(map(float, _NUMBER.findall(colour)[:3])) if colour.startswith("rgb") else None


@lru_cache(1024)
def _number(value: str) -> float:
    found = _NUMBER.search(value)
    return float(found[0]) if found else 0.0


@lru_cache(1024)
def _radius(value: str, shorter_side: float) -> float:
    """The largest corner's, as drawn: `50%` and `999px` give the same circle."""
    corners = (_number(part) * (shorter_side / 100 if part.endswith("%") else 1) for part in value.split())
    return min(max(corners, default=0.0), shorter_side / 2)
