"""The words that can be read on a page, letter by letter.

The DOM or OCR proposes lines. Both go through `scene_of`, which keeps those that the pixels show.
"""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise

import numpy as np

from web2code_gym.browser import Pixels, Snapshot
from web2code_gym.browser.paint import Paint, Text
from web2code_gym.kernel import Flags, Floats, Indexes
from web2code_gym.limits import MAX_TEXT_CHARS
from web2code_gym.rewards.appearance.runs import joined_runs, snapped
from web2code_gym.rewards.appearance.scene import scene_of
from web2code_gym.rewards.visual.ink import read_ink
from web2code_gym.rewards.visual.ocr import Line

# Rough widths in ems. They only have to place a letter within its line, and to err alike on both pages.
_WIDTHS = {
    **dict.fromkeys(" iljI.,:;'|!", 0.26),
    **dict.fromkeys("ftr-()[]/", 0.33),
    **dict.fromkeys("mwMW@%", 0.83),
}
_LOWER, _UPPER, _WIDE = 0.52, 0.67, 1.0
# OCR can't tell these apart.
_ALIKE = str.maketrans("i10", "llo")
GAP = 0.7
"""In ems: more than a space between words."""
_LEAST_HEIGHT = 0.4
_MOST_OVERLAID = 0.25
_WORD_REACH = 8
# Bounds the time that a page made to be slow can take. What lies beyond counts as stray graphics.
_MOST_LINES = 8000


@dataclass(frozen=True, eq=False)
class Lines:
    rect: Indexes
    """Around the ink."""
    size: Floats
    """The font's, going by the room that the letters take."""
    colour: Floats
    contrast: Floats
    stroke: Floats
    """The logarithm of the ink per square em."""
    ground: Indexes
    plain: Floats
    """The share of its box that has exactly the ground's colour."""


@dataclass(frozen=True, eq=False)
class Words:
    """Letters and digits in the order of the source, without case or accents."""

    lines: Lines
    code: Indexes
    line: Indexes
    place: Floats
    capital: Flags
    begins_word: Flags
    """Has one entry more, which is true."""
    weight: Floats
    """A line weighs its font's size times the root of its length, so that long paragraphs leave room."""

    def __len__(self) -> int:
        return len(self.code)

    @cached_property
    def begins_row(self) -> Flags:
        """Like `begins_word`: whether the eye sees a gap or a new row there, whatever the markup."""
        rect, size = self.lines.rect[self.line], self.lines.size[self.line]
        apart = np.maximum(np.abs(rect[1:, 0] - rect[:-1, 2]) / GAP, 2 * np.abs(np.diff(self.place[:, 1])))
        return np.concatenate([[True], (np.diff(self.line) != 0) & (apart > size[1:]), [True]])


def rendered_words(pixels: Pixels, paint: Paint) -> Words:
    texts = (paint.texts + paint.choices)[: 4 * _MOST_LINES]
    lengths = accumulate(len(each.text) for each in texts)
    texts = [each for each, total in zip(texts, lengths, strict=True) if total <= MAX_TEXT_CHARS]
    # A space at which a line breaks is not painted, and the words around it would become one.
    texts[1:] = [
        replace(text, text=f" {text.text}") if text.lines[0][1] > before.lines[-1][1] + 1 else text
        for before, text in pairwise(texts)
    ]
    one_surface = np.zeros(pixels.shape[:2], np.int16)
    lines = [line for run in joined_runs(texts, pixels, one_surface) for line in _lines_of(run)]
    # A gradient over words only tints them, which the pixels show. A picture may have words of its own.
    pictures = [each for each in paint.patterns if each.picture]
    return _confirmed(pixels, paint._replace(texts=lines, patterns=pictures, choices=[]))


def recognised_words(pixels: Pixels, lines: list[Line]) -> Words:
    tight = read_ink(pixels, snapped([rect for rect, _ in lines], pixels))[0].tolist()
    texts = []
    for (left, top, right, bottom), (_, text) in zip(tight, lines, strict=True):
        margin, size = (bottom - top) / 5, (right - left) / max(_LOWER, sum(map(_width, text)))
        rect = left - 1, top - margin, right + 1, bottom + margin
        texts.append(Text(0, (0, 0), [rect], text, None, size, (), (0, 0), False))
    return _confirmed(pixels, Paint(texts, [], [], [], []))


def _lines_of(run: Text) -> Iterator[Text]:
    """Chromium's record of the breaks is gone by now, so words are dealt out by the lines' lengths."""
    text, cuts = run.text.strip(), [0]
    if len(run.lines) > 1:
        ends = np.cumsum([_width(each) for each in text])
        lengths = np.cumsum([right - left + run.size / 4 for left, _, right, _ in run.lines])
        for at in np.searchsorted(ends, lengths[:-1] / lengths[-1] * ends[-1]).tolist():
            near = range(max(cuts[-1] + 1, at - _WORD_REACH), min(len(text), at + _WORD_REACH))
            spaces = sorted((abs(each - at), each) for each in near if text[each] == " ")
            cuts.append(spaces[0][1] if spaces else max(at, cuts[-1]))
    for rect, (start, stop) in zip(run.lines, pairwise([*cuts, len(text)]), strict=True):
        yield replace(run, lines=[rect], text=text[start:stop].strip(), in_field=False)


def _confirmed(pixels: Pixels, paint: Paint) -> Words:
    spelt = [each for each in paint.texts if any(map(_code, each.text))][:_MOST_LINES]
    # With a flow of its own a line is not joined again, and its element tells which item it became.
    texts = [replace(each, element=row, flow=(row, 0)) for row, each in enumerate(spelt)]
    items = scene_of(Snapshot(pixels, [], painted=paint._replace(texts=texts))).items
    # Text that lies under other text is an item without words.
    readable = np.array([any(map(_code, "".join(each))) for each in items.words], bool)
    items = items.take(np.flatnonzero(readable & (items.overlaid <= _MOST_OVERLAID)))
    texts = [texts[row] for row in items.element.tolist()]
    rect, ground, plain = read_ink(pixels, snapped([each.lines[0] for each in texts], pixels))

    characters = "".join(f"{each.text} " for each in texts)
    line = np.repeat(np.arange(len(texts)), [len(each.text) + 1 for each in texts])
    code = np.array([_code(each) for each in characters], np.int64)
    widths = np.array([_width(each) for each in characters])
    widths[np.flatnonzero(np.diff(line, append=-1))] = 0
    ems = np.bincount(line, widths, len(texts))
    size = (rect[:, 2] - rect[:, 0]) / ems
    along = np.cumsum(widths) - widths / 2 - (np.cumsum(ems) - ems)[line]
    place = np.column_stack([rect[line, 0] + along * size[line], (rect[line, 1] + rect[line, 3]) / 2])
    # Letters that are squashed flat or spaced far apart are no larger for being wide.
    size = np.maximum(0.1, np.minimum(size, (rect[:, 3] - rect[:, 1]) / _LEAST_HEIGHT))
    stroke = items.shape[:, 0] + np.log(items.font[:, 0] / size)
    lines = Lines(rect, size, items.colour, items.contrast, stroke, ground, plain)

    begins = (np.roll(code, 1) == 0) | (widths == _WIDE)
    capital = np.array([each.isupper() for each in characters], bool)
    kept = code > 0
    weight = size / np.sqrt(np.bincount(line[kept], minlength=len(texts)))
    return Words(
        lines,
        code[kept],
        line[kept],
        place[kept],
        capital[kept],
        np.append(begins[kept], True),
        weight[line[kept]],
    )


@lru_cache(4096)
def _code(character: str) -> int:
    """0 for what is no letter or digit."""
    base = character if _width(character) == _WIDE else unicodedata.normalize("NFKD", character)
    return ord(base.casefold().translate(_ALIKE)[0]) if character.isalnum() else 0


@lru_cache(4096)
def _width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return _WIDE
    return _WIDTHS.get(character, _UPPER if character.isupper() else _LOWER)
