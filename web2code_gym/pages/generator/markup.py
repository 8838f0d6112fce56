"""Writes a tree as indented HTML in which every start tag is exactly one element of the browser's DOM."""

from collections.abc import Iterator
from html import escape
from xml.etree.ElementTree import Element

_VOID_TAGS = frozenset({"meta", "img", "input", "br", "hr"})
_LINE_WIDTH = 120


def write_markup(root: Element, css_lines: list[str]) -> str:
    return "\n".join(["<!DOCTYPE html>", *_lines(root, "", css_lines), ""])


def _lines(element: Element, indent: str, css_lines: list[str]) -> Iterator[str]:
    inner = "" if element.tag == "html" else indent + "  "
    start, end, text = _start_tag(element), f"</{element.tag}>", _text(element.text)
    if element.tag in _VOID_TAGS:
        yield indent + start
    elif element.tag == "style":
        yield from (indent + start, *(inner + line for line in css_lines), indent + end)
    elif not len(element) and (not text or len(indent + start + text + end) <= _LINE_WIDTH):
        yield indent + start + text + end
    elif element.tag == "svg" and len(element) == 1:
        yield indent + start + "".join(_lines(element[0], "", css_lines)) + end
    else:
        yield indent + start
        if text:
            yield inner + text
        for child in element:
            yield from _lines(child, inner, css_lines)
            if tail := _text(child.tail):
                yield inner + tail
        yield indent + end


def _start_tag(element: Element) -> str:
    attributes = (f' {name}="{_text(value).replace(chr(34), "&quot;")}"' for name, value in element.items())
    return f"<{element.tag}{''.join(attributes)}>"


def _text(raw: str | None) -> str:
    return escape(raw.strip(), quote=False) if raw else ""
