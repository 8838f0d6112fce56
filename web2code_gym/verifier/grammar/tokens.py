"""A sentence -> words, marks and names. Nothing inside a name is taken for grammar."""

import re
from typing import Literal

from web2code_gym.verifier.grammar.lexicon import BEYOND_RULES, FILLERS, KINDS, ORDINALS
from web2code_gym.verifier.grammar.spellings import MARKERS, SPELLINGS
from web2code_gym.verifier.grammar.things import Term
from web2code_gym.verifier.grammar.words import FUNCTION_WORDS

QUOTED = re.compile(r"\"([^\"]*)\"|“([^“”]*)”|(?<!\w)['‘](.+?)['’](?!\w)")
NAME = "[\ue000-\ue7ff]"
_OFFSET = 0xE000
_CAPITAL = r"(?:[A-Z]|[a-z]+[A-Z])[\w+#]*(?:[./'’-](?!s\b)\w+)*"
# Numbers such as #12, street addresses, e-mail addresses, sums, dates, paths and names from code.
_LITERAL = (
    r"#\d+|\b\d+(?= [A-Z])(?<=\d{3}) [A-Z]\w+(?: [A-Z]\w+)*|[\w.+-]+@[\w.-]+\w|[$€£]\d[\d,.]*\d|[$€£]\d"
    r"|\d[\d,.]*%|\b\d+(?:[.,:/-]\d+)+|(?<!\S)/[\w/.#-]*\w|\b\w+(?:[_.]\w{2,})+(?:\(\))?|\b\w+\(\)"
)
_PROPER = re.compile(
    rf"{_LITERAL}|\b{_CAPITAL}(?:(?:['’]s?)? (?:(?:&|of|[-–|]) )?{_CAPITAL}| \d+(?:\.\d+)*\b(?! [a-z]+s\b))*"
)
# Capitals that name no text on the page.
_PLAIN = {"URL", "CTA", "UI", "KPI", "KPIs", "TOC", "I", "H1", "H2", "H3"}
_SPELLINGS = [(re.compile(pattern), word) for pattern, word in SPELLINGS.items()]
_ANY_MARKER = "|".join(f"(?P<m{at}>{each})" for at, each in enumerate(MARKERS)).replace(r"\u0000", NAME)
_MARKERS = re.compile(rf"(?<![\w@#-])(?:{_ANY_MARKER})(?![\w-])|(?P<relative>,)(?= (?:that|which) )")


class Unread(Exception):
    """Some part of the sentence has no reading."""


class Sentence:
    """In `text`, each name is one private character."""

    def __init__(self, text: str) -> None:
        self._names: list[Term] = []
        text = re.sub(NAME, "", text)
        text = re.sub(r"`([^`]+)`", r'"\1"', text)
        text = QUOTED.sub(lambda found: self._aside("".join(filter(None, found.groups())), "quoted"), text)
        text = re.sub(r"(?<!\w)[@#](?=[a-z])", "", text)
        text = " ".join(text.split()).rstrip(".! ")
        text = re.sub(r"(?:^|(?<=[a-z]{2}\. ))[A-Z][a-z-]*\b(?: [A-Z])?", _opening, text)
        text = _PROPER.sub(
            lambda it: it[0].lower() if it[0] in _PLAIN else self._aside(it[0], "proper"), text
        )
        text = re.sub(r"(?<=[a-z]{2})\. ", "; ", text)
        text = re.sub(
            r"\b\d+\b(?= *(?:$|[,;)]|(?:and|in|on|at|as|is|to|of|from|through)\b))",
            lambda it: self._aside(it[0], "proper"),
            text,
        )
        # A name in capitals may end in small letters.
        text = re.sub(
            rf"({NAME}) (?:(?:in|up|out|on|to (?:cart|top))(?= (?:button|link|page|form|tab|and)\b|,))",
            self._longer,
            text,
        )
        for pattern, word in _SPELLINGS:
            text = pattern.sub(word, text)
        self.text = " ".join(text.split())
        if any(not each.text.strip() for each in self._names) or '"' in self.text:
            raise Unread

    def name(self, token: str) -> Term | None:
        return self._names[ord(token) - _OFFSET] if re.fullmatch(NAME, token) else None

    def spelt(self, text: str) -> str:
        return re.sub(NAME, lambda found: self._names[ord(found[0]) - _OFFSET].text, text)

    def tokens(self, text: str) -> list[str]:
        text = _MARKERS.sub(_marker, text)
        if BEYOND_RULES.search(re.sub(r"@saying[^;]*", "", text)):
            raise Unread
        text = re.sub(r"['’]s\b|(?<=s)['’](?= )", " 's", text)
        found = re.findall(
            rf"{NAME}|'s|[@#]?\w[\w-]*|[,;:()&/>›»→—–]|\S", re.sub(r"(?<=[a-z])/(?=[a-z])", " ", text)
        )
        kept = [each for each in found if each not in FILLERS or each in ORDINALS]
        return [
            {"&": "and", "/": ",", "—": ":", "–": ":", "-": ":"}.get(each, "," if each in ">›»→" else each)
            for each in kept
        ]

    def _aside(self, text: str, form: Literal["quoted", "proper"]) -> str:
        self._names.append(Term(text, form))
        return chr(_OFFSET + len(self._names) - 1)

    def _longer(self, found: re.Match[str]) -> str:
        return self._aside(self.spelt(found[0]), "proper")


def _opening(found: re.Match[str]) -> str:
    """The capital that opens a sentence marks a name only if another follows a word that we don't know."""
    first, _, second = found[0].partition(" ")
    word = first.lower()
    known = word in FUNCTION_WORDS or word in KINDS or _VERB.fullmatch(word)
    return f"{word} {second}".strip() if known or not second else found[0]


_VERB = re.compile(
    "click|tap|press|select|choose|pick|hover|open|close|expand|collapse|type|enter|fill|go|visit"
    "|scroll|check"
    "|tick|uncheck|search|follow|toggle|switch|only|two|three|four|five|six|several|multiple|set|leave|submit"
    "|under|below|above|inside|after|both|no|use|find|locate|return|navigate|clear|hit|view|load|change"
)


def _marker(found: re.Match[str]) -> str:
    if found["relative"]:
        return ""
    if found["spot"]:
        return " ".join(f"#{each}" for each in re.split("[ -]", found["spot"]))
    at = next(at for at in range(len(MARKERS)) if found[f"m{at}"] is not None)
    if (word := list(MARKERS.values())[at]) is not None:
        return f" {word} "
    if found[0].endswith(" of"):
        return {"one": "a", "every": "each"}.get(first := found[0].split()[0], first)
    return re.sub(r"^((?:is|are) )?.*", r"\1#inview", found[0], count=1)
