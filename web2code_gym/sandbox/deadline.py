"""A time limit that does not run while a site installs or builds."""

import time
from collections.abc import Callable

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.02, 0.2


class Deadline:
    """How long a build takes depends on the machine's load, whereas a site that hangs should fail soon."""

    def __init__(self, seconds: float, most_extra: float, is_busy: Callable[[], bool]) -> None:
        self._began, self._is_busy = time.monotonic(), is_busy
        self._seconds, self._most_extra, self._extra, self._looked = seconds, most_extra, 0.0, self._began

    @property
    def spent(self) -> float:
        return time.monotonic() - self._began

    @property
    def left(self) -> float:
        return self._seconds + min(self._extra, self._most_extra) - self.spent

    def pause(self) -> None:
        """Before the next look. The longer the wait has been, the longer is the pause."""
        time.sleep(min(max(self.spent / 20, _SHORTEST_PAUSE), _LONGEST_PAUSE))
        last, self._looked = self._looked, time.monotonic()
        self._extra += (self._looked - last) * self._is_busy()

    def __str__(self) -> str:
        """Without measured times, so that a report can count like reasons."""
        more = f", and {self._most_extra:g} s more in which it was busy"
        return f"{self._seconds:g} s" + more * (0 < self._most_extra <= self._extra)
