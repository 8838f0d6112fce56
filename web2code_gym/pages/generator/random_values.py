"""The CSS values of varied pages. Each is drawn evenly from a band, such as the dark colours.

A value lies in one band, so drawing it again gives one that could as well have been drawn first.
"""

import re
from bisect import bisect
from random import Random

PART = re.compile(r"(?<![\w#.-])[\w#.-]+(?![^()]*\))")
"""One word of a value, outside any function."""
_KEYWORDS = {
    "text-align": ("left", "center", "right"),
    "justify-content": ("flex-start", "center", "flex-end", "space-between"),
    "align-items": ("flex-start", "center", "flex-end"),
    "font-weight": ("400", "500", "600", "700"),
    "text-transform": ("none", "uppercase", "capitalize"),
}
# In pixels. Each band runs from one edge to just below the next, and what lies outside them stays.
_EDGES = {
    re.compile(r"(margin|padding)[a-z-]*|[a-z-]*gap"): (1, 25, 57),
    re.compile(r"font-size"): (10, 20, 33, 53),
    re.compile(r"border[a-z-]*-radius"): (1, 33),
    re.compile(r"(min-|max-)?(width|height)"): (6, 11, 18, 29, 45, 70, 110, 170, 260, 400),
}
_COLOURED = re.compile(r"color|background(-color)?|border[a-z-]*|fill|stroke")
# Dark stays dark and light stays light, so that text can still be read.
_DARK_CHANNELS, _LIGHT_CHANNELS, _MID_GREY = (0, 105), (165, 255), 140
_LUMA = 0.299, 0.587, 0.114


def redrawn_value(name: str, value: str, rng: Random) -> str:
    return PART.sub(lambda part: redrawn_part(name, part[0], rng), value)


def redrawn_part(name: str, part: str, rng: Random) -> str:
    """`part` itself if it lies in no band."""
    if part in _KEYWORDS.get(name, ()):
        return rng.choice(_KEYWORDS[name])
    if re.fullmatch(r"#[0-9a-f]{6}", part) and _COLOURED.fullmatch(name):
        luma = sum(share * channel for share, channel in zip(_LUMA, bytes.fromhex(part[1:]), strict=True))
        band = _DARK_CHANNELS if luma < _MID_GREY else _LIGHT_CHANNELS
        return "#" + bytes(rng.randint(*band) for _ in _LUMA).hex()
    if name == "line-height" and re.fullmatch(r"1(\.\d+)?", part):
        return f"{rng.randint(10, 19) / 10:g}"
    if pixels := re.fullmatch(r"(\d+)px", part):
        for properties, edges in _EDGES.items():
            if properties.fullmatch(name) and 0 < (upper := bisect(edges, int(pixels[1]))) < len(edges):
                return f"{rng.randrange(edges[upper - 1], edges[upper])}px"
    return part
