"""Slips in lists of classes, as Tailwind and Bootstrap name them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from random import Random

from web2code_gym.corruption.bugs.slip import Slip, SourceFile, Vocabulary, another

_HUES = "primary|secondary|success|danger|warning|info|dark|light|white|muted"
_SIZES = r"xs|sm|base|md|lg|\d?xl"
# A class can be taken for another of the same operator and stem.
_KINDS = [
    (operator, re.compile(pattern))
    for operator, pattern in (
        ("respace", r"(-?(?:[pm][xytblrse]?|gap(?:-[xy])?|space-[xy]|g[xy]?)-)[\d.]+"),
        ("resize", r"((?:w|h|size|m(?:in|ax)-[wh]|col(?:-span)?|grid-cols)-)[\d.]+"),
        ("resize", rf"(max-w-)(?:{_SIZES})"),
        ("restyle_text", rf"(text-)(?:(?:[a-z]+-)?(?:{_SIZES}))"),
        ("restyle_text", r"((?:font|fw|font-weight)-)(?:light|normal|medium|semibold|bold(?:er)?|extrabold)"),
        ("restyle_text", r"((?:fs|display|leading)-)\d+"),
        (
            "recolour",
            rf"((?:bg|text|border|fill|stroke|btn|btn-outline|badge|alert)-)(?:[a-z-]+-\d{{2,3}}|{_HUES})",
        ),
        (
            "realign",
            r"((?:items|justify|text|align-items|justify-content)-)(?:start|end|center|between|right)",
        ),
        ("reshape", r"(rounded-)\w+"),
    )
]
_TEXT_SIZES = "xs sm base lg xl 2xl 3xl 4xl 5xl"
_SCALES = (
    "sm md lg xl 2xl 3xl 4xl 5xl 6xl 7xl",
    "light normal medium semibold bold extrabold",
    "50 100 200 300 400 500 600 700 800 900",
    "1 2 3 4 5 6 7 8 9 10 11 12 14 16 20 24 28 32 36 40 44 48 56 64 72 80 96",
    "0.5 1.5 2.5 3.5",
)
_BREAKPOINTS = "sm", "md", "lg", "xl", "2xl"
_BREAKPOINT = re.compile(r"(?:^|(?<=-))(sm|md|lg|xl|2xl)(?=:|-\w)")
# An empty text drops the class.
_FAILURES: list[tuple[str, str, tuple[str, ...]]] = [
    ("overflow", r"overflow(-[xy])?-(auto|scroll)|table-responsive|min-w-0|max-w-full|img-fluid", ("",)),
    ("overflow", r"overflow-hidden|truncate|text-truncate|line-clamp-\d", ("",)),
    ("overflow", r"w-full", ("w-screen",)),
    ("overflow", r"w-100", ("vw-100",)),
    ("clipping", r"relative|position-relative", (r"\g<0> overflow-hidden",)),
    ("clipping", r"space-y-\d|p-\d", (r"\g<0> max-h-24 overflow-hidden", r"\g<0> max-h-40 overflow-hidden")),
    ("clipping", r"object-cover", ("object-none", "")),
    ("stacking", r"z-\S+|sticky-top", ("", "-z-1")),
    ("stacking", r"relative|absolute|fixed|position-(relative|absolute)", ("",)),
    ("wrapping", r"flex-wrap|(whitespace|text|flex)-nowrap|(flex-)?shrink-0|flex-1|(flex-)?grow(-1)?", ("",)),
    ("wrapping", r"text-(sm|base|lg)|lead", (r"\g<0> text-nowrap",)),
    ("direction", r"flex-col(umn)?|(d-|inline-)?flex|grid|row|m[xsl]-auto", ("",)),
    ("direction", r"flex-row|justify-(content-)?between", (r"\g<0> flex-row-reverse",)),
]
_INHERITED = "text-center", "uppercase", "text-uppercase", "font-bold", "fw-bold", "tracking-wider", "italic"
_CONTAINER = re.compile(r"container|card|space-y-\d|grid|min-h-screen")


def class_slips(file: SourceFile, vocabulary: Vocabulary, rng: Random) -> Iterator[Slip]:
    alike: dict[tuple[int, str], set[str]] = defaultdict(set)
    for name in vocabulary.classes:
        if kind := _kind(name):
            alike[kind].add(name)
    for piece, word in file.classes():
        prefix, colon, name = word[0].rpartition(":")
        changes, found = list(_changes(name, alike, rng)), None
        if state := next((each for each in ("hover", "focus") if each in prefix), None):
            changes = [(state, text) for _, text in [*changes[:1], ("", "")]]
        elif (found := _BREAKPOINT.search(word[0])) and "dark" not in prefix:
            moved = another(rng, found[0], _BREAKPOINTS)
            start, end = (word.start() + each for each in found.span())
            yield file.slip("breakpoint", piece, (start, end), moved or "")
            yield file.slip("breakpoint", piece, (start, end + 1), "")
            changes = [("breakpoint", text) for _, text in [*changes[:1], ("", "")]]
        elif prefix:
            continue
        if (kind := _kind(name)) and (step := another(rng, name, _next_steps(name))):
            operator = changes[0][0] if prefix or found else _KINDS[kind[0]][0]
            yield file.slip(operator, piece, word.span(), prefix + colon + step)._replace(near=True)
        for operator, text in changes:
            if text:
                yield file.slip(operator, piece, word.span(), prefix + colon + text)
            else:
                yield file.without(operator, piece, word.span())


def _changes(name: str, alike: Mapping[tuple[int, str], set[str]], rng: Random) -> Iterator[tuple[str, str]]:
    if (kind := _kind(name)) and (other := another(rng, name, alike[kind] | _neighbours(name))):
        yield _KINDS[kind[0]][0], other if rng.random() < 0.85 else ""
    for operator, pattern, choices in _FAILURES:
        if found := re.fullmatch(pattern, name):
            yield operator, found.expand(rng.choice(choices))
    if _CONTAINER.fullmatch(name):
        yield "inheritance", f"{name} {rng.choice(_INHERITED)}"


def _kind(name: str) -> tuple[int, str] | None:
    found = ((number, pattern.fullmatch(name)) for number, (_, pattern) in enumerate(_KINDS))
    return next(((number, each[1]) for number, each in found if each), None)


def _next_steps(name: str) -> set[str]:
    stem, _, value = name.rpartition("-")
    scales = _TEXT_SIZES.split() if stem.startswith("text") else [], *map(str.split, _SCALES)
    scale = next((each for each in scales if value in each), [value])
    at = scale.index(value)
    return {f"{stem}-{each}" for each in scale[max(0, at - 1) : at + 2]}


def _neighbours(name: str) -> set[str]:
    stem, _, number = name.rpartition("-")
    if not number.isdecimal() or int(number) > 24:
        return set()
    return {f"{stem}-{each}" for each in range(int(number) - 2, int(number) + 3) if each > 0}
