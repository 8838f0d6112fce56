"""Draws what an app says and which sections are on which route. Every stack can render any plan."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, Literal, NamedTuple

from web2code_gym.projects.generated.tokens import Tokens, draw_tokens

Stack = Literal["react", "vue", "plain"]

# A route has one of each, which keeps its page short.
TALL_SECTIONS = ("catalog", "table", "form")
SHORT_SECTIONS = ("stats", "tabs", "faq", "counter")
# Columns of the catalog -> items that fill its rows.
_ITEMS = {2: 4, 3: 6, 4: 4}
_TONES = ("good", "warn", "neutral")


class Route(NamedTuple):
    path: str
    label: str
    sections: tuple[str, ...]


class Item(NamedTuple):
    name: str
    summary: str
    tags: list[str]
    status: str
    tone: str
    amount: int
    price: int


@dataclass(frozen=True)
class Plan:
    stack: Stack
    words: dict[str, Any]
    tokens: Tokens
    routes: list[Route]
    columns: int
    items: list[Item]

    @property
    def sections(self) -> list[str]:
        return [section for route in self.routes for section in route.sections]


def draw_plan(rng: Random, stack: Stack) -> Plan:
    data = _read_subjects()
    subject = data["common"] | rng.choice(data["subjects"])
    words = {key: rng.choice(value) for key, value in subject.items() if key != "pools"}
    pools = {key: rng.sample(value, len(value)) for key, value in subject["pools"].items()}
    words |= {key: pools[key][:3] for key in ("menu", "panels", "questions")}
    words["stats"] = [(label, f"{rng.randint(12, 1900):,}") for label in pools["stats"][: rng.randint(3, 4)]]
    columns = rng.choice([2, 3, 3, 4])
    items = _draw_items(rng, pools, words["statuses"], _ITEMS[columns])
    return Plan(stack, words, draw_tokens(rng), _draw_routes(rng, words, stack), columns, items)


def _draw_routes(rng: Random, words: dict[str, Any], stack: Stack) -> list[Route]:
    pairs = list(zip(rng.sample(TALL_SECTIONS, 3), rng.sample(SHORT_SECTIONS, 3), strict=True))
    routes = [Route("/", words["home"], ("hero", *rng.sample(pairs[0], 2)))]
    for pair in pairs[1:]:
        label = words[pair[0]][0]
        path = f"/{label.lower()}" + ".html" * (stack == "plain")
        routes.append(Route(path, label, tuple(rng.sample(pair, 2))))
    return routes


def _draw_items(rng: Random, pools: dict[str, Any], statuses: list[str], count: int) -> list[Item]:
    # Rows that began in order would hide a broken sort.
    prices: list[int] = []
    while prices in (sorted(prices), sorted(prices, reverse=True)):
        prices = rng.sample(range(8, 160), count)
    states = rng.sample(list(zip(statuses, _TONES, strict=True)), 3)
    items = []
    for at, (name, summary) in enumerate(pools["items"][:count]):
        status, tone = states[at % 3]
        tags = rng.sample(pools["tags"], rng.randint(2, 3) if at else 5)
        items.append(Item(name, summary, tags, status, tone, rng.randint(2, 48), prices[at]))
    return items


@cache
def _read_subjects() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("subjects.toml").read_text(encoding="utf-8"))
