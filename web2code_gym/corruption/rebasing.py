"""Carries a turn's repairs over to a page that the policy has edited meanwhile."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from web2code_gym.workspace import Edit, apply_edits

_LINE = re.compile(r".*\n|.+")
_TOKEN = re.compile(r"\s+|[\w#.%-]+|.", re.S)
# Shorter runs of equal text between two changes are chance, such as `</div>`.
_LEAST_COMMON_RUN = 24
# Bounds the time of the diff. Beyond it, all between the first and the last change counts as one.
_MOST_UNITS_COMPARED = 100_000


class _Change(NamedTuple):
    """The policy replaced `start..end` of the base with `new_start..new_end` of its own text."""

    start: int
    end: int
    new_start: int
    new_end: int


def rebase(base: str, repairs: list[Edit], edited: str) -> list[Edit]:
    """The edits to `edited` that do what `repairs` do to `base`; none if it needs none.

    Where the policy has changed the very text that a repair touches, its change is replaced.
    """
    if edited == base:
        return repairs
    changes = list(_changes(base, edited))
    reaches = [_reach(change, base, edited) for change in changes]
    if any(a <= repair.end and repair.start <= b for repair in repairs for a, b in reaches):
        repairs = _not_yet_made(base, repairs, edited)
    spans = []
    for repair in repairs:
        hit = [c for c, (a, b) in zip(changes, reaches, strict=True) if a <= repair.end and repair.start <= b]
        spans.append((min([repair.start, *(c.start for c in hit)]), max([repair.end, *(c.end for c in hit)])))

    rebased = []
    growth = [(each, each.new_end - each.new_start - each.end + each.start) for each in changes]
    for start, end in _merged(spans):
        inside = [Edit(r.start - start, r.end - start, r.text) for r in repairs if start <= r.start <= end]
        wanted = apply_edits(base[start:end], inside)
        new_start = start + sum(grown for change, grown in growth if change.start < start)
        new_end = end + sum(grown for change, grown in growth if change.start <= end)
        if edited[new_start:new_end].split() != wanted.split():
            rebased.append(Edit(new_start, new_end, wanted))
    return rebased


def edits_between(base: str, edited: str) -> list[Edit]:
    return [
        Edit(each.start, each.end, edited[each.new_start : each.new_end]) for each in _changes(base, edited)
    ]


def _not_yet_made(base: str, repairs: list[Edit], edited: str) -> list[Edit]:
    """Against the base, a repair that was made well can line up with look-alike rows in several ways."""
    mended = apply_edits(base, repairs)
    reaches = [_reach(change, mended, edited) for change in _changes(mended, edited)]
    left, shift = [], 0
    for repair in sorted(repairs):
        start = repair.start + shift
        if any(a <= start + len(repair.text) and start <= b for a, b in reaches):
            left.append(repair)
        shift += len(repair.text) - (repair.end - repair.start)
    return left


def _changes(base: str, edited: str) -> Iterator[_Change]:
    """By lines first: by tokens alone, one more row in a table can pass for a small change to every row."""
    for lines in _split(_Change(0, len(base), 0, len(edited)), _LINE, base, edited):
        for tokens in _split(lines, _TOKEN, base, edited):
            change = _trimmed(tokens, base, edited)
            if change.start < change.end or change.new_start < change.new_end:
                yield change


def _split(change: _Change, unit: re.Pattern[str], base: str, edited: str) -> Iterator[_Change]:
    """The parts of a change that lie between long runs of equal units."""
    start, end, new_start, new_end = change
    old, new = unit.findall(base, start, end), unit.findall(edited, new_start, new_end)
    if max(len(old), len(new)) <= _MOST_UNITS_COMPARED:
        old_at = list(accumulate(map(len, old), initial=start))
        new_at = list(accumulate(map(len, new), initial=new_start))
        for block in Levenshtein.editops(old, new, score_hint=64).as_matching_blocks():
            first, stop = old_at[block.a], old_at[block.a + block.size]
            if stop - first >= _LEAST_COMMON_RUN:
                yield _Change(start, first, new_start, new_at[block.b])
                start, new_start = stop, new_at[block.b + block.size]
    yield _Change(start, end, new_start, new_end)


def _trimmed(change: _Change, base: str, edited: str) -> _Change:
    start, end, new_start, new_end = change
    head = Prefix.similarity(base[start:end], edited[new_start:new_end])
    tail = Postfix.similarity(base[start + head : end], edited[new_start + head : new_end])
    return _Change(start + head, end - tail, new_start + head, new_end - tail)


def _reach(change: _Change, base: str, edited: str) -> tuple[int, int]:
    """Where in the base a change could be said to be: an `<li>` put among others fits at several offsets."""
    start, end, new_start, new_end = change
    longest = max(end - start, new_end - new_start) + _LEAST_COMMON_RUN
    if start < end and new_start < new_end:
        return start, end
    text, first, stop = (base, start, end) if start < end else (edited, new_start, new_end)
    back = Postfix.similarity(text[max(0, first - longest) : first], text[max(0, stop - longest) : stop])
    ahead = Prefix.similarity(text[first : first + longest], text[stop : stop + longest])
    return start - back, end + ahead


def _merged(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged
