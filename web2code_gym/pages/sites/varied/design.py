"""One varied site: its subject, people, features, words and layout, all drawn from its split and index."""

from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from web2code_gym.pages.generator.domains import editions_of
from web2code_gym.pages.generator.theme import Theme, draw_theme
from web2code_gym.pages.page import Split
from web2code_gym.pages.sites.generated.subjects import made_up
from web2code_gym.pages.sites.task import Level
from web2code_gym.pages.sites.varied import content
from web2code_gym.pages.sites.varied.content import Subject
from web2code_gym.pages.sites.varied.features import Features, draw_features, split_of
from web2code_gym.seeding import seeded

_SHELLS = "top", "side", "centre", "tiers"
_LISTINGS = "cards", "rows", "table", "tiles"
_DETAILS = "split", "banner", "aside"
_WIDGETS = "search", "filter", "sort", "tabs", "help", "saved"


class Person(NamedTuple):
    name: str
    role: str
    login: str
    password: str


class Field(NamedTuple):
    label: str
    choices: list[str]
    """Without any, it is a whole number."""

    @property
    def key(self) -> str:
        return self.label.lower().replace(" ", "_")


class Layout(NamedTuple):
    shell: str
    listing: str
    detail: str
    landing: str
    """The kind of its home page. Without one, the list is at home."""
    forms: str
    columns: int
    footer: bool


@dataclass(frozen=True)
class Design:
    name: str
    level: Level
    subject: Subject
    words: dict[str, str]
    roles: list[str]
    """The members' role, and then the staff's."""
    people: list[Person]
    """Two members, and then one for each other role."""
    groups: list[str]
    fields: list[Field]
    """The first is a number."""
    features: Features
    widgets: dict[str, Any]
    """What works without any rule."""
    layout: Layout
    theme: Theme


def draw_design(level: Level, index: int, split: Split) -> Design:
    rng = seeded("varied", level, split, index)
    subject = rng.choice(content.subjects(split))
    words, member = _draw_words(rng, subject), rng.choice(subject.members)
    staff = rng.sample(subject.staff, rng.randint(1, 2))
    names = (rng.sample(content.options(part), 4) for part in ("first_names", "last_names"))
    people = [
        Person(f"{first} {last}", role, login_of(first, words), draw_password(rng))
        for first, last, role in zip(*names, [member, member, *staff], strict=False)
    ]
    fields = [Field(label, []) for label in rng.sample(subject.numbers, rng.randint(1, 2))]
    fields += [Field(label, choices) for label, *choices in rng.sample(subject.choices, rng.randint(0, 2))]
    return Design(
        name=f"{split}-{index}-varied-{subject.key}",
        level=level,
        subject=subject,
        words=words,
        roles=[member, *staff],
        people=people,
        groups=rng.sample(subject.groups, rng.randint(3, 4)),
        fields=fields,
        features=draw_features(rng, level, subject, staff),
        widgets=_draw_widgets(rng, level),
        layout=_draw_layout(rng, split),
        theme=draw_theme(rng, editions_of(subject.domain)[0].look, "site"),
    )


def login_of(first_name: str, words: dict[str, str]) -> str:
    return first_name.lower() + "@example.org" * (words["login"] == "Email")


def draw_password(rng: Random) -> str:
    return f"{made_up(rng, 1)}{rng.randint(1000, 9999)}"


def _draw_words(rng: Random, subject: Subject) -> dict[str, str]:
    one, many = rng.choice(subject.nouns)
    nouns = {"one": one, "many": many, "group": subject.group[0].lower()}
    words = {name: rng.choice(choices).format(**nouns) for name, choices in content.words().items()}
    words["vote"], words["votes"] = rng.choice(content.options("votes"))
    return words | {
        "one": one,
        "many": many,
        "list": many.capitalize(),
        "group": subject.group[0],
        "groups": subject.group[1],
        "brand": rng.choice(subject.brands),
        "tagline": rng.choice(subject.taglines),
        "title": rng.choice(subject.titles),
        "owner": rng.choice(subject.owners),
        "login": rng.choice(content.options("login")),
    }


def _draw_widgets(rng: Random, level: Level) -> dict[str, Any]:
    every = {
        "search": rng.choice(["typing", "button"]),
        "tabs": rng.sample(content.options("tabs"), 2),
        "help": rng.sample(content.options("questions"), 4),
    }
    # At Level 3 one case covers them, so that a site without a server earns little.
    names = rng.sample(_WIDGETS, rng.randint(2, 4)) if level == 2 else [rng.choice(_WIDGETS[:2])]
    names += ["register"] * (level == 3 and rng.random() < 0.5)
    return {name: every.get(name, True) for name in names}


def _draw_layout(rng: Random, split: Split) -> Layout:
    while split_of(*(parts := [rng.choice(each) for each in (_SHELLS, _LISTINGS, _DETAILS)])) != split:
        pass
    return Layout(
        parts[0],
        parts[1],
        parts[2],
        landing=rng.choice(["", "split", "band"]),
        forms=rng.choice(["page", "dialog"]),
        columns=3 if parts[0] == "side" else rng.choice([3, 4]),
        footer=rng.random() < 0.7,
    )
