"""A simple noun phrase, such as "the first three blue event cards" -> the thing that it names."""

from dataclasses import replace
from itertools import pairwise

from web2code_gym.verifier.grammar.lexicon import (
    ATTRIBUTIVE,
    COLOURS,
    CONTAINERS,
    CONTROLS,
    DETERMINERS,
    EACH,
    KINDS,
    LANDMARKS,
    LONGEST_NOUN,
    NUMBERS,
    ORDINALS,
    SEVERAL,
    STATE_OF,
    TELLING,
)
from web2code_gym.verifier.grammar.things import Term, Thing
from web2code_gym.verifier.grammar.tokens import Sentence, Unread
from web2code_gym.verifier.grammar.words import words_of

OWNERS = CONTAINERS | words_of("section item row list content tab column")
# One of these in a noun phrase means that a clause was mistaken for it.
_VERBS = words_of(
    "is are was were not does do has have that which but when as provides displays contains includes"
    " appears presents"
)
_ARTICLES = words_of("the a an its their")
_SHADES = words_of("dark light")


def read_phrase(said: Sentence, tokens: list[str]) -> Thing:
    if "'s" in tokens:
        cut = tokens.index("'s")
        owner, owned = read_phrase(said, tokens[:cut]), read_phrase(said, tokens[cut + 1 :])
        if owns(owner):
            return owned.within("in", owner)
        return replace(owned, terms=terms_of(owner) + owned.terms, fresh_start=owner.fresh_start)
    thing, rest = _opening(tokens)
    names = tuple(name for each in rest if (name := said.name(each)))
    words = [each for each in rest if not said.name(each)]
    if (
        not (rest or thing.count or thing.ordinal)
        or _hides_a_verb(rest)
        or not all(each[0].isalnum() for each in words)
    ):
        raise Unread
    kind, length, plural = head_of(words)
    if not length and names and (said.name(rest[-1]) or any(each.form == "quoted" for each in names)):
        kind = "name"
    plural = plural if length else bool(words) and _singular(words[-1]) != words[-1]
    noun, before = _singular(" ".join(words[len(words) - length :])), words[: len(words) - length]
    thing = replace(thing, kind=kind, terms=names, noun=noun, many=thing.many or plural or thing.count > 1)
    for refine in _placed_by_its_compound, _as_its_compound_means, _in_its_states:
        thing, before = refine(thing, before)
    before += [each for each in thing.noun.split() if each in TELLING and each != thing.kind]
    return replace(thing, terms=names + ((Term(" ".join(before)),) if before else ()))


def _placed_by_its_compound(thing: Thing, before: list[str]) -> tuple[Thing, list[str]]:
    """A "sidebar link" is a link in the sidebar, but "the hero section" is the hero."""
    kind = thing.kind
    if kind == "link" and (
        place := next(filter(thing.noun.startswith, ("sidebar", "dropdown", "nav")), None)
    ):
        thing = thing.within("in", Thing(KINDS[place]))
    for end in range(len(before), 0, -1) if kind not in ("page", "topic") else ():
        outer, size, _ = head_of(before[:end])
        if outer not in CONTAINERS or outer == kind or (end < len(before) and outer not in LANDMARKS):
            continue
        rest = before[: end - size] + before[end:]
        if kind == "header" and outer not in LANDMARKS:
            return replace(thing, kind="heading").within("in", Thing(outer)), rest
        if kind in ("section", "content", "list") or (kind in CONTAINERS and outer in ("dialog", "carousel")):
            return replace(thing, kind=outer, noun=" ".join(before[end - size : end])), rest
        if kind not in CONTAINERS or outer in LANDMARKS:
            return thing.within("in", Thing(outer)), rest
    return thing, before


def _as_its_compound_means(thing: Thing, before: list[str]) -> tuple[Thing, list[str]]:
    """Some nouns name another kind in the plural, or after certain words."""
    kind, noun, last = thing.kind, thing.noun, "".join(before[-1:])
    described = bool(before or thing.terms)
    inner, length, _ = head_of(before)
    if kind == "page" and noun in ("user", "visitor", "document") and (described or thing.many):
        return replace(thing, kind="topic", noun=""), [*before, noun]
    if (kind in ("content", "section") and last == "page") or (noun == "page content" and described):
        return replace(thing, kind="page", noun=noun.removeprefix("page "), many=False), before
    if kind == "list" and inner in ("image", "card", "link", "logo", "icon", "button", "tab"):
        return replace(thing, kind=inner, many=True), before[:-length]
    blocks = kind == "section" and not thing.terms and (thing.count or noun != "section")
    faults = noun == "error" or {"error", "validation", "warning"} & set(before)
    if kind in ("footer", "header") and last in ("table", "card", "modal", "dialog", "post", "article"):
        kind = "text"
    elif noun == "header" and (thing.terms or thing.many or last == "page"):
        kind = "heading" if thing.terms or thing.many else "hero"
    elif noun == "figure" and thing.many and before:
        kind = "number"
    elif noun == "filter" and thing.places:
        kind = "section"
    elif thing.many and (kind == "page" or (kind == "message" and not faults) or blocks):
        kind = "item"
    if kind == "topic" and (thing.count or (thing.only and thing.many) or not (noun or described)):
        kind = "item"
    return replace(thing, kind=kind), before


def _in_its_states(thing: Thing, before: list[str]) -> tuple[Thing, list[str]]:
    kind, states = thing.kind, {each: STATE_OF[each] for each in before if each in ATTRIBUTIVE}
    if kind in ("item", "row", "image", "list", "carousel") and "next" in before:
        states["next"] = "changed"
    # "Green tea" is no colour of the page, and a "Dark mode" button need not be dark.
    colours = COLOURS.intersection(before)
    if kind not in ("topic", "item", "page", "list", "prose") or not (set(before) - colours or thing.noun):
        states |= {
            each: each for each in (colours - _SHADES if kind in CONTROLS else colours - _SHADES or colours)
        }
    sides = {"left", "right"}.intersection([*before, *thing.noun.split()] if kind == "sidebar" else ())
    filled = ["filled"] if {"entered", "typed"} & set(before) else []
    return thing.being(*states.values(), *sides, *filled), [each for each in before if each not in states]


def owns(thing: Thing) -> bool:
    """Whether things can be in it. "The article" is the page, but "the first article" is one of a list."""
    return thing.kind in OWNERS and (thing.kind != "item" or bool(thing.ordinal or thing.each or thing.names))


def _hides_a_verb(tokens: list[str]) -> bool:
    """An article in the middle of a phrase follows a verb. One may open it, as in "to create an account"."""
    joined = (before for before, word in pairwise(tokens[1:]) if word in _ARTICLES)
    return not _VERBS.isdisjoint(tokens) or any(
        not each.endswith("ing") and each not in ("how", "all") for each in joined
    )


def _opening(tokens: list[str]) -> tuple[Thing, list[str]]:
    """Articles and numbers, and the tokens after them."""
    thing = Thing(
        "topic", fresh_start=bool(tokens) and tokens[0] in DETERMINERS | NUMBERS.keys() | {"#least", "#over"}
    )
    for at, word in enumerate(tokens):
        last = at == len(tokens) - 1
        if word in ("#least", "#over"):
            thing = replace(thing, at_least=True, count=int(word == "#over"))
        elif word in EACH and tokens[-1] != "page":
            thing = replace(thing, each=True, many=True)
        elif word in SEVERAL and not last:
            thing = replace(thing, many=True)
        elif word in ("only", "no"):
            thing = replace(thing, only=word == "only", absent=word == "no")
        elif word in ORDINALS and not (tokens[at + 1 : at + 2] in (["name"], ["names"]) or (last and not at)):
            thing = replace(thing, ordinal=ORDINALS[word])
        elif word in NUMBERS or (
            word.isdecimal() and len(word) < 4 and not last and head_of(tokens)[2] | (word == "1")
        ):
            count = NUMBERS.get(word) or int(word)
            # "The first three" are not all that there are.
            thing = replace(
                thing, count=thing.count + count, at_least=thing.at_least or bool(thing.ordinal), ordinal=0
            )
        elif word not in DETERMINERS:
            return thing, tokens[at:]
    return thing, []


def _singular(noun: str) -> str:
    if noun in KINDS or noun.endswith(("ss", "us", "is")):
        return noun
    forms = noun.removesuffix("s"), noun.removesuffix("es"), noun.removesuffix("ies") + "y"
    return next((each for each in forms if each in KINDS), forms[0])


def head_of(words: list[str]) -> tuple[str, int, bool]:
    """The kind that the last words name, how many they are, and whether they are plural."""
    for length in range(min(LONGEST_NOUN, len(words)), 0, -1):
        noun = " ".join(words[-length:])
        if kind := KINDS.get(_singular(noun)) or KINDS.get(_singular(noun.replace("-", " "))):
            return kind, length, noun != _singular(noun)
    return "topic", 0, bool(words) and words[-1].endswith("s")


def terms_of(thing: Thing) -> tuple[Term, ...]:
    """All its words, for where it only describes another thing."""
    plain = [word for each in thing.terms if each.form == "plain" for word in each.text.split()]
    quoted = any(each.form == "quoted" for each in thing.terms)
    plain += [
        each
        for each in thing.noun.split()
        if each not in plain and not quoted and (thing.kind != "page" or each == "user")
    ]
    inner = (
        term for each in (*thing.parts, *(place for _, place in thing.places)) for term in terms_of(each)
    )
    return (*thing.names, *([Term(" ".join(plain))] if plain else []), *inner)
