"""Pixels to and from PNG."""

import math
import struct
import zlib
from collections.abc import Iterator

import imagecodecs
import numpy as np
from numpy.typing import NDArray

from web2code_gym.browser.pixel_memory import room_for

Pixels = NDArray[np.uint8]
_SIGNATURE, _CHUNK_FRAME = b"\x89PNG\r\n\x1a\n", 12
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
    """Stores each row as its difference from the one above. libpng takes four times as long over that."""
    height, width, _ = pixels.shape
    rows, stored = pixels.reshape(height, 3 * width), np.empty((height, 1 + 3 * width), np.uint8)
    stored[:, 0], stored[0, 1:] = _UP, rows[0]
    np.subtract(rows[1:], rows[:-1], out=stored[1:, 1:])
    header = struct.pack(">II", width, height) + _PLAIN_RGB
    data = bytes(imagecodecs.zlibng_encode(stored, level=1))  # type: ignore[arg-type]
    return b"".join([_SIGNATURE, _chunk(b"IHDR", header), _chunk(b"IDAT", data), _chunk(b"IEND", b"")])


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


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
    at = len(_SIGNATURE)
    while at < len(png):
        length, kind = struct.unpack_from(">I4s", png, at)
        if kind == b"IDAT":
            yield png[at + 8 : at + 8 + length]
        at += _CHUNK_FRAME + length
