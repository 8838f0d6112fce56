"""The renders that one environment has in hand, and what it has worked out from each."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from cachetools import LRUCache

from web2code_gym.browser import Browser, Snapshot, cache, pixel_budget
from web2code_gym.browser.behaviour import Behaviour
from web2code_gym.corruption.fingerprints import fingerprints_of
from web2code_gym.errors import PageError
from web2code_gym.rewards.strict.comparison import TriedPage
from web2code_gym.workspace import Workspace

T = TypeVar("T")
# A turn's first, last, new and mended pages, and the two that the oracle tries.
_OWN_PAGES = 6


@dataclass
class _Entry:
    snapshot: Snapshot | None = None
    refusal: str = ""
    behaviour: Behaviour | None = None
    tried: bool = False
    derived: dict[Hashable, Any] = field(default_factory=dict)


class RenderCache:
    """A task's pages are "true", and the policy's are its "own". Neither kind pushes out the other."""

    def __init__(
        self, browser: Browser, episodes: int, true_pages: int, *, paint: bool, behaviour: bool = False
    ) -> None:
        """`paint` and `behaviour` say what is read of the policy's pages while each is loaded."""
        self._browser, self._paint, self._behaviour = browser, paint, behaviour
        self._true: LRUCache[str, _Entry] = LRUCache(true_pages * episodes)
        self._own: LRUCache[str, _Entry] = LRUCache(_OWN_PAGES * episodes)
        pixel_budget.reserve(self, episodes)

    def prepare(self, true_pages: Iterable[Workspace]) -> None:
        """Renders an episode's true pages now, so that a step renders only the policy's."""
        for page in true_pages:
            self._true_entry(page)
            if not cache.holds(page):
                self._browser.render_cached(page)

    def true(self, page: Workspace) -> Snapshot:
        entry = self._true_entry(page)
        entry.snapshot = entry.snapshot or self._browser.render_cached(page)
        return entry.snapshot

    def once(self, page: Workspace) -> Snapshot:
        """A true page that is studied and then dropped. Only its render is kept, for the next episode."""
        return self.true(page) if page.digest in self._true else self._browser.render_cached(page)

    def own(self, page: Workspace, soon: Sequence[Workspace] = ()) -> Snapshot:
        """A policy's pages stay out of the shared cache, where they would push out true ones.

        The true pages that are needed `soon` are decoded while Chromium draws.
        """
        entry = self._true.get(page.digest) or self._own.setdefault(page.digest, _Entry())
        # A page that hangs takes half a minute to refuse, and a group may send it many times.
        if entry.refusal:
            raise PageError(entry.refusal)
        entry.snapshot = entry.snapshot or cache.find(page)
        if entry.snapshot is None:
            styles = page.digest in self._true
            try:
                entry.snapshot = self._browser.render(
                    page, paint=self._paint, meanwhile=lambda: self._decode(soon), styles=styles
                )
            except PageError as error:
                entry.refusal = str(error)
                raise
            if self._behaviour:
                self.behaviour(page)
        return entry.snapshot

    def behaviour(self, page: Workspace) -> Behaviour | None:
        """None for a page that hangs or exceeds a limit while it is tried."""
        entry = self._true.get(page.digest) or self._own.setdefault(page.digest, _Entry())
        if not entry.tried:
            with suppress(PageError):
                entry.behaviour = self._browser.behaviour(page)
            entry.tried = True
        return entry.behaviour

    def tried(self, page: Workspace) -> TriedPage | None:
        """For the strict reward. None as for `behaviour`."""
        behaviour = self.behaviour(page)
        return TriedPage(behaviour, lambda: self.own(page)) if behaviour else None

    def derived(self, true_page: Workspace, key: Hashable, compute: Callable[[], T]) -> T:
        """The result of `compute`, which is kept for as long as the page is."""
        known = self._true_entry(true_page).derived
        if key not in known:
            known[key] = compute()
        result: T = known[key]
        return result

    def _true_entry(self, page: Workspace) -> _Entry:
        return self._true.setdefault(page.digest, _Entry())

    def _decode(self, true_pages: Sequence[Workspace]) -> None:
        for page in true_pages:
            entry = self._true_entry(page)
            entry.snapshot = snapshot = entry.snapshot or cache.find(page)
            if snapshot and pixel_budget.holds_a_step(snapshot.page.area):
                _ = snapshot.pixels, fingerprints_of(snapshot).unique
