"""Defects of varied pages. The wrong value or word is drawn as the right one was, so neither stands out."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from random import Random

from web2code_gym.corruption.difficulty import Difficulty
from web2code_gym.corruption.injection import Candidate
from web2code_gym.corruption.operators import Operator, Proposer
from web2code_gym.corruption.operators.restructuring import Restructurer
from web2code_gym.corruption.operators.restyling import Restyler
from web2code_gym.corruption.operators.rewording import Reworder
from web2code_gym.corruption.parsed_page import ParsedPage
from web2code_gym.corruption.peers import PeerHint
from web2code_gym.corruption.styles import Rule
from web2code_gym.pages.generator.random_values import PART, redrawn_part
from web2code_gym.pages.generator.random_words import TOKEN, redrawn_text
from web2code_gym.workspace import Edit

# Few on purpose. With more, a value at the end of its band would be the likeliest to be wrong.
_DRAWS = 4


def for_varied_pages(operators: Iterable[Operator]) -> tuple[Operator, ...]:
    """Users' operators stay as they are."""
    return tuple(replace(each, proposer=_PROPOSERS.get(each.proposer, each.proposer)) for each in operators)


class _ValueRedrawer(Restyler):
    """Changes no class: the templates say which one an element should have."""

    def propose(self, operator: str, elements: list[int], rng: Random) -> Iterator[list[Candidate]]:
        yield [found for rule in self._rules(elements) for found in self._other_values(operator, rule, rng)]

    def _names_its_value(self, rule: Rule) -> bool:
        return False

    def _alternatives(self, name: str, value: str, rng: Random) -> Iterator[str]:
        for part in [*PART.finditer(value)] * _DRAWS:
            yield value[: part.start()] + redrawn_part(name, part[0], rng) + value[part.end() :]


class _WordRedrawer:
    def __init__(self, page: ParsedPage, difficulty: Difficulty) -> None:
        self._page, self._most_words = page, round(3 - 2 * difficulty.level)

    def propose(self, operator: str, elements: list[int], rng: Random) -> Iterator[list[Candidate]]:
        page = self._page
        yield [
            Candidate(operator, (index,), (Edit(*span, text),))
            for index in elements
            for span in page.nodes[index].texts
            if (text := self._reworded(span.of(page.html), rng)) != span.of(page.html)
        ]

    def _reworded(self, text: str, rng: Random) -> str:
        if not (tokens := list(TOKEN.finditer(text))):
            return text
        first = rng.randint(0, max(0, len(tokens) - self._most_words))
        start, end = tokens[first].start(), tokens[first : first + self._most_words][-1].end()
        return text[:start] + redrawn_text(text[start:end], rng) + text[end:]


class _TwinRestructurer(Restructurer):
    """Swaps only siblings that are built alike, and removes only what has words."""

    def propose(self, operator: str, elements: list[int], rng: Random) -> Iterator[list[Candidate]]:
        for way in super().propose(operator, elements, rng):
            yield [each for each in way if each.hint is PeerHint.NONE and self._needs_the_picture(each)]

    def _needs_the_picture(self, defect: Candidate) -> bool:
        page = self._page
        if defect.swaps:
            return len(set(map(self._build, defect.elements))) == 1
        return any(page.layout[part].text for part in page.subtree(defect.elements[0]))

    def _build(self, index: int) -> Hashable:
        page = self._page
        return tuple((page.layout[part].tag, *page.classes[part]) for part in page.subtree(index))


_PROPOSERS: dict[Hashable, Callable[[ParsedPage, Difficulty], Proposer]] = {
    Restyler: _ValueRedrawer,
    Reworder: _WordRedrawer,
    Restructurer: _TwinRestructurer,
}
