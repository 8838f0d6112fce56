"""Room for a page's pixels. Fresh memory costs as much as filling it, so a little is kept for reuse."""

import ctypes
import mmap
import weakref
from collections import deque
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

_HUGE_PAGE = 2 << 20
_LARGEST_KEPT = 8 * _HUGE_PAGE
_spare: deque[mmap.mmap] = deque(maxlen=3)


def room_for(size: int) -> NDArray[np.uint8]:
    """So many bytes, with any content."""
    room = _reused(size) or _fresh(size + -size % _HUGE_PAGE)
    # Every view holds on to this array, so it is the last to go.
    whole = np.frombuffer(room, np.uint8)
    if len(room) <= _LARGEST_KEPT:
        weakref.finalize(whole, _spare.append, room)
    return whole[:size]


def give_back() -> None:
    """Returns the spare room to the system, and the holes that packed pictures have left in the C heap."""
    _spare.clear()
    with suppress(AttributeError):  # Only glibc has it.
        ctypes.CDLL(None).malloc_trim(0)


def _reused(size: int) -> mmap.mmap | None:
    with suppress(IndexError):
        while not size <= len(room := _spare.pop()) <= size + 2 * _HUGE_PAGE:
            pass
        return room
    return None


def _fresh(size: int) -> mmap.mmap:
    # The C heap would keep the room of a few pages for good; a mapping is given back.
    room = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    # A thousand page faults would cost as much as the decoding. Not every system has the setting.
    with suppress(OSError, AttributeError):
        room.madvise(mmap.MADV_HUGEPAGE)
    return room
