"""Recent renders, found by content and shared by all environments in a process.

They lie in a private temporary database. It takes no memory to speak of, and it ends with the process, so
no render outlives the fonts and the Chromium that made it.
"""

import os
import sqlite3
import threading
from contextlib import suppress

from cachetools import LRUCache

from web2code_gym.browser.snapshot import Recording, Snapshot
from web2code_gym.workspace import Workspace

_BYTES, _BYTES_AT_HAND = 512_000_000, 5_000_000


class _Store(LRUCache[str, int]):
    """Digest -> bytes taken. Evicting an entry deletes its row."""

    def __init__(self) -> None:
        super().__init__(_BYTES, lambda size: size)
        self.at_hand: LRUCache[str, Snapshot] = LRUCache(_BYTES_AT_HAND, _size)
        self.database = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        self.database.execute("CREATE TABLE renders (digest PRIMARY KEY, picture, dom)")

    def popitem(self) -> tuple[str, int]:
        digest, size = super().popitem()
        self.database.execute("DELETE FROM renders WHERE digest = ?", (digest,))
        return digest, size


# A forked child starts its own store and leaves its parent's open, since closing could write to it.
_stores: dict[int, _Store] = {}
_lock = threading.Lock()
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


def _store() -> _Store:
    if os.getpid() not in _stores:
        _stores[os.getpid()] = _Store()
    return _stores[os.getpid()]


def holds(workspace: Workspace) -> bool:
    with _lock:
        return _store().get(workspace.digest) is not None


def find(workspace: Workspace) -> Snapshot | None:
    with _lock:
        stored, snapshot = _store().get(workspace.digest), _store().at_hand.get(workspace.digest)
        if snapshot or not stored:
            return snapshot
        query = "SELECT picture, dom FROM renders WHERE digest = ?"
        row = _store().database.execute(query, (workspace.digest,)).fetchone()
    return Snapshot.of(Recording(*row)) if row else None


def keep_at_hand(workspace: Workspace, snapshot: Snapshot) -> Snapshot:
    with _lock, suppress(ValueError):  # It is too large.
        _store().at_hand[workspace.digest] = snapshot
    return snapshot


def keep(workspace: Workspace, snapshot: Snapshot) -> Snapshot:
    if holds(workspace):
        return snapshot
    picture, dom = snapshot.recording
    # A full disk makes a run slower; it must not end it.
    with _lock, suppress(sqlite3.OperationalError):
        if (size := _size(snapshot)) <= _BYTES:
            _store().database.execute(
                "REPLACE INTO renders VALUES (?, ?, ?)", (workspace.digest, picture, dom)
            )
            _store()[workspace.digest] = size
    return snapshot


def _size(snapshot: Snapshot) -> int:
    return sum(map(len, snapshot.recording))
