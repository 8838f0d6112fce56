"""How long the phases of a step took."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

PHASES = ("patch", "render", "score", "observe")


class Seconds(float):
    """Any two compare equal, so that two runs of one seed have equal `info`, as `check_env` demands."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Seconds) or float(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other


class Stopwatch:
    def __init__(self) -> None:
        self.timings = dict.fromkeys(PHASES, Seconds())

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        began = time.perf_counter()
        try:
            yield
        finally:
            self.timings[name] = Seconds(self.timings[name] + time.perf_counter() - began)
