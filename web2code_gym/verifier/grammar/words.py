"""Words, compared without their endings and with the few synonyms that sites use for the same thing."""

import re
from collections.abc import Sequence
from functools import lru_cache


def words_of(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = words_of(
    """a an the this that these those its their his her our your my of in on at to for from by with and or
    as is are was were be been being it they them we you us how what why when where which who whom can could
    should will would may must do does did has have had into onto over up out off about each every all any
    some both other another such so also there here s e g etc not no via per if then than while using use used
    through between within"""
)
_COMPOUNDS = {
    r"(?:log|sign)[ -]?(?:in|on)": "login",
    r"(?:log|sign)[ -]?(?:out|off)": "logout",
    r"sign[ -]?up|create (?:an? |your )?(?:new )?account": "register",
    r"e-mails?": "email",
    r"home ?page": "home",
    r"frequently asked questions|faqs": "faq",
    r"page not found|not[ -]found": "404",
    r"check[ -]out": "checkout",
}
_SYNONYMS = """
    register registration join | faq questions | phone telephone tel mobile | email mail | cart basket bag
    docs documentation manual | pricing plans | blog posts articles news
    shop store products catalog catalogue
    portfolio projects work | team staff members people | testimonials reviews | message comment textarea
    search find magnifier magnifying query | close dismiss x times xmark | next forward right
    previous prev back left | submit send | delete remove trash | edit pencil | settings gear cog preferences
    user profile account avatar person | notifications alerts bell | hamburger burger bars toggler toggle
    forgot forgotten reset recovery recover | confirm confirmation repeat | address location street
    hours opening open times | intro introduction overview | quantity qty | info information
    add plus increase increment | minus decrease decrement | organization organisation company
    favorite favourite heart wishlist | envelope messages mail inbox | theme dark moon sun | resume cv
    404 error | search filter | ellipsis dot dots kebab
    error invalid required wrong incorrect failed must please | success thank thanks sent submitted saved
"""
_ENDING = re.compile(
    r"(?:(?<=[a-z]{3})(?:ations?|ings?|ions?|ments?|ers?|ed|ly|es|e|y|ies|ied)|(?<=[a-z][^s])s)$"
)
_STEM_LETTERS = 7


@lru_cache(1 << 16)
def stem(word: str) -> str:
    short = re.sub(r"([a-z])\1$", r"\1", _ENDING.sub("", word))
    return short.replace("our", "or")[:_STEM_LETTERS] if word.isalpha() else word


@lru_cache(1 << 14)
def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, _split(text, compounds=False) + _split(text)))


def content_words(text: str) -> list[str]:
    return [word for word in _split(text) if word not in FUNCTION_WORDS]


def hint_stems(hints: str) -> frozenset[str]:
    """Of attributes, in which words are often run together as `navbarToggler`."""
    return stems(f"{hints} {re.sub('(?<=[a-z])(?=[A-Z])', ' ', hints)}")


def has_word(known: frozenset[str], word: str) -> bool:
    return not known.isdisjoint(_RELATED.get(stem(word)) or (stem(word),))


def share_in(words: Sequence[str], text: str) -> float:
    known = stems(text)
    return sum(has_word(known, each) for each in words) / max(1, len(words))


def squashed(text: str) -> str:
    """Letters and digits alone, since OCR and markup both lose spaces."""
    return re.sub(r"[\W_]+", "", text.casefold())


def has_phrase(text: str, phrase: str) -> bool:
    """Whole words in their order, whatever lies between them. A phrase of signs alone is taken as it is."""
    return bool(_pattern(phrase).search(text))


@lru_cache(1 << 10)
def _pattern(phrase: str) -> re.Pattern[str]:
    if not (words := re.findall(r"[^\W_]+", phrase)):
        return re.compile(re.escape(phrase.strip()))
    body = r"[\W_]*".join(map(re.escape, words))
    return re.compile(rf"(?<![a-z0-9]){body}(?![a-z0-9])" if phrase.isascii() else body, re.I)


def _split(text: str, compounds: bool = True) -> list[str]:
    text = text.casefold()
    return re.findall(r"[^\W_]+", _COMPOUND.sub(_joined, text) if compounds else text)


def _joined(found: re.Match[str]) -> str:
    return list(_COMPOUNDS.values())[(found.lastindex or 1) - 1]


_COMPOUND = re.compile(r"\b(?:" + "|".join(f"({each})" for each in _COMPOUNDS) + r")\b")
_RELATED: dict[str, set[str]] = {}
for _group in (each.split() for each in re.split(r"[|\n]", _SYNONYMS)):
    for _word in _group:
        _RELATED.setdefault(stem(_word), set()).update(map(stem, _group))
