"""What a varied site can do, who may do it, and within which limits."""

from random import Random
from typing import Any

from web2code_gym.pages.page import Split
from web2code_gym.pages.sites.varied.content import Subject
from web2code_gym.seeding import seeded

Features = dict[str, dict[str, Any]]
"""Each one's settings. A setting that says who may do something is a list of roles and of these words."""
ANYONE, OTHERS, OWNER, AUTHOR, HOLDER = "anyone", "others", "owner", "author", "holder"

# How many test cases each has, every one of which needs a server that keeps a rule.
_CASES = {
    "create": 1, "edit": 1, "delete": 1, "stages": 2, "note": 2, "hide": 2, "comments": 2,
    "groups": 1, "notice": 1, "inbox": 1, "directory": 1,
    "votes": 1, "rating": 1, "bids": 1, "stock": 1, "loan": 2,
}  # fmt: skip
_DEALS = "votes", "rating", "bids", "stock", "loan"
# At Level 3, up to three more cases ask for less. Beside ten, they earn under 0.3.
_LEAST_CASES = {2: 7, 3: 10}
_TEST_SHARE = 0.25


def split_of(*parts: str) -> Split:
    """Each combination belongs to one split alone."""
    return "test" if seeded("varied split", *parts).random() < _TEST_SHARE else "train"


def draw_features(rng: Random, level: int, subject: Subject, staff: list[str]) -> Features:
    while split_of(*(names := _draw_names(rng, level, subject))) != subject.split:
        pass
    every = _draw_settings(rng, subject, staff)
    return {name: every[name] for name in names}


def _draw_names(rng: Random, level: int, subject: Subject) -> list[str]:
    names = rng.sample(subject.deals, rng.randint(1, 2))
    rest = [each for each in _CASES if each not in _DEALS]
    rng.shuffle(rest)
    while sum(_CASES[each] for each in names) < _LEAST_CASES[level]:
        names.append(rest.pop())
    return [each for each in _CASES if each in names]


def _draw_settings(rng: Random, subject: Subject, staff: list[str]) -> Features:
    def role() -> str:
        return rng.choice(staff)

    def some_staff() -> list[str]:
        return rng.choice([[role()], [role()], staff])

    def either(person: str) -> list[str]:
        return rng.choice([[person], [person, role()], [role()]])

    stages = rng.choice(subject.stages)
    readers = rng.choice([[OWNER, role()], [OWNER, *staff], *[staff] * (len(staff) > 1)])
    hiding = either(OWNER)
    return {
        "create": {
            "who": rng.choice([[ANYONE], [ANYONE], some_staff()]),
            "rule": rng.choice(["required", "duplicate", "too_large"]),
            "most": rng.choice([500, 600, 750, 800]),
        },
        "edit": {"who": either(OWNER)},
        "delete": {"who": either(OWNER), "asks": rng.random() < 0.6},
        "stages": {
            "names": stages[::2],
            "steps": [
                {"button": button, "who": who}
                for button, who in zip(stages[1::2], (either(OWNER), [role()]), strict=True)
            ],
        },
        "note": {"readers": readers, "who": rng.choice([readers, readers[:1], readers[-1:]])},
        "hide": {"who": hiding, "readers": list(dict.fromkeys([OWNER, *hiding, role()]))},
        "comments": {"who": rng.choice([[ANYONE], [ANYONE], [OWNER, *staff]]), "removers": either(AUTHOR)},
        "groups": {"who": some_staff()},
        "notice": {"who": some_staff()},
        "inbox": {"readers": some_staff()},
        "directory": {"readers": some_staff()},
        "votes": {"who": [rng.choice([ANYONE, OTHERS])]},
        "rating": {"who": [rng.choice([ANYONE, OTHERS])]},
        "bids": {"who": [OTHERS], "step": rng.choice([2, 5, 10, 20])},
        "stock": {"who": [rng.choice([ANYONE, OTHERS])], "most": rng.choice([0, 40, 50])},
        "loan": {"who": [ANYONE], "releasers": either(HOLDER)},
    }
