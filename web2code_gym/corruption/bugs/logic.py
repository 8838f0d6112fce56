"""Slips in scripts and in a template's expressions."""

import re
from collections.abc import Iterator
from random import Random

from web2code_gym.corruption.bugs.slip import Slip, SourceFile, Vocabulary, another
from web2code_gym.projects.outline import Logic, Span

_OPPOSITES = {
    "true": "false", "false": "true", "===": "!==", "!==": "===", "==": "!=", "!=": "==",
    "&&": "||", "||": "&&", "<": ">", ">": "<", "<=": "<", ">=": ">", "+": "-", "-": "+", "*": "+",
    "includes": "endsWith", "toLowerCase": "toUpperCase", "toggle": "add", "add": "remove", "remove": "add",
    "toggleClass": "addClass", "min": "max", "max": "min", "some": "every", "every": "some",
}  # fmt: skip
_LONGEST_STATEMENT = 80
_LONGEST_CHOICE = 300


def logic_slips(file: SourceFile, _: Vocabulary, rng: Random) -> Iterator[Slip]:
    for each in file.outline.logic:
        text = file.of(each)
        if each.kind == "statement":
            if len(text) <= _LONGEST_STATEMENT and each.anchor:
                yield file.without("handler", each)
        elif each.kind == "default":
            # The other values of a prop stand in its type, or among the keys that it picks from.
            line = re.search(rf"\b{re.escape(file.of(each.parts[0]))}\??:.*", file.text)
            if other := another(rng, text, re.findall(r"[\"'][\w-]+[\"']", line[0] if line else "")):
                yield file.slip("prop", each, None, other)
        elif change := _changed(file, each, rng):
            yield file.slip("logic", each, *change)


def _changed(file: SourceFile, each: Logic, rng: Random) -> tuple[Span | None, str] | None:
    text = file.of(each)
    match each.kind:
        case "boolean" | "method" if text in _OPPOSITES:
            return None, _OPPOSITES[text]
        case "number" if text.isdecimal() and int(text) < 10:
            return None, str(int(text) + (rng.choice([-1, 1]) if int(text) else 1))
        case "not":
            return (each.start, each.start + 1), ""
        case "condition" if re.fullmatch(r"[\w.]+", text):
            return None, f"!{text}"
        case "operator":
            between = each.parts[0][1], each.parts[1][0]
            if (sign := file.of(between).strip()) in _OPPOSITES:
                return between, file.of(between).replace(sign, _OPPOSITES[sign])
        case "choice" if len(text) <= _LONGEST_CHOICE:
            first, second = each.parts
            return (first[0], second[1]), file.of(second) + file.of((first[1], second[0])) + file.of(first)
    return None
