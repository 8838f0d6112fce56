"""Slips in stylesheets."""

import colorsys
import re
from collections.abc import Iterator
from random import Random

from web2code_gym.corruption.bugs.slip import Slip, SourceFile, Vocabulary, another
from web2code_gym.projects.outline import Declaration, Rule

_OPERATORS = {
    "respace": r"(margin|padding).*|(row-|column-)?gap|top|left|right|bottom",
    "resize": r"(m(in|ax)-)?(width|height)|flex-basis",
    "restyle_text": r"font-(size|weight)|line-height|letter-spacing|text-transform",
    "recolour": r"(.*-)?color|background|border(-(top|bottom|left|right))?|fill",
    "realign": r"(text-align|justify-content|align-items)",
    "reshape": r"border-radius",
    "overflow": r"overflow(-[xy])?|box-sizing",
    "clipping": r"text-overflow|object-fit",
    "stacking": r"z-index|position",
    "wrapping": r"flex-wrap|white-space|flex-shrink|flex|overflow-wrap",
    "direction": r"flex-direction|display|grid-template-columns",
}
_KEYWORDS = {
    "auto": "hidden", "hidden": "visible", "wrap": "nowrap", "nowrap": "normal", "column": "row",
    "flex": "block", "grid": "block", "center": "start", "space-between": "space-around",
    "uppercase": "capitalize", "relative": "static", "absolute": "relative", "cover": "none",
    "border-box": "content-box",
}  # fmt: skip
_INHERITED = "text-align: center", "font-weight: 600", "line-height: 2", "letter-spacing: 0.06em"
_LENGTH = re.compile(r"(?<![\w.#-])(?:\d*\.)?\d+(?=px|r?em|%|fr)")
_HEX = re.compile(r"#(?:[0-9a-f]{6}|[0-9a-f]{3})\b", re.I)
_VARIABLE = re.compile(r"(?<=var\()--[\w-]+")


def style_slips(file: SourceFile, vocabulary: Vocabulary, rng: Random) -> Iterator[Slip]:
    for each in file.outline.declarations:
        yield from _of_declaration(file, each, vocabulary, rng)
    for rule in file.outline.rules:
        yield from _of_rule(file, rule, rng)


def _of_declaration(
    file: SourceFile, each: Declaration, vocabulary: Vocabulary, rng: Random
) -> Iterator[Slip]:
    value = file.of(each.value)
    changed, nudged = _changed(value, rng), _changed(value, rng, near=True)
    if each.name.startswith("--"):
        operator = "breakpoint" if "breakpoint" in each.name else "token"
        for near, text in enumerate([changed, nudged]):
            if text:
                slip = file.slip(operator, each, each.value, text)
                yield slip._replace(variable=each.name * (operator == "token"), near=bool(near))
        return
    operator = next((name for name, pattern in _OPERATORS.items() if re.fullmatch(pattern, each.name)), "")
    if not operator:
        return
    state = re.search(r":(hover|focus)", each.selector)
    operator = state[1] if state else "breakpoint" if each.media else operator
    if changed:
        yield file.slip(operator, each, each.value, changed)
    if nudged:
        yield file.slip(operator, each, each.value, nudged)._replace(near=True)
    if not changed or rng.random() < 0.3:
        yield file.without(operator, each)
    if used := _VARIABLE.search(value):
        names = (name for text in vocabulary.values[each.name] for name in _VARIABLE.findall(text))
        if other := another(rng, used[0], names):
            yield file.slip("variable", each, each.value, value.replace(used[0], other))
    if important := re.compile(r"\s*!important").search(file.text, each.start, each.end):
        yield file.slip("specificity", each, important.span(), "")
    gap = file.text[len(file.text[: each.start].rstrip()) : each.start]
    if re.fullmatch(r"display|padding|max-width", each.name) and not (state or each.media):
        yield file.slip("inheritance", each, (each.start, each.start), f"{rng.choice(_INHERITED)};{gap}")
    # A rule that wins over the usual one, with a value that another rule has.
    if operator in ("recolour", "restyle_text", "respace") and (
        wrong := another(rng, value, vocabulary.values[each.name])
    ):
        tops = [rule for rule in file.outline.rules if not rule.name and file.text[rule.start - 1] == "\n"]
        if tops and not re.search(r"[,()]|^(body|html|:root)", each.selector):
            start, stray = (
                rng.choice(tops).start,
                f"body {each.selector} {{{gap}{each.name}: {wrong};\n}}\n\n",
            )
            yield file.slip("specificity", each, (start, start), stray)


def _of_rule(file: SourceFile, rule: Rule, rng: Random) -> Iterator[Slip]:
    text = file.of(rule.value)
    if rule.name == "media" and "width" in text:
        flipped = re.sub("min|max", lambda side: "max" if side[0] == "min" else "min", text)
        scaled = _LENGTH.sub(lambda size: f"{float(size[0]) * rng.choice([0.4, 2]):g}", text)
        yield file.slip("breakpoint", rule, rule.value, rng.choice([flipped, scaled]))
    elif not rule.name and "," not in text and (outer := re.match(r"[.#][\w-]+ (?=[.a-z])", text)):
        yield file.slip("specificity", rule, rule.value, text[outer.end() :])


def _changed(value: str, rng: Random, *, near: bool = False) -> str | None:
    if value in _KEYWORDS:
        return None if near else _KEYWORDS[value]
    if re.fullmatch(r"[3-8]00", value):
        return str(int(value) + (200 if int(value) < 600 else -200))
    if colour := _HEX.search(value):
        return value.replace(colour[0], _other_colour(colour[0][1:], rng, 0.5 if near else 1))
    if lengths := [each for each in _LENGTH.finditer(value) if float(each[0])]:
        found = rng.choice(lengths)
        size = float(found[0]) * rng.choice([0.75, 1.25] if near else [0.5, 1.5, 2])
        grain = 0.125 if value.startswith(("rem", "em"), found.end()) else 1
        if (text := f"{round(size / grain) * grain:g}") != found[0]:
            return value[: found.start()] + text + value[found.end() :]
    return None


def _other_colour(digits: str, rng: Random, reach: float) -> str:
    channels = bytes.fromhex(digits if len(digits) == 6 else "".join(each * 2 for each in digits))
    hue, lightness, saturation = colorsys.rgb_to_hls(*(each / 255 for each in channels))
    if saturation > 0.3 and 0.2 < lightness < 0.8:
        hue += rng.choice([-1, 1]) * rng.uniform(0.1, 0.3) * reach
    else:
        lightness += (1 if lightness < 0.5 else -1) * rng.uniform(0.12, 0.3) * reach
    return (
        "#" + bytes(round(255 * each) for each in colorsys.hls_to_rgb(hue % 1, lightness, saturation)).hex()
    )
