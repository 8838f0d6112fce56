"""A policy that never looks at a picture. It learns what pages usually say, and reverts what is unusual."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import closing
from statistics import fmean

from web2code_gym.corruption.css_spans import read_declarations, read_rules
from web2code_gym.corruption.html_spans import Node, Span, read_nodes
from web2code_gym.envs.repair.config import MicroConfig
from web2code_gym.envs.repair.core import MicroCore
from web2code_gym.envs.repair.excerpt_pieces import GAP
from web2code_gym.pages.generator import generate_page
from web2code_gym.seeding import seeded
from web2code_gym.tools.sites.audit import Row
from web2code_gym.workspace import Edit, write_patch

LEARNT_PAGES = 4000
_UNSEEN_TASKS = range(10**6, 2 * 10**6)
_EXCERPT = 2000
_MOST_ON_VARIED_PAGES = 0.05
_MOST_SHARE_OF_NEW_VALUES = 0.02


class LookupTable:
    def __init__(self, pages: Iterable[str]) -> None:
        self._seen: dict[Hashable, Counter[str]] = defaultdict(Counter)
        for html in pages:
            for contexts, span in _slots(html):
                for context in contexts:
                    self._seen[context][span.of(html)] += 1

    def patch(self, html: str, excerpt: str) -> str:
        shown = [Span(at := html.find(piece), at + len(piece)) for piece in excerpt.split(GAP)]
        edits = [
            Edit(*span, usual)
            for contexts, span in _slots(html)
            if any(start <= span.start and span.end <= end for start, end in shown)
            and (usual := self._instead_of(span.of(html), contexts))
        ]
        return write_patch(html, sorted(edits))

    def _instead_of(self, value: str, contexts: list[Hashable]) -> str | None:
        for seen in filter(None, map(self._seen.get, contexts)):
            # Good and Turing's estimate of how often a sound page has a value that the table lacks.
            new = sum(count == 1 for count in seen.values()) / seen.total()
            if value not in seen and new <= _MOST_SHARE_OF_NEW_VALUES:
                return seen.most_common(1)[0][0]
        return None


def audit_lookup(episodes: int, seed: int, pages: int = LEARNT_PAGES) -> list[Row]:
    """The first row has no limit. It shows that the table does learn."""
    tasks = seeded("lookup", seed).sample(_UNSEEN_TASKS, episodes)
    plain, varied = (list(_rewards(tasks, pages, each)) for each in (False, True))
    return [
        Row("lookup table", len(tasks), fmean(plain), max(plain), True),
        Row(
            "lookup table, varied",
            len(tasks),
            fmean(varied),
            max(varied),
            fmean(varied) < _MOST_ON_VARIED_PAGES,
        ),
    ]


def _rewards(tasks: list[int], pages: int, varied: bool) -> Iterator[float]:
    """A loss on one turn does not hide a gain on another."""
    table = LookupTable(generate_page(index, varied=varied).workspace.html for index in range(pages))
    with closing(MicroCore(MicroConfig(reward="guarded", excerpt=_EXCERPT, varied=varied))) as core:
        for task in tasks:
            for state in core.turn_states(task, 0, {}):
                seen = core.observe(state, "")
                answer = table.patch(seen["html"], seen["excerpt"])
                yield max(0.0, core.score(core.final_attempt(state), answer).reward)


def _slots(html: str) -> Iterator[tuple[list[Hashable], Span]]:
    """Each CSS value, list of classes and text, with the contexts that it is looked up in, widest first."""
    nodes = read_nodes(html)
    for rule in read_rules(html, nodes):
        for each in read_declarations(html, rule.body):
            yield [(rule.selector, *rule.media, each.name)], each.value
    before: dict[int | None, Hashable] = {}
    for node in nodes:
        parent, own = _name(nodes[node.parent or 0]), _name(node)
        if "class" in node.attributes:
            place = parent, node.tag
            yield [(*place, own[:2]), (*place, before.get(node.parent))], node.attributes["class"].value
        for span in node.texts if node.tag != "style" else ():
            text = span.of(html)
            yield [("text", own, text.split()[0]), ("text", own, parent)], span
        before[node.parent] = own


def _name(node: Node) -> tuple[str, ...]:
    classes = node.attributes.get("class")
    return node.tag, *(classes.value.of(node.html).split() if classes else ())
