"""SSIM as scikit-image defines it by default, summed in one pass and only around pixels that differ.

That is a 7x7 uniform window, sample covariance and mirrored edges. Where the two windows are equal,
SSIM is exactly 1. Window sums are integers, so they are exact and the same on every machine.
"""

import numpy as np
from numpy.typing import NDArray

from web2code_gym.browser import Pixels
from web2code_gym.kernel import kernel

WINDOW = 7
_REACH = WINDOW // 2
_N = WINDOW * WINDOW
# scikit-image's constants, scaled to sums over the window instead of means.
_C1 = np.float32((0.01 * 255) ** 2 * _N * _N)
_C2 = np.float32((0.03 * 255) ** 2 * _N * (_N - 1))
_BAND = 32
_Sums = NDArray[np.int32]


@kernel
def differences(
    golden: Pixels, corrupted: Pixels, span: tuple[int, int], output: Pixels, height: int, tolerance: int
) -> tuple[int, float, float, int]:
    """Takes pictures as rows of RGB bytes, equally wide and white below their last row.

    `corrupted` gives the rows of `span`, and equals `golden` elsewhere.
    Returns the footprint's size, the sum of 1 - SSIM inside it and outside it, and how many pixels outside
    it are more than `tolerance` off in some channel.
    """
    size = golden.shape[1]
    white = np.full(size, 255, np.uint8)
    # Loops in steps of three are not vectorised. Ours visit every byte, and count where a pixel starts.
    starts = (np.arange(size) % 3 == 0).astype(np.uint8)
    first = np.empty(height, np.int64)
    last = np.empty(height, np.int64)
    footprint = 0
    touched = np.zeros(height, np.bool_)
    for y in range(height):
        ours = _row(golden, y, white)
        first[y], last[y] = _changed_span(ours, _row(output, y, white))
        if span[0] <= y < span[1]:
            corrupted_row = _row(corrupted, y - span[0], white)
            start, stop = _changed_span(ours, corrupted_row)
            if start < stop:
                touched[y] = True
                footprint += _count_changed(ours[3 * start : 3 * stop], corrupted_row[3 * start :], starts)

    sums = np.empty((4, size + 6 * _REACH), np.int32)
    loss = np.empty(size, np.float32)
    inside = outside = 0.0
    recoloured = 0
    for top in range(0, height, _BAND):
        bottom = min(height, top + _BAND)
        near = slice(max(0, top - _REACH), bottom + _REACH)
        if first[near].min() >= last[near].max():
            continue
        left = 3 * max(0, first[near].min() - _REACH)
        right = min(size, 3 * (last[near].max() + _REACH))
        # Column sums are kept for the band's columns and the window's reach on both sides.
        start, stop = max(0, left - 3 * _REACH), min(size, right + 3 * _REACH)
        sums[:] = 0
        for y in range(top - 2 * _REACH, bottom):
            entering = _mirror(y + _REACH, height)
            _add(sums, _row(golden, entering, white), _row(output, entering, white), start, stop, 1)
            if y < top:
                continue
            near = slice(max(0, y - _REACH), y + _REACH + 1)
            if first[near].min() < last[near].max():
                _mirror_columns(sums, size)
                _row_loss(sums, left, loss[: right - left])
                ours = _row(golden, y, white)[left:right]
                corrupted_row = _row(corrupted, y - span[0], white)[left:right] if touched[y] else ours
                row = _tally(loss, ours, corrupted_row, _row(output, y, white)[left:right], starts, tolerance)
                inside, outside, recoloured = inside + row[0], outside + row[1], recoloured + row[2]
            leaving = _mirror(y - _REACH, height)
            _add(sums, _row(golden, leaving, white), _row(output, leaving, white), start, stop, -1)
    return footprint, inside / 3, outside / 3, recoloured


@kernel
def _row(picture: Pixels, y: int, white: Pixels) -> Pixels:
    return picture[y] if y < len(picture) else white


@kernel
def _mirror(index: int, size: int) -> int:
    return -index - 1 if index < 0 else 2 * size - index - 1 if index >= size else index


@kernel
def _changed_span(a: Pixels, b: Pixels) -> tuple[int, int]:
    """The pixels from the first that differs to the last; an inverted span if none does."""
    different = np.uint8(0)
    for i in range(len(a)):  # No early exit, so that this loop, which sees every byte, is vectorised.
        different = np.uint8(different | (a[i] ^ b[i]))
    if not different:
        return len(a), 0
    start, stop = 0, len(a) - 1
    while a[start] == b[start]:
        start += 1
    while a[stop] == b[stop]:
        stop -= 1
    return start // 3, stop // 3 + 1


@kernel
def _differs(a: Pixels, b: Pixels, i: int) -> bool:
    """The pixel that starts at byte `i`."""
    return bool(np.uint8((a[i] ^ b[i]) | (a[i + 1] ^ b[i + 1]) | (a[i + 2] ^ b[i + 2])))


@kernel
def _gap(a: Pixels, b: Pixels, i: int) -> int:
    return int(np.uint8(max(a[i], b[i]) - min(a[i], b[i])))


@kernel
def _count_changed(a: Pixels, b: Pixels, starts: Pixels) -> int:
    count = np.int32(0)
    for i in range(len(a) - 2):
        count = np.int32(count + _differs(a, b, i) * starts[i])
    return int(count)


@kernel
def _add(sums: _Sums, a: Pixels, b: Pixels, start: int, stop: int, sign: int) -> None:
    a, b = a[start:stop], b[start:stop]
    at = start + 3 * _REACH
    of_a, of_b, of_squares, of_products = sums[0, at:], sums[1, at:], sums[2, at:], sums[3, at:]
    for i in range(len(a)):
        x, y = np.int32(a[i]), np.int32(b[i])
        of_a[i] += sign * x
        of_b[i] += sign * y
        of_squares[i] += sign * (x * x + y * y)
        of_products[i] += sign * x * y


@kernel
def _mirror_columns(sums: _Sums, size: int) -> None:
    edge = 3 * _REACH
    for kind in range(4):
        for step in range(0, edge, 3):
            for channel in range(3):
                sums[kind, edge - 3 - step + channel] = sums[kind, edge + step + channel]
                sums[kind, edge + size + step + channel] = sums[kind, edge + size - 3 - step + channel]


@kernel
def _window(columns: _Sums, i: int) -> np.int32:
    near = columns[i] + columns[i + 3] + columns[i + 6] + columns[i + 9]
    return np.int32(near + columns[i + 12] + columns[i + 15] + columns[i + 18])


@kernel
def _row_loss(sums: _Sums, left: int, loss: NDArray[np.float32]) -> None:
    of_a, of_b, of_squares, of_products = sums[0, left:], sums[1, left:], sums[2, left:], sums[3, left:]
    for i in range(len(loss)):
        a, b = _window(of_a, i), _window(of_b, i)
        cross, squares = np.int32(2 * a * b), np.int32(a * a + b * b)
        covariance = np.int32(2 * _N * _window(of_products, i) - cross)
        variances = np.int32(_N * _window(of_squares, i) - squares)
        alike = (np.float32(cross) + _C1) * (np.float32(covariance) + _C2)
        loss[i] = np.float32(1) - alike / ((np.float32(squares) + _C1) * (np.float32(variances) + _C2))


@kernel
def _tally(
    loss: NDArray[np.float32],
    golden: Pixels,
    corrupted: Pixels,
    output: Pixels,
    starts: Pixels,
    tolerance: int,
) -> tuple[float, float, int]:
    # Fixed point keeps the sum independent of the order in which a processor adds.
    scale = np.float32(1 << 24)
    inside = everywhere = 0
    recoloured = np.int32(0)
    for i in range(len(golden) - 2):
        here = int(np.int32(np.int32((loss[i] + loss[i + 1] + loss[i + 2]) * scale) * starts[i]))
        hit = _differs(golden, corrupted, i)
        gap = max(_gap(golden, output, i), _gap(golden, output, i + 1), _gap(golden, output, i + 2))
        everywhere += here
        inside += here if hit else 0
        recoloured = np.int32(recoloured + ((np.uint8(gap) > np.uint8(tolerance)) & (not hit)) * starts[i])
    return inside / float(scale), (everywhere - inside) / float(scale), int(recoloured)
