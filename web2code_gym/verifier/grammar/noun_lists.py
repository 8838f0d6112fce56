"""Noun phrases and what joins them -> things, each with its names, its parts and its place."""

from dataclasses import replace

from web2code_gym.verifier.grammar.lexicon import (
    COLLECTIVES,
    COLOURS,
    CONTROLS,
    DETERMINERS,
    EACH,
    NUMBERS,
    SPOTS,
    STATE_OF,
    WRITTEN,
)
from web2code_gym.verifier.grammar.phrases import OWNERS, head_of, owns, read_phrase, terms_of
from web2code_gym.verifier.grammar.things import Term, Thing
from web2code_gym.verifier.grammar.tokens import Sentence, Unread
from web2code_gym.verifier.grammar.words import words_of

_PLACES = {"@in": "in", "@below": "below", "@above": "above", "@beside": "beside"}
_JOINTS = {"@with", "@named", "@saying", "@about", *_PLACES}
_BETWEEN = {",", "and", "or"}
_STOPS = {"(", ")", ":", ";", *_BETWEEN}
_APPEARING = words_of("appears opens appeared opened")
_NAMED_ONE_BY_ONE = CONTROLS | words_of("column heading section card item row icon chart logo")
_SHOWN_BESIDE_TEXT = CONTROLS | words_of("code image table")
# After "fields for" or "links to", these are only words for a label.
_WORDLIKE = WRITTEN | words_of("topic url item page content")
_MOST_TOKENS = 120


def read_things(said: Sentence, tokens: list[str]) -> list[Thing]:
    """Raises `Unread` unless every token has its part."""
    if len(tokens) > _MOST_TOKENS:
        raise Unread
    reader = _Reader(said, tokens)
    things = reader.things()
    if reader.next or not things:
        raise Unread
    return things


def extended(said: Sentence, thing: Thing, tokens: list[str]) -> list[Thing]:
    """With what these tokens add, as if they followed it. They may go on to name more things."""
    reader = _Reader(said, tokens)
    things = reader.things(thing)
    if reader.next or len(tokens) > _MOST_TOKENS:
        raise Unread
    return things


def _free_words(said: Sentence, tokens: list[str]) -> tuple[Term, ...]:
    """Of a clause such as "how the tool is installed", which only says what a text is about."""
    names = tuple(name for each in tokens if (name := said.name(each)))
    words = " ".join(each for each in tokens if each[0].isalnum() and not said.name(each))
    return (*names, *([Term(words)] if words else []))


class _Reader:
    def __init__(self, said: Sentence, tokens: list[str]) -> None:
        self._said, self._tokens, self._at = said, tokens, 0

    @property
    def next(self) -> str:
        return self._peek(0)

    def _peek(self, ahead: int) -> str:
        return self._tokens[self._at + ahead] if self._at + ahead < len(self._tokens) else ""

    def _take(self) -> str:
        self._at += 1
        return self._peek(-1)

    def _skip(self, tokens: set[str]) -> list[str]:
        skipped = []
        while self.next in tokens:
            skipped.append(self._take())
        return skipped

    def things(self, first: Thing | None = None) -> list[Thing]:
        found = self._attached(first or self._base())
        while self.next in _BETWEEN or self.next == "@without":
            joints = self._skip(_BETWEEN)
            if self.next == "@without":
                self._take()
                found += [replace(each, absent=True) for each in self.things() if not _is_fault(each)]
            elif self.next and self.next != ")":
                more = self._attached(self._base())
                if "or" in joints and len(more) == 1:
                    more = _sharing_a_noun([found.pop(), *more])
                    more = [replace(more[0], others=(*more[0].others, more[1]))]
                found += more
        return _sharing_a_noun(_led_by_a_noun(found))

    def _attached(self, thing: Thing) -> list[Thing]:
        """A plural whose members are named, as in "links to A and B", becomes one thing for each."""
        members: list[Thing] = []
        while True:
            if self.next == "," and self._peek(1)[:1] in ("@", "#") and self._peek(1) != "@without":
                self._take()
            # As in "cards, each with a price".
            ahead = self.next in _BETWEEN
            if self._peek(ahead) in EACH and self._peek(ahead + 1) in _JOINTS:
                self._at += ahead + 1
                thing = replace(thing, each=True)
            joint = self.next
            if joint.startswith("#") and joint not in ("#least", "#over"):
                thing = thing.being(self._take()[1:].replace("inview", "in view"))
                if self.next == "@of":
                    self._take()
                    beside = joint in ("#left", "#right") and not thing.states & {"top", "bottom", "upper"}
                    thing = replace(thing, states=thing.states - SPOTS)
                    thing = thing.within("beside" if beside else "in", self._place())
            elif joint in _PLACES:
                self._take()
                thing = self._placed(thing, _PLACES[joint])
            elif joint == "@saying":
                self._take()
                thing = replace(thing, terms=thing.terms + _free_words(self._said, self._clause()))
            elif joint == "@of":
                self._take()
                thing, members = self._of(thing, members)
            elif joint in ("@named", "@about"):
                self._take()
                thing, members = _with_members(
                    thing, members, self._short_list(thing.kind in ("field", "column") and thing.many), joint
                )
            elif joint == "@with" and self._peek(1) in ("how", "what", "that", "why", "when"):
                self._take()
                thing = replace(thing, terms=thing.terms + _free_words(self._said, self._clause()))
            elif joint in ("@with", ":", "("):
                self._take()
                self._skip({"@with", ",", ":"})
                parts = self.things()
                if joint == "(" and self._take() != ")":
                    raise Unread
                thing, members = _with_members(thing, members, parts, "@with")
            elif (state := STATE_OF.get(joint)) and not self._said.name(joint):
                self._take()
                self._at += self.next == "as" and self._peek(1) in STATE_OF
                thing = _in_state(thing, state)
            else:
                break
        if not members:
            return [thing]
        one = replace(thing, many=False, count=0, each=False, only=False)
        named = [
            replace(
                one,
                terms=each.terms,
                parts=each.parts + tuple(part for part in thing.parts if part.kind != "name"),
                others=each.others,
            )
            for each in members
        ]
        return [thing, *named] if thing.count or thing.names or thing.only or thing.kind == "card" else named

    def _clause(self) -> list[str]:
        """Up to the end, or to what reads like the next thing of a list."""
        start = self._at
        while self.next not in ("", ")", ";"):
            if self.next in _BETWEEN:
                ahead = 1 + (self._peek(1) == "and")
                if self._peek(ahead) in ("a", "an", *NUMBERS) or self._peek(ahead) == "@with":
                    break
            elif self.next == "@with" and head_of(self._tokens[self._at :])[0] in _SHOWN_BESIDE_TEXT:
                break
            self._take()
        return self._tokens[start : self._at]

    def _place(self) -> Thing:
        place = self._base()
        while True:
            if self.next in ("@of", "@named") or (self.next == "@about" and self._said.name(self._peek(1))):
                joint, owner = self._take(), self._base()
                if (
                    joint == "@of"
                    and place.noun in COLLECTIVES
                    and not place.ordinal
                    and owner.kind != "table"
                ):
                    place = _collected(place, owner)
                elif owner.kind in OWNERS or owner.is_any_page:
                    place = place.within("in", owner)
                else:
                    place = replace(place, terms=place.terms + terms_of(owner))
            elif self.next in ("that", "which") and self._peek(1) in _APPEARING:
                self._at += 2
            else:
                return place

    def _placed(self, thing: Thing, relation: str) -> Thing:
        place = self._place()
        if place.kind == "topic" and not place.terms and place.states <= COLOURS and place.states:
            return thing.being(*place.states)
        worded = place.kind in ("name", "text", "option", "page", "number", "date") or (
            place.kind == "prose" and not place.ordinal
        )
        describes = worded and not place.is_any_page and thing.kind not in CONTROLS | {"name"}
        if relation == "in" and (describes or place.kind == "topic"):
            # As in "information on shipping", or "an office in London".
            return replace(thing, terms=thing.terms + terms_of(place))
        return thing.within(relation, place)

    def _of(self, thing: Thing, members: list[Thing]) -> tuple[Thing, list[Thing]]:
        if (
            thing.noun in COLLECTIVES
            and thing.kind != "navigation"
            and not thing.ordinal
            and not (thing.many and thing.kind != "list")
        ):
            inner = self._short_list()
            if len(inner) == 1 or inner[0].kind not in ("name", "topic"):
                whole = _collected(thing, inner[0])
                return replace(
                    whole, terms=whole.terms + tuple(t for each in inner[1:] for t in terms_of(each))
                ), members
            return replace(
                thing, kind="list", terms=thing.terms + tuple(t for each in inner for t in terms_of(each))
            ), members
        start, owner = self._at, self._place()
        if owner.kind == "page" and thing.kind in ("content", "topic", "section") and not thing.terms:
            return replace(owner, noun="content"), members
        if owner.is_any_page or (owns(owner) and (owner.fresh_start or owner.ordinal)):
            return (
                thing if thing.kind == "heading" and not owner.terms else thing.within("in", owner)
            ), members
        self._at = start
        return _with_members(thing, members, self._short_list(), "@of")

    def _short_list(self, articles: bool = False) -> list[Thing]:
        """Bare words and names. An article, or the name of a control, begins something else."""
        found = [self._base()]
        while self.next in _BETWEEN:
            start = self._at
            self._skip(_BETWEEN)
            opens = (
                (self.next in ("a", "an") and not articles)
                or self.next in ("", *NUMBERS, *EACH)
                or self.next[0] in "@#"
            )
            more = None if opens else self._base()
            if not more or (
                more.kind not in _WORDLIKE
                and more.kind != found[0].kind
                and not (
                    more.terms
                    and more.many
                    and not more.fresh_start
                    and more.kind in ("item", "section", "page")
                )
            ):
                self._at = start
                break
            found.append(more)
        return found

    def _base(self) -> Thing:
        start = self._at
        while (
            self.next
            and self.next not in _STOPS
            and (self.next[0] not in "@#" or self.next in ("#least", "#over"))
        ):
            # A participle after its noun, as in "a tab highlighted in blue", is not part of it.
            ends = self._peek(1)[:1] in ("", "@", "#") or self._peek(1) in (*_STOPS, "as")
            seen = [each for each in self._tokens[start : self._at] if each not in DETERMINERS]
            if self.next in STATE_OF and ends and seen and (self._said.name(seen[-1]) or head_of(seen)[1]):
                break
            if self.next in ("that", "which") and seen:
                break
            self._take()
        return read_phrase(self._said, self._tokens[start : self._at])


def _collected(whole: Thing, member: Thing) -> Thing:
    """For instance, "a grid of cover images" is several images."""
    listed = member.kind in _WORDLIKE - {"heading"} or member.kind in ("list", "section")
    listed |= whole.noun == "list" and member.noun == "command"
    kind = "item" if listed and not (member.kind == "prose" and whole.noun != "list") else member.kind
    terms = whole.terms + (terms_of(member) if listed else member.terms)
    abreast = {"abreast"} if whole.noun in ("grid", "row") else set()
    return replace(
        member,
        kind=kind,
        terms=terms,
        noun="" if listed else member.noun,
        many=True,
        count=member.count or 2 * (whole.noun == "pair"),
        places=whole.places + member.places,
        states=whole.states | member.states | abreast,
        absent=whole.absent,
        fresh_start=whole.fresh_start,
    )


def _with_members(
    thing: Thing, members: list[Thing], given: list[Thing], joint: str
) -> tuple[Thing, list[Thing]]:
    wordlike = all(each.kind in _WORDLIKE for each in given)
    named = all(each.names for each in given) and wordlike
    labelled = thing.kind in CONTROLS | {"column"} and wordlike and len(given) > 1
    if (
        thing.many
        and thing.kind in _NAMED_ONE_BY_ONE
        and (labelled or (named and len(given) > 1))
        and not thing.only
    ):
        return thing, members + [
            replace(each, terms=terms_of(replace(each, parts=())), others=()) for each in given
        ]
    if joint == "@with":
        return replace(thing, parts=thing.parts + tuple(given)), members
    if joint == "@about" and len(given) == 1 and given[0].each:
        return replace(thing, many=True, terms=thing.terms + terms_of(given[0])), members
    return replace(
        thing, terms=thing.terms + tuple(term for each in given for term in terms_of(each))
    ), members


def _led_by_a_noun(things: list[Thing]) -> list[Thing]:
    """In "the columns Name, Date and Fee", all three are columns."""
    led: list[Thing] = []
    leader = None
    for thing in things:
        if leader and thing.kind == "name":
            thing = replace(thing, kind=leader.kind, noun=leader.noun)
        elif (
            leader := thing
            if thing.many and thing.names and thing is not things[-1] and things[len(led) + 1].kind == "name"
            else None
        ):
            thing = replace(thing, many=False, terms=thing.names)
        led.append(thing)
    return led


def _sharing_a_noun(things: list[Thing]) -> list[Thing]:
    """In "the Name and Email fields", both are fields."""
    shared = list(things)
    for at in range(len(shared) - 1, 0, -1):
        last, before = shared[at], shared[at - 1]
        lends = (
            last.terms
            and not last.fresh_start
            and (last.many or "shared" in last.states or last.kind == "page")
        )
        wordlike = (
            before.kind == "name"
            or (before.kind in _WORDLIKE and last.kind in ("field", "column"))
            or (before.kind == "topic" and not before.noun and (not before.many or bool(last.names)))
        )
        if (
            lends
            and wordlike
            and last.kind in _NAMED_ONE_BY_ONE | {"page"}
            and not before.parts
            and not before.places
        ):
            if last.kind == "page" and not last.many:
                shared[at - 1 : at + 1] = [replace(last, terms=before.terms + last.terms)]
                continue
            shared[at] = last = replace(last, many=False)
            shared[at - 1] = replace(
                last, terms=terms_of(before), fresh_start=before.fresh_start, absent=before.absent
            ).being("shared")
    return [replace(each, states=each.states - {"shared"}) for each in shared]


def _in_state(thing: Thing, state: str) -> Thing:
    if state == "hidden":
        return replace(thing, absent=True)
    return thing if state == "shown" else thing.being(state)


def _is_fault(thing: Thing) -> bool:
    """Saying "without errors" adds nothing to a claim that the page shows what it should."""
    return terms_of(thing) in ((Term("error"),), (Term("issues"),), (Term("problems"),))
