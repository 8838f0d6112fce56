"""The tests of a varied site. stage.py turns each into sentences that suit its level."""

from collections.abc import Callable
from random import Random

from web2code_gym.pages.sites.generated.phrases import click, fill, lacks, select, shows
from web2code_gym.pages.sites.generated.subjects import made_up
from web2code_gym.pages.sites.graph import Node
from web2code_gym.pages.sites.varied.data import Data, Record
from web2code_gym.pages.sites.varied.design import Design, Person
from web2code_gym.pages.sites.varied.stage import Change, Forger, Stage
from web2code_gym.pages.sites.varied.tour import tour


def write_tests(design: Design, data: Data, rng: Random) -> list[Node]:
    stage = Stage(design, data.records[0], rng)
    tour(stage, data)
    stage.sign_everyone_in()
    rules = _Rules(stage, data)
    for name in design.features:
        getattr(rules, name)()
    return stage.nodes


class _Rules:
    """One method for each feature. No test needs another to have passed."""

    def __init__(self, stage: Stage, data: Data) -> None:
        self._stage, self._data, self._rng = stage, data, stage.rng
        self._design, self._f, self._w = stage.design, stage.design.features, stage.design.words
        # Three are set aside, since their tests rename, delete and hide them. The rest has every state.
        self._records, spare = data.records[1:5], data.records[5:]
        self._spare = self._rng.sample(spare, 3)

    def _record(self, suits: Callable[[Record], object] = bool) -> Record:
        return self._rng.choice([each for each in self._records if suits(each)])

    def _fact(self, label: str, value: object) -> str:
        return f"{self._w[label]}: {value}"

    def _fellow(self, actor: Person, who: list[str], record: Record | None = None) -> Person | None:
        """Another who is allowed."""
        return next((each for each in self._stage.allowed(who, record) if each != actor), None)

    def create(self) -> None:
        stage, w, rng, settings = self._stage, self._w, self._rng, self._f["create"]
        actor, title, number = stage.actor(settings["who"]), made_up(rng), rng.randint(123, 480)
        too_large, taken = settings["most"] + rng.randint(1, 99), self._records[0]["title"]

        def form(title: str, number: int) -> list[str]:
            numbers = [each.label for each in self._design.fields if not each.choices]
            typed = [fill(label, number - at) for at, label in enumerate(numbers)]
            return [
                click(w["create"], "button"),
                fill(w["title"], title),
                *typed,
                fill(w["text"], made_up(rng, 4)),
            ]

        forgers, fellow = stage.denied(settings["who"]), self._fellow(actor, settings["who"])
        if settings["rule"] == "too_large" and fellow:
            forgers.append(Forger(fellow, str(number), str(too_large)))
        wrong = {
            "required": ("", number),
            "duplicate": (taken, number),
            "too_large": (made_up(rng), too_large),
        }
        change = Change(actor, stage.to_list(), form(title, number), w["save"], title, forgers)
        again = [*stage.to_list(), *form(*wrong[settings["rule"]]), click(w["save"], "button")]
        refused = [shows(w[settings["rule"]])]
        stage.change(
            "Only those allowed create a record, and only a valid one", "records", change, again, refused
        )

    def edit(self) -> None:
        stage, w, who, record = self._stage, self._w, self._f["edit"]["who"], self._spare[0]
        title = made_up(self._rng)
        steps = [click(w["edit"], "button"), fill(w["title"], title)]
        change = Change(stage.actor(who, record), record, steps, w["save"], title, stage.denied(who, record))
        kept = [shows(record["text"]), lacks(record["title"])]
        stage.change("Only those allowed edit a record", "records", change, control=w["edit"], also=kept)

    def delete(self) -> None:
        w, settings, record = self._w, self._f["delete"], self._spare[1]
        steps = [click(record["title"]), *[click(w["delete"], "button")] * settings["asks"]]
        self._vanishes("delete", record, steps, w["sure" if settings["asks"] else "delete"])

    def _vanishes(self, feature: str, record: Record, steps: list[str], button: str) -> None:
        stage, who = self._stage, self._f[feature]["who"]
        actor, forgers = stage.actor(who, record), stage.denied(who, record)
        change = Change(actor, stage.to_list(), steps, button, record["title"], forgers, appears=False)
        rest = [shows(self._records[0]["title"])]
        stage.change(f"Only those allowed {feature} a record", "records", change, also=rest)

    def stages(self) -> None:
        stage, names = self._stage, self._f["stages"]["names"]
        for at, step in enumerate(self._f["stages"]["steps"]):
            record = self._rng.choice([each for each in self._records if each["stage"] == names[at]])
            actor, forgers = stage.actor(step["who"], record), stage.denied(step["who"], record)
            change = Change(actor, record, [], step["button"], self._fact("stage", names[at + 1]), forgers)
            old = [lacks(self._fact("stage", names[at]))]
            stage.change(
                f"Only those allowed move a record to {names[at + 1]}", "state management", change, also=old
            )

    def note(self) -> None:
        stage, w, settings = self._stage, self._w, self._f["note"]
        read, written = self._rng.sample(self._records, 2)
        notes = self._data.private["notes"]
        secret = notes[str(read["id"])].split()[2]
        stage.secret("A note reaches only its readers", settings["readers"], read, stage.to(read), secret)
        actor, text = stage.actor(settings["who"], written), made_up(self._rng, 3)
        change = Change(
            actor,
            written,
            [fill(w["note_field"], text)],
            w["note_button"],
            text,
            stage.denied(settings["who"], written),
            watcher=self._fellow(actor, settings["readers"], written),
        )
        stage.change(
            "Only those allowed change a note", "records", change, also=[lacks(notes[str(written["id"])])]
        )

    def hide(self) -> None:
        stage, [hidden] = self._stage, self._data.private["hidden_records"]
        readers = self._f["hide"]["readers"]
        stage.secret(
            "A hidden record reaches only its readers", readers, hidden, stage.to_list(), hidden["title"]
        )
        self._vanishes("hide", self._spare[2], [click(self._spare[2]["title"])], self._w["hide"])

    def comments(self) -> None:
        stage, w, settings, text = self._stage, self._w, self._f["comments"], made_up(self._rng, 3)
        record, other = self._rng.sample(self._records, 2)
        actor, forgers = stage.actor(settings["who"], record), stage.denied(settings["who"], record)
        change = Change(actor, record, [fill(w["comment"], text)], w["post"], text, forgers)
        earlier = [shows(record["comments"][0]["text"])]
        stage.change("Only those allowed comment", "records", change, control=w["post"], also=earlier)
        [comment] = other["comments"]
        actor, forgers = (
            stage.actor(settings["removers"], comment),
            stage.denied(settings["removers"], comment),
        )
        change = Change(actor, other, [], w["uncomment"], comment["text"], forgers, appears=False)
        stage.change("Only those allowed remove a comment", "records", change, also=[shows(other["title"])])

    def _once(self, feature: str, record: Record, earlier: str, steps: list[str], *labels: str) -> None:
        """`earlier` has done it already. `labels` are the button, the result and the refusal."""
        stage, who, (button, result, refusal) = self._stage, self._f[feature]["who"], labels
        actor = self._rng.choice([each for each in stage.allowed(who, record) if each.name != earlier])
        repeater = next(each for each in self._design.people if each.name == earlier)
        change = Change(actor, record, steps, button, result, [*stage.denied(who, record), Forger(repeater)])
        again = [*steps, click(button, "button")]
        name = f"{feature.capitalize()}: each person who is allowed counts once"
        stage.change(name, "forms", change, again, [shows(refusal), shows(result)])

    def votes(self) -> None:
        w, record = self._w, self._record()
        self._once("votes", record, record["voters"][0], [], w["vote"], self._fact("votes", 2), w["voted"])

    def rating(self) -> None:
        w, record = self._w, self._record()
        [(earlier, given)] = record["ratings"].items()
        stars = self._rng.choice([each for each in range(1, 6) if each != given])
        mean = self._fact("average", f"{(given + stars) / 2:.1f}")
        self._once("rating", record, earlier, [select(w["stars"], str(stars))], w["rate"], mean, w["rated"])

    def _limited(
        self, feature: str, record: Record, right: int, wrong: tuple[int, int], *labels: str
    ) -> None:
        """`wrong` is refused before `right` is accepted, and after. `labels` end with the results."""
        stage, who, (field, button, refusal, *results) = self._stage, self._f[feature]["who"], labels
        actor, forgers = stage.actor(who, record), stage.denied(who, record)
        if fellow := self._fellow(actor, who, record):
            forgers.append(Forger(fellow, str(right), str(wrong[0])))
        change = Change(actor, record, [fill(field, right)], button, results[0], forgers)
        again = [fill(field, wrong[1]), click(button, "button")]
        name = f"{feature.capitalize()}: only those allowed, and only within the limit"
        stage.change(name, "forms", change, again, [shows(refusal), *map(shows, results)])

    def bids(self) -> None:
        w, record, step = self._w, self._record(), self._f["bids"]["step"]
        bid = record["highest_bid"] + step + self._rng.randint(0, 9)
        results = self._fact("bids", record["bid_count"] + 1), self._fact("highest", bid)
        wrong = record["highest_bid"] + step - 1, bid + step - 1
        self._limited("bids", record, bid, wrong, w["offer"], w["bid"], w["too_low"], *results)

    def stock(self) -> None:
        w, record, wanted = self._w, self._record(), self._rng.randint(21, 39)
        left = record["left"] - wanted
        wrong = (self._f["stock"]["most"] or record["left"]) + 1, left + 1
        self._limited(
            "stock", record, wanted, wrong, w["quantity"], w["order"], w["too_many"], self._fact("left", left)
        )

    def loan(self) -> None:
        stage, w, settings = self._stage, self._w, self._f["loan"]
        free, held = self._record(lambda each: not each["holder"]), self._record(lambda each: each["holder"])
        actor = stage.actor(settings["who"])
        mine = self._fact("holder", actor.name)
        change = Change(actor, free, [], w["take"], mine, stage.denied(settings["who"]))
        refused = [shows(w["held"]), shows(mine), lacks(self._fact("holder", w["free"]))]
        stage.change(
            "A record has one holder at a time", "forms", change, [click(w["take"], "button")], refused
        )
        actor, forgers = stage.actor(settings["releasers"], held), stage.denied(settings["releasers"], held)
        change = Change(actor, held, [], w["release"], self._fact("holder", w["free"]), forgers)
        old = [lacks(self._fact("holder", held["holder"]))]
        stage.change("Only those allowed free a record", "state management", change, also=old)

    def groups(self) -> None:
        stage, w, who, name = self._stage, self._w, self._f["groups"]["who"], made_up(self._rng)
        steps = [fill(w["new_group"], name)]
        change = Change(
            stage.actor(who), [click(w["groups"])], steps, w["add_group"], name, stage.denied(who)
        )
        stage.change("Only those allowed add a group", "records", change, control=w["add_group"])

    def notice(self) -> None:
        stage, w, who, text = self._stage, self._w, self._f["notice"]["who"], made_up(self._rng, 3)
        steps = [click(w["notice_page"]), fill(w["notice_field"], text)]
        change = Change(stage.actor(who), [], steps, w["announce"], text, stage.denied(who))
        old = [lacks(self._data.public["notice"])]
        stage.change(
            "Only those allowed change the notice", "records", change, control=w["notice_page"], also=old
        )

    def inbox(self) -> None:
        stage, w, text = self._stage, self._w, made_up(self._rng, 1) + made_up(self._rng, 1).lower()
        typed = [fill(w["name"], made_up(self._rng)), fill(w["message"], text), click(w["send"], "button")]
        first = [*stage.begin_as(None), click(w["contact"]), *typed, f'Scroll to "{w["thanks"]}"']
        readers = self._f["inbox"]["readers"]
        stage.secret("A message reaches only its readers", readers, None, [click(w["inbox"])], text, first)

    def directory(self) -> None:
        accounts, readers = self._data.private["accounts"], self._f["directory"]["readers"]
        # A reader's, since a site may well send people their own.
        secret = next(each["code"] for each in accounts if each["role"] in readers)
        self._stage.secret(
            "The directory reaches only its readers", readers, None, [click(self._w["directory"])], secret
        )
