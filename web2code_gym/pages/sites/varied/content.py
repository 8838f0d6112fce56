"""The words that varied sites are made of."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from web2code_gym.pages.page import Split


class Subject(BaseModel, frozen=True, extra="forbid"):
    """subjects.toml explains it."""

    key: str
    split: Split
    category: str
    domain: str
    brands: list[str]
    taglines: list[str]
    nouns: list[tuple[str, str]]
    titles: list[str]
    group: tuple[str, str]
    groups: list[str]
    owners: list[str]
    members: list[str]
    staff: list[str]
    numbers: list[str]
    choices: list[list[str]]
    stages: list[list[str]]
    deals: list[str]
    firsts: list[str]
    things: dict[str, str]
    sentences: list[str]


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


@cache
def subjects(split: Split) -> list[Subject]:
    every = (Subject(key=key, **each) for key, each in _read("subjects.toml").items())
    return [each for each in every if each.split == split]


def words() -> dict[str, list[str]]:
    return dict(_read("labels.toml")["words"])


def options(name: str) -> list[Any]:
    return list(_read("labels.toml")["lists"][name])
