"""Recent renders, found by content and shared by all environments in a process."""

import os
import threading

from cachetools import LRUCache

from web2code_gym.browser.snapshot import Snapshot
from web2code_gym.workspace import Workspace

_BYTES = 96_000_000
_BYTES_PER_ELEMENT = 700


def _size(snapshot: Snapshot) -> int:
    return snapshot.pixels.nbytes + _BYTES_PER_ELEMENT * len(snapshot.layout)


_snapshots: LRUCache[str, Snapshot] = LRUCache(_BYTES, _size)
_lock = threading.Lock()
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


def find(workspace: Workspace) -> Snapshot | None:
    with _lock:
        return _snapshots.get(workspace.digest)


def keep(workspace: Workspace, snapshot: Snapshot) -> Snapshot:
    if _size(snapshot) <= _BYTES:
        with _lock:
            _snapshots[workspace.digest] = snapshot
    return snapshot
