"""The Chromium that visits deployed sites. It is started on demand and replaced when it fails."""

import os
import signal
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from web2code_gym.browser.devtools import BrowserFailure, PageFailure
from web2code_gym.browser.launch import Chromium
from web2code_gym.browser.live.user import User
from web2code_gym.browser.live.window import Viewport, Window
from web2code_gym.errors import BrowserError, PageError
from web2code_gym.sandbox.watchdog import Watchdog, resident_bytes

T = TypeVar("T")
_TRIES = 6
_VISITS_PER_BROWSER = 200
_MOST_MEGABYTES = 2048


class Visitor:
    """For one thread at a time. A copy or a forked child starts its own Chromium."""

    def __init__(self) -> None:
        self._chromium: Chromium | None = None
        self._visits = 0
        self._evidence = 1.0

    def __reduce__(self) -> tuple[type["Visitor"], tuple[()]]:
        return Visitor, ()

    def close(self) -> None:
        if self._chromium:
            self._chromium.connection.close()
        self._chromium, self._visits = None, 0

    def retried(self, job: Callable[[], T], *, scored: bool = True) -> T:
        """Starts `job` again if the browser fails. Elsewhere, a page is blamed for its first failure.

        Unless the job is `scored`, half the evidence will do, so a hang is not waited out twice.
        """
        self._evidence = 0.0 if scored else 0.5
        try:
            for _ in range(_TRIES - 1):
                with suppress(BrowserError):
                    return job()
            return job()
        finally:
            self._evidence = 1.0

    @contextmanager
    def visit(self, proxy: str, viewport: Viewport, path: str = "/") -> Iterator[User]:
        """A fresh browser session. Raises `PageError` when the page is to blame, and else `BrowserError`."""
        watchdog = None
        try:
            chromium = self._running()
            window = Window(chromium.connection, proxy, viewport)
            watchdog = _watch(chromium)
            with tempfile.TemporaryDirectory(prefix="web2code-") as folder:
                user = User(window, Path(folder))
                user.open(path)
                yield user
            window.close()
        except BrowserFailure as failure:
            self.close()
            if watchdog and watchdog.reason:
                raise PageError(f"The page {watchdog.reason}.") from None
            if watchdog and isinstance(failure, PageFailure):
                self._evidence += failure.evidence
                if self._evidence >= 1 and self._shows_a_blank_page(proxy):
                    raise PageError(f"The page {failure}.") from None
            raise BrowserError(f"Chromium failed; try `web2code doctor`. {failure}") from None
        except BaseException:
            self.close()
            raise
        finally:
            if watchdog:
                watchdog.stop()

    def _shows_a_blank_page(self, proxy: str) -> bool:
        """On a machine that has run out of memory, say, every page would fail."""
        try:
            window = Window(self._running().connection, proxy, Viewport())
            window.capture()
            window.close()
        except BrowserFailure:
            self.close()
            return False
        return True

    def _running(self) -> Chromium:
        if self._visits >= _VISITS_PER_BROWSER or not (self._chromium and self._chromium.connection.open):
            self.close()
        self._chromium = self._chromium or Chromium(live=True)
        self._visits += 1
        return self._chromium


def _watch(chromium: Chromium) -> Watchdog:
    """All of Chromium's processes are in the group of its first."""
    group, members = chromium.connection.pid, set[Path]()
    known: set[str] = set()

    def look() -> str:
        for name in {each.name for each in Path("/proc").iterdir() if each.name.isdigit()} - known:
            known.add(name)
            with suppress(ProcessLookupError):
                if os.getpgid(int(name)) == group:
                    members.add(Path("/proc", name))
        return f"used over {_MOST_MEGABYTES} MB of memory" * (resident_bytes(members) > _MOST_MEGABYTES << 20)

    def end() -> None:
        with suppress(ProcessLookupError):
            os.killpg(group, signal.SIGKILL)

    return Watchdog(look, end)
