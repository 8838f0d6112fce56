"""Text that one page has in a single run and the other in several, as when a word loses its colour."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from unicodedata import bidirectional

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extractOne

from web2code_gym.kernel import Floats, Indexes
from web2code_gym.rewards.appearance.scene import Items, Scene

_MOST_PARTS, _MOST_MISSPELT_PARTS = 48, 12
_WIDEST_GAP = 4
_TALLER = 1.8
_MOST_MISSPELT = 0.2
# Bounds the time of looking for misspelt texts, in pairs of letters.
_MOST_COMPARED = 10**8


def align_split_texts(target: Scene, page: Scene, partner: Indexes) -> tuple[Items, list[int]]:
    """Cuts the page's unpaired text as the target has it, and enters the new rows in `partner`.

    Returns the page's items with those rows added, and the rows that they were cut from.
    """
    ours = [row for row, text in enumerate(target.spellings) if text and partner[row] < 0]
    taken = set(partner.tolist())
    theirs = [row for row, text in enumerate(page.spellings) if text and row not in taken]
    rows: list[int] = []
    spent: list[int] = []
    cuts: list[Items] = []
    for exactly in True, False:
        ours, theirs = sorted(set(ours) - set(rows)), sorted(set(theirs) - set(spent))
        for whole, parts in _split_texts(page, theirs, target, ours, exactly):
            cuts.append(_cut(page.items, whole, target.items.take(np.array(parts))))
            rows += parts
            spent.append(whole)
        ours, theirs = sorted(set(ours) - set(rows)), sorted(set(theirs) - set(spent))
        for whole, parts in _split_texts(target, ours, page, theirs, exactly):
            cuts.append(_merged(page.items.take(np.array(parts)), target.items, whole))
            rows.append(whole)
            spent += parts
    partner[rows] = len(page.items) + np.arange(len(rows))
    return page.items.joined(*cuts) if cuts else page.items, spent


def _cut(page: Items, whole: int, wanted: Items) -> Items:
    """Each part keeps its share of the run's lines. NaN marks the ink, which is not cut alike."""
    parts, lines = page.take(np.full(len(wanted), whole)), np.array(page.lines[whole])
    ends = np.cumsum([0, *lines[:, 2] - lines[:, 0]])
    cuts = np.cumsum([0, *wanted.font[:, 1]]) * ends[-1] / wanted.font[:, 1].sum()
    nearest = ends[np.abs(cuts[:, None] - ends).argmin(axis=1)]
    reach = np.minimum(page.font[whole, 0], np.diff(cuts).min() / 3)
    cuts = np.where(np.abs(cuts - nearest) < reach, nearest, cuts)
    for row, (start, stop) in enumerate(pairwise(cuts)):
        spans = np.column_stack([np.maximum(start, ends[:-1]), np.minimum(stop, ends[1:])]) - ends[:-1, None]
        own = lines.copy()
        own[:, ::2] = lines[:, :1] + spans
        own = own[spans[:, 1] > spans[:, 0]]
        parts.rect[row], parts.font[row, 1:] = _around(own), (stop - start, len(own))
        parts.indent[row] = own[:, 0].mean() - own[:, 0].min()
    parts.shape[:] = np.nan
    texts = _cut_like("".join(page.words[whole]), ["".join(words) for words in wanted.words])
    return replace(parts, words=[(text,) for text in texts])


def _merged(parts: Items, wanted: Items, row: int) -> Items:
    """It is measured as if it were one run, in the size and the colour that are furthest off."""
    sizes, lengths, _ = parts.font.T
    unlike = np.linalg.norm(parts.colour - wanted.colour[row], axis=1)
    whole, rect, length = parts.take(unlike.argmax(keepdims=True)), _around(parts.rect), lengths.sum()
    whole.font[0, 0] = sizes[np.abs(sizes - wanted.font[row, 0]).argmax()]
    wraps = parts.font[:, 2].max() > 1 or rect[3] - rect[1] > _TALLER * np.diff(parts.rect[:, 1::2]).max()
    whole.font[0, 1:] = (length, max(2, wanted.font[row, 2])) if wraps else (rect[2] - rect[0], 1)
    ink = np.exp(parts.shape[:, 0]) * lengths
    centres = lengths.cumsum() - lengths / 2 + parts.shape[:, 3] * np.maximum(lengths, 2 * sizes)
    spread, slant, centre = np.average([*parts.shape.T[1:3], centres], 1, ink)
    whole.shape[0] = np.log(ink.sum() / length), spread, slant, centre / length - 0.5
    whole.indent[0] = np.nan if wraps else 0
    return replace(whole, rect=rect[None], words=[sum(parts.words, ())])


def _around(rects: Floats) -> Floats:
    return np.concatenate([rects[:, :2].min(axis=0), rects[:, 2:].max(axis=0)])


def _cut_like(text: str, parts: list[str]) -> list[str]:
    edits = Levenshtein.editops("".join(parts), text)
    growth = [(each.src_pos, (each.tag == "insert") - (each.tag == "delete")) for each in edits]
    ends = [end + sum(by for at, by in growth if at < end) for end in accumulate(map(len, parts[:-1]))]
    return [text[start:end] for start, end in pairwise([0, *ends, len(text)])]


def _split_texts(
    one: Scene, wholes: list[int], other: Scene, parts: list[int], exactly: bool
) -> Iterator[tuple[int, list[int]]]:
    """Texts of `one` that neighbouring texts of `other` spell together."""
    by_text: dict[str, list[int]] = {}
    for row in wholes:
        by_text.setdefault(one.spellings[row], []).append(row)
    letters = sum(map(len, by_text)) * sum(len(other.spellings[row]) for row in parts)
    free = set(parts) if wholes and (exactly or letters <= _MOST_COMPARED) else set()
    for first in parts:
        pieces = [other.spellings[first]]
        matches = []
        for last in range(first + 1, first + (_MOST_PARTS if exactly else _MOST_MISSPELT_PARTS)):
            if first not in free or last not in free or not _adjoin(other.items, last - 1, last):
                break
            pieces.append(other.spellings[last])
            if match := _spelled_by(pieces, by_text, exactly):
                matches.append((*match, last))
        if matches:
            _, text, last = min(matches)
            free -= set(range(first, last + 1))
            yield by_text[text].pop(0), list(range(first, last + 1))
            if not by_text[text]:
                del by_text[text]


def _spelled_by(pieces: list[str], texts: dict[str, list[int]], exactly: bool) -> tuple[float, str] | None:
    """How far the nearest text is from the pieces, if it needs the first and the last of them."""
    joined, apart = "".join(pieces), Levenshtein.normalized_distance
    if exactly:
        return (0, joined) if joined in texts else None
    if found := extractOne(joined, list(texts), scorer=apart, score_cutoff=_MOST_MISSPELT):
        text, distance, _ = found
        edits, *with_fewer = (
            Levenshtein.distance("".join(each), text) for each in (pieces, pieces[1:], pieces[:-1])
        )
        if edits < min(with_fewer):
            return distance, text
    return None


def _adjoin(items: Items, one: int, other: int) -> bool:
    """Whether the eye goes on from one to the other."""
    (left, top, right, bottom), beside = items.rect[one].tolist(), items.rect[other].tolist()
    gap = max(max(left, beside[0]) - min(right, beside[2]), max(top, beside[1]) - min(bottom, beside[3]))
    last, first, size = items.lines[one][-1], items.lines[other][0], items.font[one, 0]
    backwards = first[3] <= last[1] or (first[1] < last[3] - size / 2 and first[2] <= last[0] + 1)
    directions = map(bidirectional, "".join(items.words[one] + items.words[other]))
    return bool(gap < _WIDEST_GAP * size) and (not backwards or not {"R", "AL"}.isdisjoint(directions))
