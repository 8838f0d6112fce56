"""The micro score of MT-Web2Code. docs/rewards.md gives the formula."""

from typing import NamedTuple

import numpy as np

from web2code_gym.browser import Pixels
from web2code_gym.rewards.ssim import WINDOW, differences

INBOX_WEIGHT = 0.8
COLOUR_TOLERANCE = 8


class PaperScore(NamedTuple):
    score: float
    inbox: float
    outbox: float


def paper_score(golden: Pixels, corrupted: Pixels, output: Pixels, *, top: int | None = None) -> PaperScore:
    """Scores `output` against `golden`; the footprint is where `corrupted` differs from `golden`.

    With `top`, `corrupted` is only a band of its page, which starts at that row.
    """
    height = max(WINDOW, *(pixels.shape[0] for pixels in (golden, corrupted, output)))
    width = max(WINDOW, *(pixels.shape[1] for pixels in (golden, corrupted, output)))
    span = (0, height) if top is None else (top, top + len(corrupted))
    footprint, loss_inside, loss_outside, recoloured = differences(
        _rows(golden, width), _rows(corrupted, width), span, _rows(output, width), height, COLOUR_TOLERANCE
    )
    rest = height * width - footprint
    # An empty area has nothing wrong in it.
    inbox = _clip(1 - loss_inside / footprint) if footprint else 1.0
    outbox = _clip(1 - loss_outside / rest) * (1 - recoloured / rest) if rest else 1.0
    return PaperScore(INBOX_WEIGHT * inbox + (1 - INBOX_WEIGHT) * outbox, inbox, outbox)


def _rows(pixels: Pixels, width: int) -> Pixels:
    """One row of bytes for each row of pixels, padded with white. The kernel pads the height itself."""
    if pixels.shape[1] < width:
        pixels = np.pad(pixels, ((0, 0), (0, width - pixels.shape[1]), (0, 0)), constant_values=255)
    rows = np.ascontiguousarray(pixels).reshape(len(pixels), 3 * width)
    rows.flags.writeable = False  # One array type, so the kernel is compiled once.
    return rows


def _clip(value: float) -> float:
    return min(1.0, max(0.0, value))
