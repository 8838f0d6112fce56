"""The one limit on a process's decoded screenshots. A snapshot that loses its pixels decodes them again."""

import math
import os
import threading
from itertools import count
from weakref import WeakKeyDictionary

from web2code_gym.browser.packing import size_of, unpack
from web2code_gym.browser.pixel_memory import give_back
from web2code_gym.browser.png import Pixels

# Ten pages of ordinary height.
_BYTES_PER_EPISODE = 50_000_000
_MOST_EPISODES = 8
_PAGES_OF_A_STEP = 4
# However tall, the pages that one score compares never push each other out.
_PAGES_KEPT = 3
_CALLS_BETWEEN_RETURNS = 32

_decoded: WeakKeyDictionary[object, Pixels] = WeakKeyDictionary()
"""The least recently used come first."""
_episodes: WeakKeyDictionary[object, int] = WeakKeyDictionary()
_calls = count(1)
_lock = threading.Lock()
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


def reserve(owner: object, episodes: int) -> None:
    """Makes room for so many episodes at once, for as long as `owner` lives."""
    with _lock:
        _episodes[owner] = episodes


def pixels_of(snapshot: object, picture: bytes) -> Pixels:
    with _lock:
        if (pixels := _decoded.pop(snapshot, None)) is not None:
            _decoded[snapshot] = pixels
            return pixels
    make_room_for(math.prod(size_of(picture)), keep=_PAGES_KEPT - 1)
    return keep_pixels(snapshot, unpack(picture))


def keep_pixels(snapshot: object, pixels: Pixels) -> Pixels:
    with _lock:
        _decoded[snapshot] = pixels
        _trim(_limit(), keep=_PAGES_KEPT)
    return pixels


def make_room_for(area: int, copies: int = 1, keep: int = 0) -> None:
    """Comes before a picture is taken or decoded, which is when memory peaks."""
    with _lock:
        _trim(_limit() - copies * 3 * area, keep)
    # The heap grows slowly with ordinary pages, and fresh memory is slow to fill.
    if not holds_a_step(area) or next(_calls) % _CALLS_BETWEEN_RETURNS == 0:
        give_back()


def holds_a_step(area: int) -> bool:
    """Whether a step's pages fit, if each has so many pixels."""
    with _lock:
        return _PAGES_OF_A_STEP * 3 * area <= _limit()


def _limit() -> int:
    return _BYTES_PER_EPISODE * min(_MOST_EPISODES, max(1, sum(_episodes.values())))


def _trim(room: int, keep: int) -> None:
    for age, (snapshot, pixels) in enumerate(reversed([*_decoded.items()])):
        room -= pixels.nbytes
        if room < 0 and age >= keep:
            del _decoded[snapshot]
