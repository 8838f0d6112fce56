"""Pixels to and from PNG."""

import math
import mmap
import struct
from collections.abc import Iterator
from contextlib import suppress

import imagecodecs
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
_FIRST_CHUNK, _CHUNK_FRAME = 8, 12
_FORMAT, _PLAIN_RGB = slice(24, 29), bytes([8, 2, 0, 0, 0])
_COLOUR_TYPE, _RGBA = 25, 6
_UP = 2


def png_size(png: bytes) -> tuple[int, ...]:
    return struct.unpack_from(">16xII", png)


def decode_png(png: bytes) -> Pixels:
    width, height = png_size(png)
    pixels = _decode_row_differences(png, width, height) if png[_FORMAT] == _PLAIN_RGB else None
    if pixels is None:
        shape = height, width, 4 if png[_COLOUR_TYPE] == _RGBA else 3
        decoded = imagecodecs.png_decode(png, out=room_for(math.prod(shape)).reshape(shape))
        pixels = np.ascontiguousarray(decoded[..., :3])
    pixels.flags.writeable = False
    return pixels


def encode_png(pixels: Pixels) -> bytes:
    # Web pages repeat from row to row, and trying every filter takes twice as long.
    return bytes(imagecodecs.png_encode(pixels, level=1, filter=imagecodecs.PNG.FILTER.UP))


def _decode_row_differences(png: bytes, width: int, height: int) -> Pixels | None:
    """Chromium stores each row as its difference from the one above. libpng takes twice as long over that."""
    size = 3 * width
    # Unpacked a row further on, no row is overwritten before it is read.
    room = room_for(size + height * (1 + size))
    stored = imagecodecs.deflate_decode(b"".join(_data(png)), out=room[size:].data)
    packed = np.frombuffer(stored, np.uint8).reshape(height, 1 + size)
    if (packed[:, 0] != _UP).any():
        return None
    rows, above = room[: height * size].reshape(height, size), np.zeros(size, np.uint8)
    for difference, row in zip(packed[:, 1:], rows, strict=True):
        above = np.add(above, difference, row)
    return rows.reshape(height, width, 3)


def _data(png: bytes) -> Iterator[bytes]:
    at = _FIRST_CHUNK
    while at < len(png):
        length, kind = struct.unpack_from(">I4s", png, at)
        if kind == b"IDAT":
            yield png[at + 8 : at + 8 + length]
        at += _CHUNK_FRAME + length


def room_for(size: int) -> Pixels:
    # The C heap would keep the room of a few pages for good; a mapping is given back.
    room = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    # A thousand page faults would cost as much as the decoding. Not every system has the setting.
    with suppress(OSError, AttributeError):
        room.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(room, np.uint8)
