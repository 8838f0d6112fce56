"""The verbs of validations, and where in a sentence they and their clauses stand."""

import re
from collections.abc import Iterator

from web2code_gym.verifier.grammar.lexicon import DETERMINERS, EACH, NUMBERS
from web2code_gym.verifier.grammar.tokens import NAME
from web2code_gym.verifier.grammar.words import words_of

# By what they claim.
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
VERBS = _PLURAL | _SINGULAR | _IRREGULAR
# These are hardly ever nouns, so a clause that has one needs no other verb.
SURE = _IRREGULAR.keys() | words_of(
    "shows displays contains includes appears appear navigates remains opens becomes stays expands"
    " closes disappears"
)
_NOUNS_TOO = words_of("links lists features updates reports details documents guides")
_JOINTS = words_of(", and but while whereas so")
_BEFORE_A_NOUN = DETERMINERS | NUMBERS.keys()


def first_verbs(tokens: list[str], has_a_subject: bool) -> list[int]:
    """The places of words that may be the first clause's verb, likeliest first."""
    found = []
    for at, (before, word) in enumerate(zip(["", *tokens], tokens, strict=False)):
        after_a_noun = before not in _BEFORE_A_NOUN | _JOINTS - {","} and not before.startswith("@")
        plural = bool(re.fullmatch(rf".*s|not|do|each|all|both|{NAME}|#.*|\)|", before))
        if (
            word in VERBS
            and (after_a_noun if at else has_a_subject)
            and (word not in _PLURAL or plural or word in SURE)
        ):
            found.append(at)
            if word in SURE:
                break
    if not found or tokens[found[-1]] not in SURE:
        return found
    # In "the About link in the menu is active", "link" is no verb.
    first, between = tokens[found[0]], tokens[found[0] + 1 : found[-1]]
    nounlike = first in _PLURAL or (first in _NOUNS_TOO and "".join(between[:1]).startswith("@"))
    apart = {"while", "but"} if nounlike else _JOINTS | DETERMINERS | {"@saying"}
    return [found[-1], *found[:-1]] if apart.isdisjoint(between) else found


def clause_ends(tokens: list[str], verb: int) -> Iterator[tuple[int, int]]:
    """Where the clause of that verb may end, and the next begin. The end of the sentence comes last."""
    for at in range(verb + 1, len(tokens)):
        joints = [each for each in range(verb + 1, at) if tokens[each] in _JOINTS]
        follows = tokens[at - 1] in _JOINTS or tokens[at - 2 : at] in (["and", "not"], ["does", "not"])
        if joints and _is_another_verb(tokens, at, follows):
            firm = [
                each
                for each in joints
                if tokens[each] not in (",", "and") or tokens[each - 1 : each + 1] == [",", "and"]
            ]
            opening = [each for each in joints if tokens[each + 1] in DETERMINERS | EACH]
            for joint in dict.fromkeys([*joints[-1:] * follows, *firm[-1:], *opening[-1:], *joints[::-1]]):
                yield joint - (tokens[joint - 1] == ","), joint + 1
            break
    yield len(tokens), len(tokens)


def _is_another_verb(tokens: list[str], at: int, follows_a_joint: bool) -> bool:
    word, after = tokens[at], "".join(tokens[at + 1 : at + 2])
    has_an_object = after in _BEFORE_A_NOUN | EACH | {"only", "how"} or bool(re.fullmatch(NAME, after))
    if word in _SINGULAR and word not in SURE:
        needs_none = VERBS[word] in ("vanish", "go", "change") or (
            not after and VERBS[word] in ("open", "appear")
        )
        return (has_an_object or needs_none) and tokens[at - 1] not in DETERMINERS
    return word in SURE or (word in _PLURAL and follows_a_joint and has_an_object)
