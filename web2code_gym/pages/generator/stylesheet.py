"""CSS rules as data. A selector here is a tag or a class, or one of those inside another."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import tinycss2

from web2code_gym.pages.generator.resources import FOLDER

_BREAKPOINTS = ("(max-width: 960px)", "(max-width: 600px)")


class Rule(NamedTuple):
    selectors: tuple[str, ...]
    declarations: dict[str, str]
    media: str = ""


class Matcher:
    """Finds the elements that a selector matches."""

    def __init__(self, root: Element) -> None:
        self._elements: defaultdict[str, list[Element]] = defaultdict(list)
        for element in root.iter():
            for name in ("*", element.tag, *(f".{name}" for name in element.get("class", "").split())):
                self._elements[name].append(element)

    def __call__(self, selector: str) -> list[Element]:
        outer, _, inner = selector.rpartition(" ")
        found = self._elements.get(inner, [])
        if not outer or not found:
            return found
        inside = {element for parent in self(outer) for child in parent for element in child.iter()}
        return [element for element in found if element in inside]


@cache
def load_rules(path: str) -> tuple[Rule, ...]:
    css = (FOLDER / "templates" / path).read_text(encoding="utf-8")
    return tuple(_parse(tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True), ""))


def _parse(nodes: Iterable[Any], media: str) -> Iterator[Rule]:
    for node in nodes:
        prelude = tinycss2.serialize(node.prelude).strip()
        contents = tinycss2.parse_blocks_contents(node.content, skip_comments=True, skip_whitespace=True)
        if node.type == "at-rule":
            if prelude not in _BREAKPOINTS:
                raise ValueError(f"@media {prelude} is not one of {_BREAKPOINTS}")
            yield from _parse(contents, prelude)
        else:
            declarations = {entry.name: tinycss2.serialize(entry.value).strip() for entry in contents}
            yield Rule(tuple(prelude.split(", ")), declarations, media)


def pruned(rules: Iterable[Rule], root: Element) -> list[Rule]:
    """Only the selectors that match something: an orphan rule would give away a removed element."""
    match = Matcher(root)
    return [
        Rule(selectors, rule.declarations, rule.media)
        for rule in rules
        if rule.declarations and (selectors := tuple(filter(match, rule.selectors)))
    ]


def mirrored(rule: Rule) -> Rule:
    """The rule for a right-to-left page."""

    def flip(text: str) -> str:
        return "-".join({"left": "right", "right": "left"}.get(word, word) for word in text.split("-"))

    return rule._replace(declarations={flip(name): flip(value) for name, value in rule.declarations.items()})


def write_rules(rules: list[Rule]) -> list[str]:
    """One rule a line, with one @media block for each breakpoint at the end."""
    lines = [_write_rule(rule) for rule in rules if not rule.media]
    for media in _BREAKPOINTS:
        if inside := [f"  {_write_rule(rule)}" for rule in rules if rule.media == media]:
            lines += [f"@media {media} {{", *inside, "}"]
    return lines


def _write_rule(rule: Rule) -> str:
    declarations = " ".join(f"{name}: {value};" for name, value in rule.declarations.items())
    return f"{', '.join(rule.selectors)} {{ {declarations} }}"
