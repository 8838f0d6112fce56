"""The sentences with which a test uses several browsers, and replays one's requests as another."""

import re
from typing import NamedTuple

FIRST_BROWSER = "Visitor"
_TEXT = '[^"]+'
_FORGER = rf'"({_TEXT})"(?: with "({_TEXT})" changed to "({_TEXT})")?'
_FORGERS = rf"(?P<forgers>{_FORGER}(?:(?:, | and ){_FORGER})*)"


class Forger(NamedTuple):
    browser: str
    old: str = ""
    """A value that this forger changes."""
    new: str = ""


class Switch(NamedTuple):
    browser: str


class Watch(NamedTuple):
    browser: str


class Record(NamedTuple):
    pass


class GuardedClick(NamedTuple):
    button: str
    forgers: tuple[Forger, ...]
    text: str
    appears: bool


class GuardedRead(NamedTuple):
    forgers: tuple[Forger, ...]
    secret: str
    for_the_original: bool


ReplayStep = Switch | Watch | Record | GuardedClick | GuardedRead


def read_replay(sentence: str) -> ReplayStep | None:
    def said(pattern: str) -> re.Match[str] | None:
        return re.fullmatch(pattern, " ".join(sentence.split()).removesuffix("."), re.I)

    def forgers(found: re.Match[str]) -> tuple[Forger, ...]:
        return tuple(Forger(*each) for each in re.findall(_FORGER, found["forgers"], re.I))

    if found := said(f'switch to the browser of "({_TEXT})"'):
        return Switch(found[1])
    if found := said(f'watch this page from the browser of "({_TEXT})"'):
        return Watch(found[1])
    if said("start recording requests"):
        return Record()
    if found := said(
        f'click the "(?P<button>{_TEXT})" button, and replay its requests first as {_FORGERS}: '
        f'only the original makes "(?P<text>{_TEXT})" (?P<gone>dis)?appear'
    ):
        return GuardedClick(found["button"], forgers(found), found["text"], not found["gone"])
    if found := said(
        f'replay the recorded requests as {_FORGERS}: "(?P<secret>{_TEXT})" is sent '
        "(?:(?P<original>only to the original)|to nobody)"
    ):
        return GuardedRead(forgers(found), found["secret"], bool(found["original"]))
    return None
