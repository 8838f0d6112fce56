"""Pixels as compact bytes, which are equal if the pixels are. It takes a fifth as long as a PNG."""

import struct

import imagecodecs
import numpy as np

from web2code_gym.browser.pixel_memory import room_for
from web2code_gym.browser.png import Pixels, decode_png, png_size

_MARK = b"LZ4 "
_ACCELERATION = 8
_HEADER = struct.Struct(">4sII")


def pack(pixels: Pixels) -> bytes:
    packed = imagecodecs.lz4_encode(np.ascontiguousarray(pixels), level=_ACCELERATION)  # type: ignore[arg-type]
    return _HEADER.pack(_MARK, *pixels.shape[1::-1]) + bytes(packed)


def is_packed(picture: bytes) -> bool:
    """Otherwise it is a PNG."""
    return picture.startswith(_MARK)


def size_of(picture: bytes) -> tuple[int, ...]:
    return _HEADER.unpack_from(picture)[1:] if is_packed(picture) else png_size(picture)


def unpack(picture: bytes) -> Pixels:
    if not is_packed(picture):
        return decode_png(picture)
    width, height = size_of(picture)
    pixels = room_for(3 * width * height)
    imagecodecs.lz4_decode(memoryview(picture)[_HEADER.size :], out=pixels.data)  # type: ignore[arg-type]
    pixels.flags.writeable = False
    return pixels.reshape(height, width, 3)
