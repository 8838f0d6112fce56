"""What a varied site starts with: its records, and what only some may read."""

import json
from dataclasses import dataclass
from pathlib import PurePosixPath
from random import Random
from typing import Any

from web2code_gym.pages.generator.artwork import Artwork
from web2code_gym.pages.sites.generated.subjects import made_up
from web2code_gym.pages.sites.task import RESOURCES
from web2code_gym.pages.sites.varied import content
from web2code_gym.pages.sites.varied.design import Design
from web2code_gym.seeding import seeded
from web2code_gym.workspace import Workspace

Record = dict[str, Any]
PUBLIC, PRIVATE = f"{RESOURCES}data.json", f"{RESOURCES}private.json"


@dataclass(frozen=True)
class Data:
    public: dict[str, Any]
    private: dict[str, Any]
    pictures: dict[str, bytes]

    @property
    def records(self) -> list[Record]:
        return list(self.public["records"])

    @property
    def resources(self) -> Workspace:
        files = {PUBLIC: self.public, PRIVATE: self.private}
        return Workspace(self.pictures | {path: _json(each) for path, each in files.items()})


def draw_data(design: Design) -> Data:
    rng, subject, features = seeded("varied data", design.level, design.name), design.subject, design.features
    art = Artwork(rng, design.theme)

    def picture(motif: str) -> str:
        return RESOURCES + PurePosixPath(art.picture(motif)).name

    count = 9 if design.layout.columns == 3 else 8
    firsts, things = (rng.sample(list(each), count + 1) for each in (subject.firsts, subject.things))
    numbers = {field.key: rng.sample(range(12, 480), count + 1) for field in design.fields}
    *records, hidden = (
        {
            "id": at + 1,
            "title": f"{firsts[at]} {thing}",
            "group": design.groups[at] if at < len(design.groups) else rng.choice(design.groups),
            **{
                each.key: rng.choice(each.choices) if each.choices else numbers[each.key][at]
                for each in design.fields
            },
            "text": " ".join(rng.sample(subject.sentences, 2)),
            "picture": picture(subject.things[thing]),
            "owner": design.people[at % 2].name,
            **_state(rng, design, at),
        }
        for at, thing in enumerate(things)
    )
    public = {"logo": picture("mark"), "cover": picture(subject.things[things[-1]])}
    shared = {"groups": design.groups, "records": records}
    accounts = [
        {"name": each.name, "role": each.role}
        | ({"login": each.login, "password": each.password} if design.level == 3 else {})
        | ({"code": f"{made_up(rng, 1).upper()}{rng.randint(10, 99)}"} if "directory" in features else {})
        for each in design.people
    ]
    private: dict[str, Any] = {"accounts": accounts}
    if "note" in features:
        private["notes"] = {str(each["id"]): f"Ask for {made_up(rng, 1)} first." for each in records}
    if "hide" in features:
        private["hidden_records"] = [hidden]
    more: dict[str, Any] = {name: design.widgets[name] for name in ("help", "tabs") if name in design.widgets}
    if "notice" in features:
        more["notice"] = rng.choice(content.options("notices"))
    pictures = {RESOURCES + PurePosixPath(path).name: data for path, data in art.files.items()}
    return Data(public | shared | more, private, pictures)


def _state(rng: Random, design: Design, at: int) -> Record:
    """The two members own the records in turn, and the one who does not own a record has acted on it."""
    other, staff = design.people[1 - at % 2].name, design.people[-1].name
    stages = design.features.get("stages", {}).get("names", [""])
    every = {
        "stages": {"stage": stages[at % len(stages)]},
        "comments": {"comments": [{"author": other, "text": rng.choice(content.options("remarks"))}]},
        "votes": {"voters": [rng.choice([other, staff])]},
        "rating": {"ratings": {rng.choice([other, staff]): rng.randint(1, 5)}},
        "bids": {"highest_bid": rng.randint(40, 200), "bid_count": rng.randint(0, 6)},
        "stock": {"left": rng.randint(60, 95)},
        "loan": {"holder": other if at // 2 % 2 else None},
    }
    return {key: value for name in design.features for key, value in every.get(name, {}).items()}


def _json(value: dict[str, Any]) -> bytes:
    """One line for each record."""

    def lines(each: Any) -> str:
        if isinstance(each, list) and isinstance(each[0], dict | list):
            return "[\n  " + ",\n  ".join(map(json.dumps, each)) + "\n ]"
        return json.dumps(each)

    return ("{\n" + ",\n".join(f' "{key}": {lines(each)}' for key, each in value.items()) + "\n}\n").encode()
