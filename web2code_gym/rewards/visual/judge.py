"""Scores a rendered page against a reference, which is a screenshot or another render."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from web2code_gym.browser import Pixels, Snapshot
from web2code_gym.browser.paint import Paint
from web2code_gym.kernel import Floats
from web2code_gym.rewards.visual import constants
from web2code_gym.rewards.visual.backdrops import built_share
from web2code_gym.rewards.visual.graphics import (
    CELL,
    Graphics,
    compare_graphics,
    exactness,
    read_graphics,
    without_words,
)
from web2code_gym.rewards.visual.layout import (
    Blocks,
    drift,
    emphasis,
    find_blocks,
    find_paragraphs,
    layout_score,
    paired_blocks,
    separation,
)
from web2code_gym.rewards.visual.likeness import likeness, mean, median
from web2code_gym.rewards.visual.ocr import read_lines
from web2code_gym.rewards.visual.phrases import Pairs, pair_letters
from web2code_gym.rewards.visual.pictures import at_width
from web2code_gym.rewards.visual.text import Words, recognised_words, rendered_words

PARTS = "text", "layout", *constants.LOOKS, "built"
_NO_BLOCKS = Blocks(np.zeros(0), *np.zeros((3, 0, 2)))


@dataclass(frozen=True)
class VisualScore:
    score: float
    parts: dict[str, float]
    """From 0 to 1 for each of `PARTS`."""


class Reference:
    """What a page should look like. It holds no pixels, can be pickled, and scores any number of pages."""

    def __init__(self, pixels: Pixels, words: Words | None, paint: Paint | None = None) -> None:
        """Without `words`, letters count as graphics on both pages."""
        self.height, self.width = pixels.shape[:2]
        self._reads = words is not None
        words = recognised_words(pixels, []) if words is None else words
        self._words, self._paragraphs = words, find_paragraphs(words.lines)
        self._blocks = find_blocks(words.lines, self._paragraphs)
        self._graphics = read_graphics(without_words(pixels, words.lines))
        self._built = built_share(paint, words, self._graphics) if paint else 1.0

    @classmethod
    def of_picture(cls, pixels: Pixels, width: int | None = None) -> Self:
        """From a screenshot in RGB. Its words are read by OCR the first time, and then come from the disk.

        Pages must be rendered in a window `width` wide, by default the picture's own width. A picture that
        is up to half as wide again has overflowed and is cut. Any other, such as a 2x one, is scaled.
        Raises `ConfigError` without the `ocr` extra.
        """
        pixels = np.ascontiguousarray(at_width(pixels, width or pixels.shape[1]))
        return cls(pixels, recognised_words(pixels, read_lines(pixels)))

    @classmethod
    def of_render(cls, render: Snapshot) -> Self:
        """Needs no OCR. Pages must be rendered at the viewport that `render` had."""
        paint = render.paint()
        return cls(render.pixels, rendered_words(render.pixels, paint), paint)

    def score(self, render: Snapshot) -> VisualScore:
        """Takes the whole page from `Browser.render`, with or without scripts. `paint=True` saves time."""
        pixels, paint = render.pixels, render.paint()
        ours, theirs = self._words, rendered_words(pixels, paint) if self._reads else self._words
        graphics = read_graphics(without_words(pixels, theirs.lines))
        pairs = self._pair(theirs)
        weight = ours.weight[pairs.ours] * pairs.credit
        blocks = paired_blocks(ours, theirs, self._blocks, pairs, weight) if len(weight) else _NO_BLOCKS
        parts = dict.fromkeys(PARTS, 0.0)
        parts["colour"], parts["graphics"] = self._compare_graphics(graphics, blocks).tolist()
        parts["detail"] = exactness(self._graphics, graphics)
        parts["built"] = min(1.0, built_share(paint, theirs, graphics) / self._built)
        if not len(ours):
            # With no words to go by, the graphics stand in for them.
            stray = float(likeness(theirs.weight.sum(), constants.STRAY_TEXT))
            parts["text"] = stray if self._reads else parts["detail"]
            parts["layout"] = parts["type"] = (parts["colour"] * parts["graphics"]) ** 3
        elif len(weight):
            moves = np.hypot(*(theirs.place[pairs.theirs] - ours.place[pairs.ours]).T)
            parts["text"] = _text_score(ours, theirs, pairs)
            structure = separation(ours, theirs, self._paragraphs, pairs) * emphasis(
                ours, theirs, pairs, weight
            )
            parts["layout"] = layout_score(blocks, self.width) * structure
            parts["type"] = mean(_type_likeness(ours, theirs, pairs), weight)
            parts["detail"] = (parts["detail"] + mean(likeness(moves, constants.EXACT), weight)) / 2
        growth = np.log(max(1.0, render.page.area / (self.width * self.height)))
        parts["layout"] *= float(likeness(growth, constants.OVERSIZE))
        looks = sum(share * parts[name] for name, share in constants.LOOKS.items())
        score = parts["text"] ** constants.TEXT_POWER * parts["layout"] ** constants.LAYOUT_POWER
        score *= parts["built"] * looks**constants.LOOKS_POWER
        return VisualScore(round(score, 6), {name: round(value, 6) for name, value in parts.items()})

    def _pair(self, theirs: Words) -> Pairs:
        """Twice: the first pairs show how far things have moved, which tells repeated phrases apart."""
        ours = self._words
        if not (len(ours) and len(theirs)):
            return Pairs(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))
        pairs = pair_letters(ours, theirs, ours.place)
        if not len(pairs.ours):
            return pairs
        blocks = paired_blocks(ours, theirs, self._blocks, pairs, pairs.credit)
        expected, tops = ours.place.copy(), blocks.here[:, 1]
        expected[:, 1] += drift(tops, blocks.there[:, 1] - tops, blocks.weight, expected[:, 1])
        pairs = pair_letters(ours, theirs, expected)
        credit = pairs.credit * _legibility(ours, theirs, pairs)
        return Pairs(pairs.ours[credit > 0], pairs.theirs[credit > 0], credit[credit > 0])

    def _compare_graphics(self, theirs: Graphics, blocks: Blocks) -> Floats:
        across, down = (blocks.there - blocks.here).T
        there = drift(
            blocks.here[:, 1], down, blocks.weight, CELL * np.arange(len(self._graphics.area), dtype=float)
        )
        back = drift(
            blocks.there[:, 1], -down, blocks.weight, CELL * np.arange(len(theirs.area), dtype=float)
        )
        aside = median(across, blocks.weight) if len(across) else 0.0
        return compare_graphics(self._graphics, theirs, there, back, aside)


def _legibility(ours: Words, theirs: Words, pairs: Pairs) -> Floats:
    """Words that are tiny or faint are not there, unless the reference's are so too."""
    here, there = ours.line[pairs.ours], theirs.line[pairs.theirs]

    def enough(wanted: Floats, found: Floats, none: float, full: float) -> Floats:
        none_, full_ = np.minimum(none, wanted[here] / 2), np.minimum(full, 0.8 * wanted[here])
        share: Floats = np.clip((found[there] - none_) / np.maximum(1e-9, full_ - none_), 0, 1)
        return share

    wanted, found = ours.lines, theirs.lines
    return enough(wanted.size, found.size, constants.TINY, constants.READABLE) * enough(
        wanted.contrast, found.contrast, constants.FAINT, constants.LEGIBLE
    )


def _text_score(ours: Words, theirs: Words, pairs: Pairs) -> float:
    found = float(ours.weight[pairs.ours] @ pairs.credit)
    surplus = float(theirs.weight.sum() - theirs.weight[pairs.theirs] @ pairs.credit)
    missing = float(ours.weight.sum()) - found
    # Wrong words in the place of the right ones cost no more than leaving them out.
    share = found / (found + missing + constants.SURPLUS * max(surplus / 3, surplus - missing))
    return float(np.interp(share, [constants.BY_CHANCE, 1], [0, 1]))


def _type_likeness(ours: Words, theirs: Words, pairs: Pairs) -> Floats:
    wanted, found = ours.lines, theirs.lines
    here, there = ours.line[pairs.ours], theirs.line[pairs.theirs]
    return (
        likeness(np.log(found.size[there] / wanted.size[here]), constants.FONT_SIZE)
        * likeness(np.linalg.norm(found.colour[there] - wanted.colour[here], axis=1), constants.INK)
        * likeness(found.stroke[there] - wanted.stroke[here], constants.STROKE)
        * np.where(ours.capital[pairs.ours] == theirs.capital[pairs.theirs], 1, 0.5)
    )
