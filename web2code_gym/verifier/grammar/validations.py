"""A loose validation -> claims. Its clauses are found by their verbs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from web2code_gym.verifier.grammar.lexicon import (
    COLOURS,
    CONTROLS,
    DETERMINERS,
    EACH,
    LANDMARKS,
    NUMBERS,
    STATE_OF,
)
from web2code_gym.verifier.grammar.noun_lists import extended, read_things
from web2code_gym.verifier.grammar.things import Term, Thing
from web2code_gym.verifier.grammar.tokens import Sentence, Unread

Claim = Thing
"""That the page shows this thing or, if it is `absent`, that it does not."""

_VERB_WORDS = {
    "be": "remain stay become get look",
    "show": "display show contain include present list feature offer provide render reveal hold"
    " showcase carry"
    " consist highlight give keep retain embed use bear start begin end group organize organise see span",
    "tell": "explain describe discuss cover introduce mention outline detail document talk"
    " summarize summarise"
    " say read state indicate confirm ask tell inform invite prompt welcome thank compare"
    " demonstrate note warn"
    " report walk focus relate promote announce allow let reflect match identify define teach address request"
    " illustrate depict advertise encourage deal concern correspond guide answer name",
    "go": "navigate go return redirect lead land take switch move arrive bring send direct link point",
    "scroll": "scroll jump",
    "open": "open expand unfold drop pop slide",
    "appear": "appear load exist come follow sit run accompany reappear fill",
    "vanish": "close disappear collapse vanish hide",
    "change": "change update advance refresh",
    "filter": "filter narrow",
}
_IRREGULAR = {"is": "be", "are": "be", "has": "show", "have": "show", "was": "be", "were": "be"}
_PLURAL = {word: verb for verb, words in _VERB_WORDS.items() for word in words.split()}
_SINGULAR = {
    re.sub(r"(?<=[^aeiou])ys$", "ies", word + ("es" if word.endswith(("s", "ch", "o")) else "s")): verb
    for word, verb in _PLURAL.items()
}
_VERBS = _PLURAL | _SINGULAR | _IRREGULAR
# These are hardly ever nouns, so a clause that has one needs no other verb.
_SURE = {
    *_IRREGULAR,
    "shows",
    "displays",
    "contains",
    "includes",
    "appears",
    "appear",
    "navigates",
    "remains",
    "opens",
    "becomes",
    "stays",
    "expands",
    "closes",
    "disappears",
}
_MOVED = {"taken", "redirected", "navigated", "returned", "brought", "directed", "sent", "led", "back"}
_NAMED = {"@named", "@about", "@saying"}
_JOINTS = {",", "and", "but", "while", "whereas", "so", "@saying"}
_PARTICLES = {"back", "up", "down", "out", "over", "away", "off", "forward"}
_LEAD_IN = re.compile(
    r"^(?:(?:verify|confirm|check|ensure|make sure|observe|note|assert|expect)(?: that)? )?"
    r"(?:(?:after|upon|on|once|when) (?:\w+ing|submission|page load|the \w+ loads)\b[^,]*, )?"
)
# They say when or why, which the case's actions and the rest of the sentence have already said.
_ASIDES = re.compile(
    r",? (?:after|upon|when|on) (?:clicking|navigating|going back|submitting|submission|scrolling"
    r"|hovering|hover|being"
    r"|clicked|loading|returning|selecting|typing|pressing|the click|navigation|opening|closing)\b[^,;]*$"
    r"|,? (?:indicating|to indicate|to show|showing|confirming|marking|signaling"
    r"|reflecting) (?:that )?(?:it is |it as )?(?:the )?"
    r"(?:current(?:ly)?|active|selected|successful navigation|navigation was)\b[^,;]*$"
)
_PAGES = {
    "dashboard",
    "index",
    "guide",
    "chapter",
    "manual",
    "reference",
    "documentation",
    "tutorial",
    "inbox",
    "glossary",
    "site map",
    "sitemap",
}
_MOST_TRIES = 200


@lru_cache(1 << 12)
def read_claims(text: str) -> tuple[Claim, ...] | None:
    """None unless all of the sentence is read."""
    try:
        said = Sentence(text)
        parts = _ASIDES.sub("", _LEAD_IN.sub("", said.text)).split(";")
        claims = [each for part in parts for each in _Clauses(said).read(said.tokens(part), None)]
    except Unread:
        return None
    claims = [
        each for each in claims if not (each.is_any_page and not each.states and not each.places)
    ] or claims
    claims = list(map(_as_meant, claims))
    return tuple(dict.fromkeys(claims)) if claims and all(map(_can_be_checked, claims)) else None


def _as_meant(claim: Claim) -> Claim:
    """What was entered is in a field, and what is "the dashboard" or "the index" may be the page itself."""
    in_a_field = any(place.kind == "field" and relation == "in" for relation, place in claim.places)
    if claim.kind == "field" and any("filled" in each.states for each in claim.parts):
        return replace(claim, parts=()).being("filled")
    if in_a_field and "filled" in claim.states and not claim.places[0][1].many:
        return claim.places[0][1].being("filled")
    if (
        claim.kind in ("content", "section")
        and not claim.absent
        and [each.kind for _, each in claim.places] == ["tab"]
    ):
        return Thing("page", parts=(claim.places[0][1], *claim.parts)).being("changed")
    if in_a_field and not claim.names and claim.places[0][1].many:
        return Thing(
            "field", (*claim.terms, Term(claim.noun)), states=frozenset({"filled"}), absent=claim.absent
        )
    if (
        claim.kind in ("topic", "list", "name")
        and claim.fresh_start
        and not (claim.many or claim.absent or claim.places or claim.states or claim.parts)
        and _last_word(claim) in _PAGES
    ):
        return Thing("page", (*claim.terms, Term(claim.noun)), "content")
    return claim


def _last_word(thing: Thing) -> str:
    return thing.noun or (thing.terms[-1].text.lower().rpartition(" ")[2] if thing.terms else "")


def _can_be_checked(claim: Claim) -> bool:
    """A claim has to name something, and only a field can be seen to hold what was entered."""
    if any("filled" in each.states and each.kind not in ("field", "form") for each in claim.everything()):
        return False
    vague = claim.absent and claim.kind == "topic" and not claim.terms
    return not vague and not (claim.is_any_page and not claim.states and not claim.places)


class _Clauses:
    def __init__(self, said: Sentence) -> None:
        self._said, self._tries = said, 0

    def read(self, tokens: list[str], subject: list[Thing] | None) -> list[Claim]:
        """`subject` is that of the clause before, for one that has none of its own."""
        self._tries += 1
        if self._tries > _MOST_TRIES or not tokens:
            raise Unread
        if tokens[0][0] in "@#" and tokens[0] not in ("#least", "#over") and "," in tokens and not subject:
            # "In the footer, a link is shown."
            cut = tokens.index(",")
            with suppress(Unread):
                return self.read([*tokens[cut + 1 :], *tokens[:cut]], None)
        for verb in self._verbs(tokens, subject):
            for end, start in (*self._joints(tokens, verb), (len(tokens), len(tokens))):
                with suppress(Unread):
                    own, claims = self._clause(tokens[:verb], tokens[verb], tokens[verb + 1 : end], subject)
                    return claims + (self.read(tokens[start:], own) if tokens[start:] else [])
        if subject is None and not set(tokens) & _SURE:
            named = read_things(self._said, tokens)
            if all(each.kind != "topic" for each in named):
                return named
        raise Unread

    def _verbs(self, tokens: list[str], subject: list[Thing] | None) -> list[int]:
        """The places of words that may be the first clause's verb, likeliest first."""
        found = []
        for at, word in enumerate(tokens):
            before = tokens[at - 1] if at else ""
            after_noun = (
                before not in DETERMINERS | _JOINTS | NUMBERS.keys() and before[:1] != "@"
            ) or before == ","
            plural = (
                before.endswith("s")
                or before in ("not", "does", "do", "each", "all", "both")
                or bool(self._said.name(before or " "))
                or before[:1] in "#)"
            )
            if (
                word in _VERBS
                and (after_noun if at else subject is not None)
                and (word not in _PLURAL or plural or word in _SURE)
            ):
                found.append(at)
            if word in _SURE and found and found[-1] == at:
                break
        nounlike = bool(found) and (
            tokens[found[0]] in _PLURAL
            or (
                tokens[found[0]]
                in ("links", "lists", "features", "updates", "reports", "details", "documents", "guides")
                and tokens[found[0] + 1 : found[0] + 2]
                in (["@in"], ["@of"], ["@about"], ["@with"], ["@below"])
            )
        )
        sure = [
            at
            for at in found
            if tokens[at] in _SURE
            and not set(tokens[found[0] : at]) & (_JOINTS | DETERMINERS if not nounlike else {"while", "but"})
        ]
        return list(dict.fromkeys(sure + found))

    def _joints(self, tokens: list[str], verb: int) -> Iterator[tuple[int, int]]:
        """Where another clause may begin: before a verb, or before the subject of a sure one."""
        for at in range(verb + 1, len(tokens)):
            word, after = tokens[at], tokens[at + 1 : at + 2]
            follows = tokens[at - 1] in _JOINTS - {"@saying"} or tokens[at - 2 : at] in (
                ["and", "not"],
                ["does", "not"],
            )
            takes_object = (not after and _VERBS.get(word) in ("open", "appear", "vanish")) or (
                bool(after)
                and (
                    after[0] in DETERMINERS | NUMBERS.keys() | EACH | {"only", "how"}
                    or bool(self._said.name(after[0]))
                )
            )
            if not (
                word in _SURE
                or (
                    word in _SINGULAR
                    and (takes_object or _SINGULAR[word] in ("vanish", "go", "change"))
                    and tokens[at - 1] not in DETERMINERS
                )
                or (word in _PLURAL and follows and takes_object and after)
            ):
                continue
            joints = [each for each in range(verb + 1, at) if tokens[each] in _JOINTS - {"@saying"}]
            firm = [
                each
                for each in joints
                if tokens[each] not in (",", "and") or tokens[each - 1 : each + 1] == [",", "and"]
            ]
            opening = [each for each in joints if tokens[each + 1] in DETERMINERS | EACH]
            for joint in dict.fromkeys(
                [*joints[-1:] * follows, *firm[-1:], *opening[-1:], *reversed(joints)]
            ):
                yield joint - (tokens[joint - 1] == ","), joint + 1
            if joints:
                return

    def _clause(
        self, before: list[str], word: str, after: list[str], earlier: list[Thing] | None
    ) -> tuple[list[Thing], list[Claim]]:
        denied = "not" in before[-1:] or after[:1] == ["not"]
        each = "each" in before[-1:] or "all" in before[-1:]
        before = [
            token
            for at, token in enumerate(before)
            if not (at >= len(before) - 2 and token in ("does", "do", "not"))
            and not (at == len(before) - 1 and at and token in ("each", "all", "both", ","))
        ]
        after = after[after[:1] == ["not"] :]
        if before == ["there"]:
            subject, verb = [Thing("page")], "show"
        elif before in ([], ["it"], ["they"], ["which"], ["each"]) and earlier:
            subject, verb = (
                [replace(one, states=frozenset(), parts=(), absent=False) for one in earlier],
                _VERBS[word],
            )
        elif before and before[0][0] in "@#" and before[0] not in ("#least", "#over"):
            # "Below the heading is a table."
            return [Thing("page")], read_things(self._said, after + before)
        else:
            subject, verb = read_things(self._said, before), _VERBS[word]
        subject = [replace(one, each=True) if each else one for one in subject]
        claims = [claim for one in subject for claim in self._predicate(one, verb, word, after, denied)]
        return subject, claims

    def _predicate(self, subject: Thing, verb: str, word: str, after: list[str], denied: bool) -> list[Claim]:
        whole = subject.is_any_page or (subject.kind in ("navigation", "url") and verb == "go")
        if verb in ("go", "scroll", "open", "appear", "vanish", "filter") or after[:1] == ["up"]:
            while after[:1] and after[0] in _PARTICLES:
                after = after[1:]
        if verb == "open" and after[:1] == ["@with"] and _is_the_page(subject):
            verb = "show"
        if verb == "show" and not after:
            verb = "appear"
        match verb:
            case "be":
                return self._being(subject, after, denied)
            case "show":
                after = after[after[0] in ("@of", "@with", ":") :]
                if after[:1] in (
                    ["how"],
                    ["when"],
                    ["that"],
                    ["what"],
                    ["why"],
                    ["whether"],
                    ["which"],
                    ["@saying"],
                ):
                    return self._telling(subject, after, denied)
                things = read_things(self._said, after)
                if word.startswith("highlight") and (
                    subject.kind in LANDMARKS | {"menu", "pagination"} or things[0].kind in CONTROLS
                ):
                    things = [
                        (one if one.names else Thing("link", places=one.places)).being("active")
                        for one in things
                    ]
                return _holding(subject, things, denied)
            case "tell":
                return self._telling(subject, after, denied)
            case "go" | "scroll":
                if (
                    not whole
                    and (word.startswith(("link", "point", "lead")) or subject.kind in CONTROLS)
                    and verb == "go"
                    and word.startswith(("link", "point"))
                ):
                    return self._telling(subject, after, denied)
                if not whole and subject.kind not in CONTROLS | {"content", "page"}:
                    return self._changing(subject, "changed", after, denied)
                return self._arriving(after, verb == "scroll", denied)
            case "change" if whole and after[:1] == ["@about"] and after[1:2] not in (["show"], ["display"]):
                return self._arriving(after, False, denied)
            case "change" | "filter":
                return self._changing(subject, "changed" if verb == "change" else "filtered", after, denied)
            case "open" | "appear" if after[:1] and (after[0] in DETERMINERS or self._said.name(after[0])):
                things = read_things(self._said, after)
                return _denied([subject, *things] if verb == "appear" and not whole else things, denied)
            case "open" if subject.kind in ("topic", "name") and subject.fresh_start and not after:
                return _denied(
                    [replace(subject, kind="page", terms=(*subject.terms, Term(subject.noun)))], denied
                )
            case "open" if subject.kind != "page":
                return self._stated(subject.being("open"), after, denied)
            case "vanish":
                return self._stated(subject, after, not denied)
        return self._stated(subject, after, denied)

    def _being(self, subject: Thing, after: list[str], denied: bool) -> list[Claim]:
        if not after:
            raise Unread
        if after[0] in _MOVED | {"@in", "scrolled"} and subject.is_any_page:
            rest = [each for each in after if each not in _MOVED | {"scrolled", "down", "up"}]
            return self._arriving(rest, "scrolled" in after, denied)
        if after[0] in ("unchanged", "same") or after[:2] == ["the", "same"]:
            raise Unread
        states: list[str] = []
        rest = after
        while rest and (
            rest[0] in STATE_OF
            or rest[0] in COLOURS
            or (
                states
                and rest[0] in ("and", "or", "as", ",", "the")
                and set(rest[1:3]) & STATE_OF.keys()
                and not set(rest[1:]) & _SURE
            )
        ):
            states += [STATE_OF.get(rest[0], rest[0])] * (rest[0] in STATE_OF or rest[0] in COLOURS)
            rest = rest[1:]
        if after[0] == "the" and STATE_OF.get(after[1] if after[1:] else "") == "active":
            states, rest = ["active"], after[2:]
        if (after[:2] == ["marked", "as"] and states != ["active"] * len(states)) or (
            after[0] == "marked" and rest[:1] == ["as"]
        ):
            states = [each for each in states if each != "active"] or ["shown"]
        if "active" in states and (
            subject.is_any_page
            or (
                subject.kind in ("topic", "section", "item")
                and any("current" in each.text.split() for each in subject.terms)
            )
        ):
            subject = Thing("link", places=subject.places)
        if "active" in states:
            # "... as the active item", and "... with a darker ground".
            rest = rest[
                bool(rest)
                and rest[0]
                in (
                    "item",
                    "tab",
                    "page",
                    "link",
                    "one",
                    "entry",
                    "option",
                    "section",
                    "state",
                    "filter",
                    "category",
                ) :
            ]
            rest = rest[2:] if rest[:2] in (["menu", "item"], ["navigation", "item"]) else rest
            rest = [] if rest[:1] == ["@with"] else rest
        if not states:
            if after[0][0] in "@#":
                return (
                    self._telling(subject, after[1:], denied)
                    if after[0] in _NAMED
                    else self._stated(subject, after, denied)
                )
            # "The heading is 'Plans'", and "the first row is Airi".
            things = read_things(self._said, after)
            if subject.is_any_page:
                return _denied(things, denied)
            if not all(each.names or (each.noun and (each.fresh_start or each.many)) for each in things):
                raise Unread
            return (
                self._telling(subject, after, denied)
                if things[0].kind == "name"
                else _holding(subject, things, denied)
            )
        if "hidden" in states:
            return self._stated(subject, rest, not denied)
        if state := next((each for each in ("changed", "filtered") if each in states), None):
            return self._changing(subject, state, rest, denied)
        if subject.kind == "page":
            states = [each for each in states if each not in ("open", "active")]
        if rest[:1] == ["as"] and "active" not in states:
            rest = ["@with", *rest[1:]]
        if after[0] in (
            "accompanied",
            "followed",
            "divided",
            "split",
            "organized",
            "organised",
            "grouped",
        ) and rest[:1] in (["@about"], ["@in"]):
            rest = ["@with", *rest[1:]]
        return self._stated(subject.being(*set(states) - {"shown"}), rest, denied)

    def _stated(self, subject: Thing, after: list[str], denied: bool) -> list[Claim]:
        if after[:1] == ["@about"] and after[1:2] and _PLURAL.get(after[1]) == "show":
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
        after = after[1 + (after[1:2] != [] and _PLURAL.get(after[1]) in ("show", "tell")) :]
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
        if (
            spots := [each[1:] for each in after if each in ("#top", "#bottom")]
            if after[:1] in (["#top"], ["#bottom"])
            else []
        ):
            return _denied(
                [Thing("page").being(*spots), *(read_things(self._said, after[2:]) if after[2:] else [])],
                denied,
            )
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
        after = after[1 + (after[1:2] != [] and _PLURAL.get(after[1]) == "show") :]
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
        subject = _as_meant(subject)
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
