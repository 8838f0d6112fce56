"""What a verb and the words after it claim of a subject."""

from contextlib import suppress
from dataclasses import replace

from web2code_gym.verifier.grammar.lexicon import COLOURS, CONTROLS, DETERMINERS, LANDMARKS, STATE_OF
from web2code_gym.verifier.grammar.noun_lists import extended, read_things
from web2code_gym.verifier.grammar.things import Claim, Term, Thing
from web2code_gym.verifier.grammar.tokens import Sentence, Unread
from web2code_gym.verifier.grammar.verbs import SURE, VERBS
from web2code_gym.verifier.grammar.words import words_of

_MOVED = words_of("taken redirected navigated returned brought directed sent led back")
_PARTICLES = words_of("back up down out over away off forward")
_QUESTIONS = words_of("how when that what why whether which @saying")
_GROUPED = words_of("accompanied followed divided split organized organised grouped")
# What may follow "marked as the current".
_MARKED = words_of("item tab page link one entry option section state filter category menu navigation")
_PAGES = words_of(
    "dashboard index guide chapter manual reference documentation tutorial inbox glossary sitemap"
) | {"site map"}


class Predicates:
    def __init__(self, said: Sentence) -> None:
        self._said = said

    def read(self, subject: Thing, word: str, after: list[str], denied: bool) -> list[Claim]:
        verb = VERBS[word]
        whole = subject.is_any_page or (subject.kind in ("navigation", "url") and verb == "go")
        if verb in ("go", "scroll", "open", "appear", "vanish", "filter") or after[:1] == ["up"]:
            while after[:1] and after[0] in _PARTICLES:
                after = after[1:]
        first, second, *_ = [*after, "", ""]
        if verb == "open" and first == "@with" and _is_the_page(subject):
            verb = "show"
        match verb:
            case "be":
                return self._being(subject, after, denied)
            case "show" if after:
                return self._showing(subject, word, after[first in ("@of", "@with", ":") :], denied)
            case "tell":
                return self._telling(subject, after, denied)
            case "go" if not whole and word.startswith(("link", "point")):
                return self._telling(subject, after, denied)
            case "go" | "scroll" if whole or subject.kind in CONTROLS | {"content", "page"}:
                return self._arriving(after, verb == "scroll", denied)
            case "change" if whole and first == "@about" and second not in ("show", "display"):
                return self._arriving(after, False, denied)
            case "go" | "scroll" | "change" | "filter":
                return self._changing(subject, "filtered" if verb == "filter" else "changed", after, denied)
            case "open" | "appear" if first in DETERMINERS or self._said.name(first):
                things = read_things(self._said, after)
                return _denied([subject, *things] if verb == "appear" and not whole else things, denied)
            case "open" if subject.kind in ("topic", "name") and subject.fresh_start and not after:
                return _denied(
                    [replace(subject, kind="page", terms=(*subject.terms, Term(subject.noun)))], denied
                )
            case "open" if subject.kind != "page":
                return self._stated(subject.being("open"), after, denied)
        return self._stated(subject, after, denied != (verb == "vanish"))

    def _showing(self, subject: Thing, word: str, after: list[str], denied: bool) -> list[Claim]:
        if _QUESTIONS.intersection(after[:1]):
            return self._telling(subject, after, denied)
        things = read_things(self._said, after)
        among_peers = subject.kind in LANDMARKS | {"menu", "pagination"} or things[0].kind in CONTROLS
        if word.startswith("highlight") and among_peers:
            things = [
                (one if one.names else Thing("link", places=one.places)).being("active") for one in things
            ]
        return _holding(subject, things, denied)

    def _being(self, subject: Thing, after: list[str], denied: bool) -> list[Claim]:
        if not after or after[0] in ("unchanged", "same") or after[:2] == ["the", "same"]:
            raise Unread
        if after[0] in _MOVED | {"@in", "scrolled"} and subject.is_any_page:
            rest = [each for each in after if each not in _MOVED | {"scrolled", "down", "up"}]
            return self._arriving(rest, "scrolled" in after, denied)
        states, rest = _leading_states(after)
        if not states:
            return self._equal_to(subject, after, denied)
        if "hidden" in states:
            return self._stated(subject, rest, not denied)
        if changes := states & {"changed", "filtered"}:
            return self._changing(subject, max(changes), rest, denied)
        if "active" in states:
            # "The current page is highlighted" speaks of a link, and how it is marked is left open.
            if subject.is_any_page or (
                subject.kind in ("topic", "section", "item") and "current" in subject.words
            ):
                subject = Thing("link", places=subject.places)
            while _MARKED.intersection(rest[:1]):
                rest = rest[1:]
            rest = [] if rest[:1] == ["@with"] else rest
        elif rest[:1] == ["as"] or (after[0] in _GROUPED and rest[:1] in (["@about"], ["@in"])):
            rest = ["@with", *rest[1:]]
        states -= {"shown", "open", "active"} if subject.kind == "page" else {"shown"}
        return self._stated(subject.being(*states), rest, denied)

    def _equal_to(self, subject: Thing, after: list[str], denied: bool) -> list[Claim]:
        """As in "the heading is 'Plans'", "the page is about tea" and "the link is in the footer"."""
        if after[0] in ("@named", "@about", "@saying"):
            return self._telling(subject, after[1:], denied)
        if after[0][0] in "@#":
            return self._stated(subject, after, denied)
        things = read_things(self._said, after)
        # Any other word may be a quality that rules can't see, such as "bold".
        if not all(each.names or (each.noun and (each.fresh_start or each.many)) for each in things):
            raise Unread
        if subject.is_any_page:
            return _denied(things, denied)
        return (
            self._telling(subject, after, denied)
            if things[0].kind == "name"
            else _holding(subject, things, denied)
        )

    def _stated(self, subject: Thing, after: list[str], denied: bool) -> list[Claim]:
        if after[:1] == ["@about"] and after[1:2] and VERBS.get(after[1]) == "show":
            after = ["@with", *after[2:]]
        if denied and "@with" in after[:2]:
            # "The dialog closes, revealing the list."
            return [*_denied([subject], True), *read_things(self._said, after[after.index("@with") + 1 :])]
        things = extended(self._said, subject, after)
        if subject.kind == "page" and things[0].parts:
            things = [replace(things[0], parts=()), *things[0].parts, *things[1:]]
        return _denied(things, denied)

    def _changing(self, subject: Thing, state: str, after: list[str], denied: bool) -> list[Claim]:
        if denied:
            raise Unread
        if after[:1] == ["@in"] and "@about" in after:
            after = after[after.index("@about") :]
        if after[:1] not in (["@about"], ["@with"]):
            return self._stated(subject.being(state), after, False)
        after = after[1 + (after[1:2] != [] and VERBS.get(after[1]) in ("show", "tell")) :]
        things = read_things(self._said, after)
        if things[0].noun == "slide" or (things[0].kind == subject.kind and not things[0].names):
            return [subject.being(state)]
        # What it was before may be gone, with its name.
        renamed = replace(subject, terms=()) if things[0].kind == "name" else subject
        return [Thing("page").being(state), *_holding(renamed, things, False)]

    def _telling(self, subject: Thing, after: list[str], denied: bool) -> list[Claim]:
        with suppress(Unread):
            things = read_things(self._said, after)
            if things[0].kind == "name" and not subject.is_any_page:
                if subject.kind in ("url", "page") or (things[1:] and things[1].kind == "name"):
                    return _holding(subject, things, denied)
                return _denied(
                    [
                        replace(
                            subject,
                            terms=subject.terms + things[0].terms,
                            places=subject.places + things[0].places,
                            parts=subject.parts + things[0].parts,
                        ),
                        *things[1:],
                    ],
                    denied,
                )
        if not after:
            raise Unread
        topic, *more = extended(self._said, Thing("topic"), ["@saying", *after])
        parts, topic = topic.parts, replace(topic, parts=())
        if subject.kind in CONTROLS | {"heading", "message", "number", "image", "chart"}:
            return _denied([replace(subject, terms=subject.terms + topic.terms), *parts, *more], denied)
        return _holding(subject, [topic, *parts, *more], denied)

    def _arriving(self, after: list[str], scrolled: bool, denied: bool) -> list[Claim]:
        if after[:1] in (["#top"], ["#bottom"]):
            page = Thing("page").being(*(each[1:] for each in after if each in ("#top", "#bottom")))
            return _denied([page, *(read_things(self._said, after[2:]) if after[2:] else [])], denied)
        if after[:2] in (["the", "user"], ["the", "visitor"], ["the", "browser"]):
            after = after[2 + (after[2:3] == ["back"]) :]
        if (
            after[:1] == ["@in"]
            and "@about" in after[2:]
            and after[after.index("@about") + 1 :][:1] == ["the"]
        ):
            after = after[after.index("@about") :]
        if after[:1] not in (["@about"], ["@in"]):
            raise Unread
        after = after[1 + (after[1:2] != [] and VERBS.get(after[1]) == "show") :]
        place, *more = read_things(self._said, after)
        if scrolled:
            place = place.being("in view")
        elif place.kind in ("name", "topic", "content", "item", "list", "prose") or (
            place.kind == "section" and place.terms
        ):
            noun = (
                () if place.kind in ("name", "content", "section") or not place.noun else (Term(place.noun),)
            )
            place = replace(
                place,
                kind="page",
                terms=place.terms + noun,
                noun="section" if place.kind == "section" else "page",
            )
        if place.kind == "page":
            place, more = replace(place, parts=()), [*place.parts, *more]
        return _denied([place, *more], denied)


def _denied(claims: list[Claim], denied: bool) -> list[Claim]:
    return [replace(each, absent=each.absent != denied) for each in claims]


def _is_the_page(subject: Thing) -> bool:
    """As "the article" or "the text" is, unless it is one among others."""
    itself = (
        subject.kind in ("content", "prose") or _last_word(subject) in {"article", "post", "text"} | _PAGES
    )
    return itself and not (
        subject.names or subject.places or subject.ordinal or subject.many or subject.states
    )


def _holding(subject: Thing, things: list[Thing], denied: bool) -> list[Claim]:
    things = _denied(things, denied != subject.absent)
    subject = replace(subject, absent=False)
    if _last_word(subject) == "dashboard":
        subject = as_a_page(subject)
    if subject.kind == "page" or _is_the_page(subject):
        flat = [
            each
            for one in things
            for each in ([replace(one, parts=()), *one.parts] if one.kind == "page" else [one])
        ]
        return [*([subject] if subject.kind == "page" else []), *flat]
    # What the subject itself is said to hold has to be in it.
    return [
        replace(subject, parts=subject.parts + tuple(replace(each, fresh_start=False) for each in things))
    ]


def as_a_page(thing: Thing) -> Thing:
    """The page itself, if it is called "the dashboard", "the index" or the like."""
    alone = not (thing.many or thing.absent or thing.places or thing.states or thing.parts)
    if (
        thing.kind in ("topic", "list", "name")
        and thing.fresh_start
        and alone
        and _last_word(thing) in _PAGES
    ):
        return Thing("page", (*thing.terms, Term(thing.noun)), "content")
    return thing


def _last_word(thing: Thing) -> str:
    return thing.noun or (thing.terms[-1].text.lower().rpartition(" ")[2] if thing.terms else "")


def _leading_states(tokens: list[str]) -> tuple[set[str], list[str]]:
    """Those of "highlighted or active", and the tokens after them."""
    if tokens[0] == "the" and [STATE_OF.get(each) for each in tokens[1:2]] == ["active"]:
        return {"active"}, tokens[2:]
    states, rest = set(), tokens
    while rest:
        if rest[0] in STATE_OF or rest[0] in COLOURS:
            states.add(STATE_OF.get(rest[0], rest[0]))
        elif not (
            states
            and rest[0] in ("and", "or", "as", ",", "the")
            and STATE_OF.keys() & rest[1:3]
            and SURE.isdisjoint(rest)
        ):
            break
        rest = rest[1:]
    # To be marked as something else is not to be the current one.
    if tokens[:2] == ["marked", "as"] and (states != {"active"} or rest[:1] == ["as"]):
        states = states - {"active"} or {"shown"}
    return states, rest
