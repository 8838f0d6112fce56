"""The words of varied pages. Each is drawn evenly from all the generator's words of its script and length."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from random import Random

from web2code_gym.pages.generator.resources import FOLDER

_UNSPACED = "\u3040-\u9fff"
TOKEN = re.compile(rf"[{_UNSPACED}]|[0-9]+|(?<!&)(?<![^\W\d_{_UNSPACED}])[^\W\d_{_UNSPACED}]+")
"""A character of Chinese or Japanese, a number, or a word that is no character reference."""
# Shorter and longer words are too few to draw from.
_SHORTEST, _LONGEST = 3, 11


def redrawn_text(text: str, rng: Random) -> str:
    return TOKEN.sub(lambda token: redrawn_token(token[0], rng), text)


def redrawn_token(token: str, rng: Random) -> str:
    """With the same capitals, or as many digits."""
    if token.isdecimal():
        return str(rng.randrange(10 ** (len(token) - 1), 10 ** len(token)))
    word = rng.choice(_vocabulary().get(_kind(token), [token]))
    if len(token) > 1 and token.isupper():
        return word.upper()
    return word.capitalize() if token[0].isupper() else word


def _kind(word: str) -> tuple[str, int]:
    return unicodedata.name(word[0]).partition(" ")[0], min(max(len(word), _SHORTEST), _LONGEST)


@cache
def _vocabulary() -> dict[tuple[str, int], list[str]]:
    content = " ".join(file.read_text(encoding="utf-8") for file in FOLDER.glob("content/*/*.toml"))
    kinds = defaultdict(list)
    for word in sorted(set(filter(str.isalpha, TOKEN.findall(content.lower())))):
        kinds[_kind(word)].append(word)
    return dict(kinds)
