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


class CpuClock:
    """The CPU time of a sandbox's processes, with those that have ended."""

    def __init__(self) -> None:
        self._own: dict[tuple[str, bytes], int] = {}

    def seconds(self, processes: Iterable[Path]) -> float:
        with_children = 0
        for folder in processes:
            with suppress(OSError):
                fields = _stat(folder)
                user, system, *children = map(int, fields[11:15])
                self._own[folder.name, fields[19]] = user + system
                with_children += user + system + sum(children)
        # The first misses children that nobody waits for, and the second those that end between two looks.
        return max(with_children, sum(self._own.values())) / os.sysconf("SC_CLK_TCK")


def any_is_running(processes: Iterable[Path]) -> bool:
    """Or is waiting for a core or the disk."""
    for folder in processes:
        with suppress(OSError):
            if any(_stat(thread)[0] in (b"R", b"D") for thread in (folder / "task").iterdir()):
                return True
    return False


def _stat(folder: Path) -> list[bytes]:
    """From the state on. The name before it may hold anything."""
    return (folder / "stat").read_bytes().rpartition(b")")[2].split()


def files_on(folder: Path) -> int:
    room = os.statvfs(folder)
    return room.f_files - room.f_ffree
