"""Slips in elements, their attributes and their words."""

import re
from collections.abc import Iterator
from random import Random

from web2code_gym.corruption.bugs.slip import Slip, SourceFile, Vocabulary, another
from web2code_gym.projects.outline import Attribute, Element, Piece

_LONGEST_ELEMENT = 400
# A picture shows neither a drawing's path nor a link's address, so they could not be written again.
_UNSEEN = re.compile(
    r"<svg|<path|\b(?:href|to|src|d|on[A-Z]\w+|@\w+|v-\w+|data-\w[\w-]*|aria-label|id|name)=|\{"
)
_HANDLER = re.compile(
    r"on[A-Za-z]+|(?:@|v-on:)[\w.:-]+|v-model|data-(?:bs-)?(?:toggle|dismiss|target|parent)"
)
_EVENTS = {"onClick": "onDoubleClick", "@click": "@dblclick", "onChange": "onBlur", "@input": "@change"}
_NOT_PROPS = re.compile(r":?(?:class|className|key|ref|id|to|path|element|style|name|alt|v-.*|#.*|aria-.*)")
_PLAIN_WORDS = re.compile(r"[\w$€£%.,:!?' -]{2,80}")


def markup_slips(file: SourceFile, vocabulary: Vocabulary, rng: Random) -> Iterator[Slip]:
    elements = file.outline.elements
    earlier: dict[int, Element] = {}
    for element in elements:
        for attribute in element.attributes:
            yield from _of_attribute(file, element, attribute, vocabulary, rng)
        if element.parent is None or element.tag in ("path", "script", "meta", "link", "title"):
            continue
        text, before = file.of(element), earlier.get(element.parent)
        earlier[element.parent] = element
        gap = file.text[len(file.text[: element.start].rstrip()) : element.start]
        if len(text) <= _LONGEST_ELEMENT and not element.component and "v-" not in text:
            yield file.slip("duplicate", element, None, text + gap + text)
            if not _UNSEEN.search(text):
                yield file.without("remove", element)
        if (
            before
            and before.end + len(gap) == element.start
            and element.end - before.start < 4 * _LONGEST_ELEMENT
        ):
            yield file.slip("reorder", element, (before.start, element.end), text + gap + file.of(before))
    prose = [
        each for each in file.outline.strings if not each.attribute and re.match(r"[A-Z$€£\d]", file.of(each))
    ]
    texts = [each for each in (*file.outline.texts, *prose) if _PLAIN_WORDS.fullmatch(file.of(each))]
    for each in texts:
        if wrong := _reworded(file, each, texts, rng):
            yield file.slip("reword", each, None, wrong)


def _of_attribute(
    file: SourceFile, element: Element, attribute: Attribute, vocabulary: Vocabulary, rng: Random
) -> Iterator[Slip]:
    name, span = attribute.name, (attribute.start, attribute.end)
    other = None
    if attribute.value and not attribute.code:
        other = another(rng, file.of(attribute.value), vocabulary.attributes[element.tag, name])
    if _HANDLER.fullmatch(name):
        yield file.without("handler", element, span)
        if name in _EVENTS:
            yield file.slip("handler", element, (span[0], span[0] + len(name)), _EVENTS[name])
        if other:
            yield file.slip("handler", element, attribute.value, other)
    elif name == "src" and other and element.tag == "img":
        yield file.slip("swap_picture", element, attribute.value, other)
    elif element.component and not _NOT_PROPS.fullmatch(name):
        if other:
            yield file.slip("prop", element, attribute.value, other)
        if span[1] - span[0] < 40:
            yield file.without("prop", element, span)


def _reworded(file: SourceFile, piece: Piece, texts: list[Piece], rng: Random) -> str | None:
    """A digit is mistyped, or the words are pasted from another line."""
    text = file.of(piece)
    if digits := [*re.finditer(r"\d", text)]:
        at = rng.choice(digits)
        return text[: at.start()] + str(another(rng, at[0], "123456789")) + text[at.end() :]
    alike = (file.of(each) for each in texts if 0.6 < (each.end - each.start) / len(text) < 1.6)
    return another(rng, text, (each for each in alike if not re.search(r"['\d]", each)))
