"""The runs of text that a page claims to paint, and what is painted over them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from web2code_gym.browser import Pixels
from web2code_gym.browser.paint import Paint, Rect, Text
from web2code_gym.kernel import Flags, Floats, Indexes, Owners
from web2code_gym.rewards.appearance.text_features import find_ink, overlaid_shares


def snapped(rects: list[Rect], pixels: Pixels) -> Indexes:
    """As Chromium rounds them, and within the page."""
    height, width = pixels.shape[:2]
    rounded: Floats = np.clip(np.floor(np.reshape(rects, (-1, 4)) + 0.5), 0, [width, height] * 2)
    return rounded.astype(np.int64)


def joined_runs(texts: list[Text], pixels: Pixels, owners: Owners) -> list[Text]:
    """Joins text that markup splits without changing its look, as a plain <span> does."""
    runs: list[Text] = []
    for text in texts:
        lines = _add_lines([], text.lines)
        if text.in_field:
            lines = [find_ink(pixels, owners, snapped(lines, pixels)[0], text.size)]
        if runs and _continues(runs[-1], text, lines[0]):
            _add_lines(runs[-1].lines, lines)
            runs[-1].text += text.text
        else:
            runs.append(replace(text, lines=lines))
    return [run for run in runs if run.text.strip()]


def _add_lines(lines: list[Rect], pieces: list[Rect]) -> list[Rect]:
    """Chromium also cuts a line where it drops a space and where the direction of writing turns."""
    for left, top, right, bottom in pieces:
        if lines and abs(lines[-1][1] - top) < 1:
            lines[-1] = min(left, lines[-1][0]), top, max(right, lines[-1][2]), bottom
        else:
            lines.append((left, top, right, bottom))
    return lines


def _continues(run: Text, text: Text, first: Rect) -> bool:
    if (run.flow, run.colour, run.size, run.face) != (text.flow, text.colour, text.size, text.face):
        return False
    left, top, right, _ = run.lines[-1]
    return max(left, first[0]) - min(right, first[2]) < 1 if abs(first[1] - top) < 1 else first[1] > top


def overlaid(runs: list[Text], rects: Floats, veiled: Flags, paint: Paint) -> Floats:
    def shares(rows: Flags, overlays: Sequence[tuple[float, ...]]) -> Floats:
        orders = np.reshape([run.order for run in runs], (-1, 2)).astype(float)
        return overlaid_shares(rects[rows], orders[rows], np.reshape(overlays, (-1, 6)).astype(float))

    patterns = [(*each.rect, *each.order) for each in paint.patterns]
    result = shares(np.ones(len(runs), bool), patterns)
    if veiled.any():
        # Nothing may be left of a veiled text, and any ink behind it would pass for its own.
        behind = [line for run in compress(runs, ~veiled) for line in run.lines]
        behind += [each.rect for each in paint.patterns if each.picture]
        result[veiled] = shares(veiled, [*patterns, *((*rect, np.inf, np.inf) for rect in behind)])
    return result
