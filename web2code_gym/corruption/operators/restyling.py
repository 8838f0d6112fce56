"""Defects of style, written the page's own way: another value in a declaration, or another of its classes.

No declaration is ever added, so no defect looks newer than the code around it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from random import Random

from web2code_gym.corruption.difficulty import Difficulty
from web2code_gym.corruption.injection import Candidate
from web2code_gym.corruption.operators.css_values import INHERITED_BY_TEXT, PageValues, operator_for
from web2code_gym.corruption.parsed_page import ParsedPage
from web2code_gym.corruption.peers import PeerHint
from web2code_gym.corruption.styles import Declaration, Rule
from web2code_gym.workspace import Edit

_NEED_FLEX_OR_GRID = ("justify-content", "align-items", "flex-direction", "gap", "row-gap", "column-gap")
_ROLES_OF_A_UTILITY = 3


@dataclass(frozen=True)
class Modifier:
    """A class that does the work of one operator, such as `mb-4` or `badge-warning`."""

    name: str
    operator: str
    declarations: dict[str, Declaration]


class Restyler:
    def __init__(self, page: ParsedPage, difficulty: Difficulty) -> None:
        self._page = page
        self._difficulty = difficulty
        self._values = PageValues(page.styles.rules)

    @cached_property
    def _class_rules(self) -> dict[str, list[Rule]]:
        rules: dict[str, list[Rule]] = defaultdict(list)
        for rule in self._page.styles.rules:
            if rule.class_name:
                rules[rule.class_name].append(rule)
        return rules

    @cached_property
    def _modifiers(self) -> dict[str, Modifier]:
        rules = self._class_rules
        return {name: found for name in rules if (found := self._modifier(name, rules[name]))}

    @cached_property
    def _wearers(self) -> dict[str, set[tuple[str, ...]]]:
        return {
            name: {self._role(index) for rule in self._class_rules[name] for index in rule.elements}
            for name in self._modifiers
        }

    def propose(self, operator: str, elements: list[int], rng: Random) -> Iterator[list[Candidate]]:
        yield [found for rule in self._rules(elements) for found in self._other_values(operator, rule, rng)]
        modifiers = [each for each in self._modifiers.values() if each.operator == operator]
        for change in (self._swapped, self._dropped, self._added):
            yield [found for index in elements for found in change(index, modifiers, rng)]

    def _rules(self, elements: list[int]) -> Iterable[Rule]:
        return dict.fromkeys(rule for index in elements for rule in self._page.styles.rules_of[index])

    def _names_its_value(self, rule: Rule) -> bool:
        """`.fs-14 { font-size: 20px }` would give itself away."""
        return rule.class_name in self._modifiers

    def _alternatives(self, name: str, value: str, rng: Random) -> Iterator[str]:
        return self._values.alternatives(name, value)

    def _other_values(self, operator: str, rule: Rule, rng: Random) -> Iterator[Candidate]:
        page = self._page
        if self._names_its_value(rule):
            return
        elements = tuple(index for index in rule.elements if page.layout[index].box)
        for declaration in rule.declarations:
            name, value = declaration.name, declaration.value
            if operator_for(name) != operator or not any(self._shows(i, declaration) for i in elements):
                continue
            others = [
                other
                for other in self._alternatives(name, value, rng)
                if self._difficulty.allows(self._values.notches(name, value, other))
                and (rule.selector or '"' not in other)
            ]
            if others:
                hint = PeerHint.NONE if rule.selector else self._hint(elements[0], "style")
                yield Candidate(operator, elements, (Edit(*declaration.span, rng.choice(others)),), hint)

    def _swapped(self, index: int, modifiers: list[Modifier], rng: Random) -> Iterator[Candidate]:
        names = self._page.classes[index]
        for old in self._in_effect(index, modifiers):
            others = [
                new.name
                for new in modifiers
                if new.name not in names
                and (_stem(new.name) == _stem(old.name) or self._at_home(new, index))
                and new.declarations.keys() == old.declarations.keys()
                and self._suits(old.declarations.values(), new.declarations)
            ]
            if others:
                other = rng.choice(others)
                yield self._with_classes(index, old, [other if name == old.name else name for name in names])

    def _dropped(self, index: int, modifiers: list[Modifier], rng: Random) -> Iterator[Candidate]:
        for old in self._in_effect(index, modifiers):
            if self._suits(old.declarations.values(), {}):
                yield self._with_classes(index, old, [n for n in self._page.classes[index] if n != old.name])

    def _added(self, index: int, modifiers: list[Modifier], rng: Random) -> Iterator[Candidate]:
        page, names = self._page, self._page.classes[index]
        own = {name for each in modifiers if each.name in names for name in each.declarations}
        winners = page.styles.winners(index)
        suitable = [
            new
            for new in modifiers
            if self._at_home(new, index)
            and own.isdisjoint(new.declarations)
            and any(self._shows(index, each, added=True) for each in new.declarations.values())
            and self._suits(new.declarations.values(), winners)
        ]
        if suitable:
            new = rng.choice(suitable)
            place = rng.randint(min(1, len(names)), len(names))
            yield self._with_classes(index, new, [*names[:place], new.name, *names[place:]])

    def _in_effect(self, index: int, modifiers: list[Modifier]) -> Iterator[Modifier]:
        for modifier in modifiers:
            if modifier.name in self._page.classes[index] and any(
                self._shows(index, each) for each in modifier.declarations.values()
            ):
                yield modifier

    def _at_home(self, modifier: Modifier, index: int) -> bool:
        """`btn-large` would stand out on anything but a button; `mb-4` is worn by all sorts."""
        wearers = self._wearers[modifier.name]
        return len(wearers) >= _ROLES_OF_A_UTILITY or self._role(index) in wearers

    def _role(self, index: int) -> tuple[str, ...]:
        names = self._page.classes[index]
        return self._page.layout[index].tag, *(name for name in names if name not in self._modifiers)

    def _suits(self, these: Iterable[Declaration], those: dict[str, Declaration]) -> bool:
        sizes = []
        for each in these:
            unset = "0" if operator_for(each.name) == "respace" else "unset"
            other = those[each.name].value if each.name in those else unset
            sizes.append(self._values.notches(each.name, each.value, other))
        return None in sizes or self._difficulty.allows(max(size or 0 for size in sizes))

    def _shows(self, index: int, declaration: Declaration, *, added: bool = False) -> bool:
        """A guess at whether a declaration has any effect on an element, to spare renders."""
        page, name = self._page, declaration.name
        winner = page.styles.winners(index).get(name)
        if winner and winner is not declaration and not (added and declaration.rank > winner.rank):
            return False
        if added and name in _NEED_FLEX_OR_GRID:
            display = page.styles.winners(index).get("display")
            return bool(display and display.value.endswith(("flex", "grid")))
        return not INHERITED_BY_TEXT.fullmatch(name) or self._reaches_text(index, name)

    def _reaches_text(self, index: int, name: str) -> bool:
        page, waiting = self._page, [index]
        while waiting:
            element = page.layout[waiting.pop()]
            glyph = name in ("color", "font-size") and element.tag in ("svg", "i")
            if element.box and (element.text or glyph or element.tag == "input"):
                return True
            for child in element.children:
                own = page.styles.winners(child).get(name)
                if own is None or own.value == "inherit":
                    waiting.append(child)
        return False

    def _with_classes(self, index: int, modifier: Modifier, names: list[str]) -> Candidate:
        node, value = self._page.nodes[index], " ".join(names)
        if "class" not in node.attributes:
            edit = Edit(node.after_name, node.after_name, f' class="{value}"')
        elif names:
            edit = Edit(*node.attributes["class"].value, value)
        else:
            edit = Edit(*node.attributes["class"].span, "")
        dropped = () if modifier.name in names else (modifier.name,)
        return Candidate(modifier.operator, (index,), (edit,), self._hint(index, "class"), dropped)

    def _hint(self, index: int, attribute: str) -> PeerHint:
        layout = self._page.layout
        return self._page.peers.hint(index, attribute, lambda peer: layout[peer].attributes.get(attribute))

    def _modifier(self, name: str, rules: list[Rule]) -> Modifier | None:
        declarations = {each.name: each for rule in rules for each in rule.declarations}
        operators: set[str | None] = set()
        for each in declarations.values():
            if not each.name.startswith("--"):
                operators.add(operator_for(each.name))
            elif self._values.is_colour(each.value):
                operators.add("recolour_fill")
        if "recolour_fill" in operators:
            operators.discard("recolour_text")
        if len(operators) != 1 or not (operator := operators.pop()):
            return None
        return Modifier(name, operator, declarations)


def _stem(name: str) -> str:
    return name.rpartition("-")[0] or name
