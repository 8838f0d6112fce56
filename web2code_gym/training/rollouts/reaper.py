"""Ends a local Ray's processes if the driver is killed. Its agents would go on for a minute."""

import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

# Its input ends when the driver does. Unlike a process id, a descriptor never names another process.
_REAP = """
import contextlib, signal, sys
sys.stdin.read()
for descriptor in sys.argv[1:]:
    with contextlib.suppress(OSError):
        signal.pidfd_send_signal(int(descriptor), signal.SIGKILL)
"""


def descendants(process: int) -> set[int]:
    """Empty on a system without /proc."""
    found: set[int] = set()
    with suppress(OSError):
        for listing in Path(f"/proc/{process}/task").glob("*/children"):
            with suppress(OSError):
                found.update(map(int, listing.read_text().split()))
    return found.union(*map(descendants, found))


@contextmanager
def ended_with_this_process(processes: Iterable[int]) -> Iterator[None]:
    descriptors = []
    with ExitStack() as stack:
        for each in processes:
            with suppress(OSError, AttributeError):
                descriptors.append(os.pidfd_open(each))
                stack.callback(os.close, descriptors[-1])
        command = [sys.executable, "-I", "-S", "-c", _REAP, *map(str, descriptors)]
        reaper = subprocess.Popen(
            command, stdin=subprocess.PIPE, pass_fds=descriptors, start_new_session=True
        )
    with reaper:
        try:
            yield
        finally:
            reaper.kill()
