"""Ends what outgrows a limit that the kernel can't keep without cgroups."""

import os
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

_SECONDS_BETWEEN_LOOKS = 0.1


class Watchdog:
    def __init__(self, look: Callable[[], str], end: Callable[[], None]) -> None:
        """`look` names a limit that has been passed, or nothing."""
        self.reason = ""
        self._off = threading.Event()
        self._thread = threading.Thread(target=self._watch, args=(look, end), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._off.set()
        self._thread.join()

    def _watch(self, look: Callable[[], str], end: Callable[[], None]) -> None:
        while not self._off.wait(_SECONDS_BETWEEN_LOOKS):
            with suppress(OSError):
                self.reason = look()
            if self.reason:
                end()
                return


def resident_bytes(processes: Iterable[Path]) -> int:
    """Of the processes with these folders in /proc, without the program files that they share."""
    total = 0
    for folder in processes:
        with suppress(OSError):
            lines = (folder / "status").read_bytes().splitlines()
            total += sum(int(each.split()[1]) for each in lines if each.startswith((b"RssAnon", b"RssShmem")))
    return total << 10


def files_on(folder: Path) -> int:
    room = os.statvfs(folder)
    return room.f_files - room.f_ffree
