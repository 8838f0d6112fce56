"""Moves declarations out of semantic classes into one-declaration classes such as `gap-16`."""

import re
from collections import Counter
from xml.etree.ElementTree import Element

from web2code_gym.pages.generator.stylesheet import Matcher, Rule

# A longer rule stays a component class, as it would in a real utility-first project.
_MAX_DECLARATIONS = 6
_PREFIXES = {
    "display": "d",
    "flex-direction": "flex",
    "flex-wrap": "flex",
    "flex": "flex",
    "align-items": "items",
    "justify-content": "justify",
    "gap": "gap",
    "padding": "p",
    "padding-top": "pt",
    "padding-bottom": "pb",
    "margin": "m",
    "margin-top": "mt",
    "margin-bottom": "mb",
    "width": "w",
    "min-width": "min-w",
    "max-width": "max-w",
    "height": "h",
    "color": "fg",
    "background-color": "bg",
    "font-size": "fs",
    "font-weight": "fw",
    "line-height": "lh",
    "text-transform": "case",
    "border-radius": "rounded",
    "overflow": "overflow",
}


def extract_utilities(root: Element, rules: list[Rule]) -> list[Rule]:
    """Moves only declarations that no other class rule competes with, so the cascade is unchanged."""
    match = Matcher(root)
    claims = Counter(
        (element, _family(name))
        for rule in rules
        for selector in rule.selectors
        if "." in selector
        for element in match(selector)
        for name in rule.declarations
    )
    remaining: list[Rule] = []
    utilities: dict[str, Rule] = {}
    for rule in rules:
        if not _is_short_class_rule(rule):
            remaining.append(rule)
            continue
        elements = match(rule.selectors[0])
        kept = {}
        for name, value in rule.declarations.items():
            family = _family(name)
            if name not in _PREFIXES or any(claims[element, family] > 1 for element in elements):
                kept[name] = value
                continue
            utility = _utility_name(name, value)
            utilities[utility] = Rule((f".{utility}",), {name: value})
            for element in elements:
                element.set("class", f"{element.get('class')} {utility}")
        remaining.append(rule._replace(declarations=kept))
    return remaining + [utilities[name] for name in sorted(utilities)]


def _is_short_class_rule(rule: Rule) -> bool:
    selector = ", ".join(rule.selectors)
    is_one_class = selector.startswith(".") and " " not in selector
    return is_one_class and not rule.media and len(rule.declarations) <= _MAX_DECLARATIONS


def _family(name: str) -> str:
    """A shorthand competes with its longhands."""
    first = name.partition("-")[0]
    return first if first in ("margin", "padding", "background", "overflow") else name


def _utility_name(name: str, value: str) -> str:
    words = re.findall(r"[a-z0-9]+", re.sub(r"var|px|flex-|space-", "", value).replace("%", "p"))
    return "-".join([_PREFIXES[name], *(["neg"] if value.startswith("-") else []), *words])
