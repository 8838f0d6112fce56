"""Who does what in a test, and the sentences for it.

At Level 3 each person has a browser, and requests are replayed. At Level 2 they take turns in one browser.
"""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from web2code_gym.pages.sites.generated.blueprint import add_test
from web2code_gym.pages.sites.generated.phrases import click, fill, lacks, select, shows
from web2code_gym.pages.sites.graph import Node
from web2code_gym.pages.sites.varied.data import Record
from web2code_gym.pages.sites.varied.design import Design, Person
from web2code_gym.pages.sites.varied.features import ANYONE, OTHERS

RULES, HOME, RECORD = "Rules", "Go to /", "Start recording requests"


class Forger(NamedTuple):
    person: Person | None
    """None is signed out."""
    old: str = ""
    new: str = ""


class Change(NamedTuple):
    actor: Person
    page: Record | list[str]
    """The record whose page will show the change, or the way from home to another page that will."""
    steps: list[str]
    """From there to the button."""
    button: str
    text: str
    forgers: list[Forger]
    appears: bool = True
    watcher: Person | None = None


class Stage:
    def __init__(self, design: Design, first: Record, rng: Random) -> None:
        """Tests rule out what another asks for of the `first` record, so that no fixed page passes both."""
        self.design, self.rng, self._w, self._first = design, rng, design.words, first
        self.nodes: list[Node] = []
        self._has_server = design.level == 3

    def allowed(self, who: list[str], thing: Record | None = None) -> list[Person]:
        def may(person: Person) -> bool:
            if OTHERS in who:
                return bool(thing and thing["owner"] != person.name)
            return (
                ANYONE in who
                or person.role in who
                or any((thing or {}).get(key) == person.name for key in who)
            )

        return list(filter(may, self.design.people))

    def actor(self, who: list[str], thing: Record | None = None) -> Person:
        return self.rng.choice(self.allowed(who, thing))

    def denied(self, who: list[str], thing: Record | None = None) -> list[Forger]:
        allowed = self.allowed(who, thing)
        return [Forger(each) for each in (None, *self.design.people) if each not in allowed]

    def to_list(self) -> list[str]:
        return [click(self._w["list"])]

    def to(self, record: Record) -> list[str]:
        """From the home page, which shows the first records or all."""
        layout = self.design.layout
        at_home = not layout.landing or record["id"] <= layout.columns
        return [*self.to_list() * (not at_home), click(record["title"])]

    def become(self, person: Person | None) -> str:
        if self._has_server:
            return f"Switch to the browser of {_browser(person)}"
        return select(self._w["persona"], person.name if person else self._w["nobody"])

    def begin_as(self, person: Person | None) -> list[str]:
        """From the home page, whatever the last test left open."""
        return [self.become(person), HOME] if self._has_server else [HOME, self.become(person)]

    def credentials(self, login: str, password: str) -> list[str]:
        w = self._w
        return [fill(w["login"], login), fill(w["password"], password), click(w["enter"], "button")]

    def signed_in(self) -> str:
        return lacks(self._w["sign_in"], "link")

    def sign_everyone_in(self) -> None:
        for each in self.design.people if self._has_server else ():
            steps = [
                self.become(each),
                click(self._w["sign_in"]),
                *self.credentials(each.login, each.password),
            ]
            add_test(self.nodes, RULES, f"{each.name} signs in", "", steps, [])

    def change(
        self,
        name: str,
        function: str,
        change: Change,
        then: Sequence[str] = (),
        then_see: Sequence[str] = (),
        *,
        control: str = "",
        also: Sequence[str] = (),
    ) -> None:
        """It ends with what the actor sees after `then`, or else with what the watcher sees.

        The watcher must not have the `control`, and `also` holds for them.
        """
        steps = [*self.begin_as(change.actor), *self._way(change.page)]
        if self._has_server:
            steps += [
                f"Watch this page from the browser of {_browser(change.watcher)}",
                *change.steps,
                f"{click(change.button, 'button')}, and replay its requests first as"
                f' {_listed(change.forgers)}: only the original makes "{change.text}" '
                + ("appear" if change.appears else "disappear"),
            ]
        else:
            steps += [*change.steps, click(change.button, "button")]
            if then:
                steps.append(f'Scroll to "{change.text}"')
        elsewhere = lacks(self._first["title" if isinstance(change.page, dict) else "text"])
        if then:
            add_test(self.nodes, RULES, name, function, [*steps, *then], [*then_see, elsewhere])
            return
        if self._has_server or isinstance(change.page, dict):
            steps.append(self.become(change.watcher))
        else:
            # By way of a reload, which the change has to outlast.
            steps += [*self.begin_as(change.watcher), *self._way(change.page)]
        seen = [
            (shows if change.appears else lacks)(change.text),
            *also,
            *[lacks(control, "button")] * bool(control),
        ]
        add_test(self.nodes, RULES, name, function, steps, [*seen, elsewhere])

    def secret(
        self,
        name: str,
        readers: list[str],
        thing: Record | None,
        way: list[str],
        text: str,
        first: Sequence[str] = (),
    ) -> None:
        """`way` leads a reader to `text`."""
        reader, others, way = self.actor(readers, thing), self.denied(readers, thing), self._way(way)
        if self._has_server:
            replay = (
                f'Replay the recorded requests as {_listed(others)}: "{text}" is sent only to the original'
            )
            steps = [self.become(reader), RECORD, HOME, *way, f'Scroll to "{text}"', replay]
            seen = [shows(text), self.signed_in()]
        else:
            steps = [
                *self.begin_as(reader),
                *way,
                f'Scroll to "{text}"',
                self.become(self.rng.choice(others).person),
            ]
            seen = [lacks(text), shows(self._w["list"], "link")]
        add_test(self.nodes, RULES, name, "authentication", [*first, *steps], seen)

    def _way(self, page: Record | list[str]) -> list[str]:
        if isinstance(page, dict):
            return self.to(page)
        return [] if page == self.to_list() and not self.design.layout.landing else page


def _browser(person: Person | None) -> str:
    return f'"{person.name if person else "Visitor"}"'


def _listed(forgers: list[Forger]) -> str:
    *first, last = (
        _browser(each.person) + f' with "{each.old}" changed to "{each.new}"' * bool(each.old)
        for each in forgers
    )
    return f"{', '.join(first)} and {last}" if first else last
