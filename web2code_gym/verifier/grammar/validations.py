"""A loose validation -> claims, clause by clause."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from web2code_gym.verifier.grammar.noun_lists import read_things
from web2code_gym.verifier.grammar.predicates import Predicates, as_a_page
from web2code_gym.verifier.grammar.things import Claim, Term, Thing
from web2code_gym.verifier.grammar.tokens import Sentence, Unread
from web2code_gym.verifier.grammar.verbs import SURE, clause_ends, first_verbs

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
_MOST_TRIES = 200


@lru_cache(1 << 12)
def read_claims(text: str) -> tuple[Claim, ...] | None:
    """None unless all of the sentence is read."""
    try:
        said = Sentence(text)
        parts = _ASIDES.sub("", _LEAD_IN.sub("", said.text)).split(";")
        read = [each for part in parts for each in _Clauses(said).read(said.tokens(part), None)]
    except Unread:
        return None
    # That a page is shown goes without saying, unless it is all that is said.
    claims = [_as_meant(each) for each in read if not each.is_any_page or each.states or each.places]
    return tuple(dict.fromkeys(claims)) if claims and all(map(_can_be_checked, claims)) else None


def _as_meant(claim: Claim) -> Claim:
    """What was entered is in a field, and a tab's content is what its click has changed."""
    place = claim.places[0][1] if claim.places and claim.places[0][0] == "in" else Thing("page")
    if claim.kind == "field" and any("filled" in each.states for each in claim.parts):
        return replace(claim, parts=()).being("filled")
    if place.kind == "field" and place.many and not claim.names:
        return Thing("field", (*claim.terms, Term(claim.noun)), absent=claim.absent).being("filled")
    if place.kind == "field" and "filled" in claim.states:
        return replace(place, absent=claim.absent).being("filled")
    if place.kind == "tab" and claim.kind in ("content", "section") and not claim.absent:
        return Thing("page", parts=(place, *claim.parts)).being("changed")
    return as_a_page(claim)


def _can_be_checked(claim: Claim) -> bool:
    """What is absent needs a name, and only a field can be seen to hold what was entered."""
    entered = any(
        "filled" in each.states and each.kind not in ("field", "form") for each in claim.everything()
    )
    return not entered and not (claim.absent and claim.kind == "topic" and not claim.terms)


class _Clauses:
    def __init__(self, said: Sentence) -> None:
        self._said, self._predicates, self._tries = said, Predicates(said), 0

    def read(self, tokens: list[str], subject: list[Thing] | None) -> list[Claim]:
        """`subject` is that of the clause before, for one that has none of its own."""
        self._tries += 1
        if self._tries > _MOST_TRIES or not tokens:
            raise Unread
        if _opens_with_a_place(tokens) and "," in tokens and not subject:
            # "In the footer, a link is shown."
            cut = tokens.index(",")
            with suppress(Unread):
                return self.read([*tokens[cut + 1 :], *tokens[:cut]], None)
        for verb in first_verbs(tokens, subject is not None):
            for end, start in clause_ends(tokens, verb):
                with suppress(Unread):
                    own, claims = self._clause(tokens[:verb], tokens[verb], tokens[verb + 1 : end], subject)
                    return claims + (self.read(tokens[start:], own) if tokens[start:] else [])
        if subject is None and SURE.isdisjoint(tokens):
            named = read_things(self._said, tokens)
            if all(each.kind != "topic" for each in named):
                return named
        raise Unread

    def _clause(
        self, before: list[str], word: str, after: list[str], earlier: list[Thing] | None
    ) -> tuple[list[Thing], list[Claim]]:
        """Its subject, and its claims."""
        denied, each = "not" in before[-1:] + after[:1], before[-1:] in (["each"], ["all"])
        after = after[after[:1] == ["not"] :]
        while before[-1:] in (["does"], ["do"], ["not"]) or (
            before[1:] and before[-1] in ("each", "all", "both", ",")
        ):
            before = before[:-1]
        if before == ["there"]:
            subject, word = [Thing("page")], "shows"
        elif before in ([], ["it"], ["they"], ["which"], ["each"]) and earlier:
            subject = [replace(one, states=frozenset(), parts=(), absent=False) for one in earlier]
        elif _opens_with_a_place(before):
            # "Below the heading is a table."
            subject, word, after = [Thing("page")], "shows", after + before
        else:
            subject = read_things(self._said, before)
        subject = [replace(one, each=one.each or each) for one in subject]
        return subject, [
            claim for one in subject for claim in self._predicates.read(one, word, after, denied)
        ]


def _opens_with_a_place(tokens: list[str]) -> bool:
    return bool(tokens) and tokens[0][0] in "@#" and tokens[0] not in ("#least", "#over")
