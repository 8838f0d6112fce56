"""The tests that come before any data is changed, and the prototypes that are taken among them."""

from functools import partial
from itertools import pairwise

from web2code_gym.pages.sites.generated.blueprint import add_test
from web2code_gym.pages.sites.generated.phrases import click, fill, lacks, select, shows
from web2code_gym.pages.sites.generated.subjects import made_up
from web2code_gym.pages.sites.varied.data import PRIVATE, Data, Record
from web2code_gym.pages.sites.varied.design import draw_password, login_of
from web2code_gym.pages.sites.varied.stage import HOME, RECORD, Stage


def tour(stage: Stage, data: Data) -> None:
    _pictures(stage, data)
    (_accounts if stage.design.level == 3 else _widgets)(stage, data)


def _pictures(stage: Stage, data: Data) -> None:
    """They show what the staff sees, which is the most. Nothing here depends on the seed."""
    design, w, record = stage.design, stage.design.words, data.records[0]
    person = design.people[-1]

    def picture(name: str, steps: list[str]) -> None:
        add_test(stage.nodes, "Pictures", f"Show the {name} page", "", steps, [], prototype=name)

    if design.layout.landing:
        picture("home", [])
    if design.level == 3:
        picture("sign-in", [click(w["sign_in"])])
        picture("list", stage.credentials(person.login, person.password))
    else:
        picture("list", [stage.become(person), *stage.to_list()])
    picture("record", [click(record["title"])])
    features = design.features
    forms = {
        "create": [*stage.to_list(), click(w["create"], "button")],
        "edit": [click(w["edit"], "button")],
    }
    further = [
        *(
            ("form", forms[each])
            for each in forms
            if each in features and person in stage.allowed(features[each]["who"], record)
        ),
        *[("groups", [click(w["groups"])])] * ("groups" in features),
        *[("contact", [click(w["contact"])])] * ("inbox" in features),
        *[("help", [click(w["help"])])] * ("help" in design.widgets),
    ]
    if further:
        picture(*further[0])


def _accounts(stage: Stage, data: Data) -> None:
    design, w, rng = stage.design, stage.design.words, stage.rng
    test = partial(add_test, stage.nodes, "Visiting")
    wanted = _contrast(stage, data)
    steps = _narrowing(stage, next(iter(design.widgets)), wanted)
    test(
        "The list can be narrowed", "search", steps, [shows(wanted["title"]), lacks(data.records[0]["title"])]
    )

    person = rng.choice(design.people)
    steps = [
        *(RECORD, f"Go to /{PRIVATE}", HOME, click(w["sign_in"])),
        *stage.credentials(person.login, draw_password(rng)),
        f'Replay the recorded requests as "Visitor": "{person.password}" is sent to nobody',
    ]
    name = "A wrong password is refused, and the right one is kept secret"
    test(name, "authentication", steps, [shows(w["wrong"]), lacks(w["sign_out"], "button")])

    if "register" in design.widgets:
        name, password = made_up(rng), draw_password(rng)
        login = login_of(name.split()[0], w)
        steps = [
            *(
                HOME,
                click(w["join"]),
                fill(w["name"], name),
                fill(w["login"], login),
                fill(w["password"], password),
            ),
            *(click(w["joined"], "button"), click(w["sign_out"], "button")),
            *(f'Switch to the browser of "{name}"', click(w["sign_in"]), *stage.credentials(login, password)),
        ]
        seen = [shows(f"{w['greeting']} {name}"), stage.signed_in()]
        test("A new account works in another browser", "authentication", steps, seen)


def _contrast(stage: Stage, data: Data) -> Record:
    """A record whose group and keyword both rule out the first."""
    first = data.records[0]
    unlike = (each for each in data.records if each["title"].split()[-1] not in first["title"].lower())
    return stage.rng.choice([each for each in unlike if each["group"] != first["group"]])


def _narrowing(stage: Stage, widget: str, wanted: Record) -> list[str]:
    w = stage.design.words
    if widget == "filter":
        return [*stage.to_list(), select(w["filter"], wanted["group"])]
    searching = [click(w["search"], "button")] * (stage.design.widgets[widget] == "button")
    return [*stage.to_list(), fill(w["keyword"], wanted["title"].split()[-1].upper()), *searching]


def _standings(stage: Stage, record: Record) -> list[str]:
    """What the record's page says of its features before anyone acts."""
    w = stage.design.words
    every = {
        "stages": ("stage", record.get("stage")),
        "votes": ("votes", len(record.get("voters", ()))),
        "rating": ("average", f"{sum(record.get('ratings', {}).values()):.1f}"),
        "bids": ("highest", record.get("highest_bid")),
        "stock": ("left", record.get("left")),
        "loan": ("holder", record.get("holder") or w["free"]),
    }
    return [f"{w[label]}: {value}" for name, (label, value) in every.items() if name in stage.design.features]


def _widgets(stage: Stage, data: Data) -> None:
    design, w, rng, widgets = stage.design, stage.design.words, stage.rng, stage.design.widgets
    record, other = data.records[0], _contrast(stage, data)

    def test(name: str, function: str, steps: list[str], seen: list[str]) -> None:
        add_test(stage.nodes, "Visiting", name, function, [HOME, *steps], seen)

    facts = [
        *(f"{w[key]}: {record[key]}" for key in ("group", "owner")),
        *_standings(stage, record),
        *(f"{each.label}: {record[each.key]}" for each in design.fields),
    ]
    seen = [*map(shows, [record["text"], *facts]), lacks(other["title"])]
    test("A title leads to its record", "navigation", stage.to(record), seen)
    for name in sorted(widgets.keys() & {"search", "filter"}):
        seen = [shows(other["title"]), lacks(record["title"])]
        test(f"The {name} narrows the list", "search", _narrowing(stage, name, other), seen)
    if "sort" in widgets:
        order = rng.choice(["ascending", "descending"])
        ranked = sorted(
            data.records, key=lambda each: each[design.fields[0].key], reverse=order == "descending"
        )
        titles = [each["title"] for each in ranked]
        seen = [f'The page displays "{one}" before "{two}"' for one, two in pairwise(titles[:5])]
        steps = [*stage.to_list(), select(w["sort"], w[order])]
        test("The list can be sorted", "search", steps, [*seen, lacks(record["text"])])
    if "tabs" in widgets:
        tab, text = rng.choice(widgets["tabs"])
        steps = [*stage.to(record), click(tab, "tab")]
        test("A tab replaces the text", "state management", steps, [shows(text), lacks(record["text"])])
    if "help" in widgets:
        (question, answer), (_, unasked) = rng.sample(widgets["help"], 2)
        steps = [click(w["help"]), click(question, "button")]
        test(
            "A question unfolds its answer",
            "state management",
            steps,
            [shows(answer), lacks(unasked), lacks(record["title"])],
        )
    if "saved" in widgets:
        steps = [*stage.to(other), click(w["keep"], "button"), HOME, click(w["saved"])]
        test(
            "A record is kept for later",
            "state management",
            steps,
            [shows(other["title"]), lacks(record["title"])],
        )
