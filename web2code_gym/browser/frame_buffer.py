"""The memory that our own Chromium draws a window into. Reading it spares four copies and a PNG."""

import ctypes
import mmap
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from web2code_gym.browser.pixel_memory import room_for
from web2code_gym.browser.png import Pixels
from web2code_gym.kernel import kernel

_BYTES_PER_PIXEL = 4
# So many rows stay in the processor's cache until they are converted.
_ROWS_AT_ONCE = 48


@dataclass(frozen=True)
class FrameBuffer:
    process: int
    address: int
    width: int
    height: int

    @classmethod
    def find(cls, process: int, width: int, height: int) -> Self | None:
        """Chromium maps each large allocation by itself, so the size tells. None unless just one fits."""
        size, found = _BYTES_PER_PIXEL * width * height, []
        for line in Path(f"/proc/{process}/maps").read_bytes().splitlines():
            span, rights, *_, inode = line.split()[:5]
            start, end = (int(each, 16) for each in span.split(b"-"))
            if (rights, inode) == (b"rw-p", b"0") and 0 <= end - start - size <= mmap.PAGESIZE:
                found.append(start)
        return cls(process, found[0], width, height) if len(found) == 1 else None

    def read(self, width: int, height: int) -> Pixels:
        """The top left corner. Raises `OSError` if the system forbids it or the process has gone."""
        pixels = room_for(3 * width * height).reshape(height, 3 * width)
        for top, band in self._bands(height):
            _to_rgb(band, pixels[top : top + len(band)])
        pixels.flags.writeable = False
        return pixels.reshape(height, width, 3)

    def shows(self, picture: Pixels) -> bool:
        """Whether `read` would give this. It takes no room for a second copy."""
        rows = picture.reshape(len(picture), -1)
        found = np.empty_like(rows[:_ROWS_AT_ONCE])
        for top, band in self._bands(len(rows)):
            _to_rgb(band, found[: len(band)])
            if not np.array_equal(found[: len(band)], rows[top : top + len(band)]):
                return False
        return True

    def _bands(self, height: int) -> Iterator[tuple[int, Pixels]]:
        """Each overwrites the one before it."""
        rows = np.empty((_ROWS_AT_ONCE, _BYTES_PER_PIXEL * self.width), np.uint8)
        for top in range(0, height, _ROWS_AT_ONCE):
            band = rows[: height - top]
            _copy(self.process, self.address + top * rows.shape[1], band)
            yield top, band


_Span = ctypes.c_size_t * 2
_libc = ctypes.CDLL(None, use_errno=True)


def _copy(process: int, address: int, out: Pixels) -> None:
    """Three times as fast as reading /proc/PID/mem."""
    here, there, one = _Span(out.ctypes.data, out.size), _Span(address, out.size), ctypes.c_ulong(1)
    if _libc.process_vm_readv(process, here, one, there, one, ctypes.c_ulong(0)) != out.size:
        raise OSError(code := ctypes.get_errno(), os.strerror(code))


@kernel
def _to_rgb(bgra: Pixels, rgb: Pixels) -> None:
    for y in range(len(rgb)):
        source, target = bgra[y], rgb[y]
        for x in range(len(target) // 3):
            target[3 * x] = source[4 * x + 2]
            target[3 * x + 1] = source[4 * x + 1]
            target[3 * x + 2] = source[4 * x]
