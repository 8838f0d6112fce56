"""Workspace -> snapshot, in a browser that is started on demand and replaced when it fails."""

import os
import re
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, Self, TypeVar

from web2code_gym.browser import cache
from web2code_gym.browser.app import AppTab
from web2code_gym.browser.behaviour import Behaviour, read_behaviour
from web2code_gym.browser.devtools import BrowserFailure, PageFailure
from web2code_gym.browser.launch import Chromium
from web2code_gym.browser.site import Fetch, Resource, Site, hosted, url_of, workspace_site
from web2code_gym.browser.snapshot import Snapshot
from web2code_gym.browser.spare_rules import standalone, woven_html
from web2code_gym.browser.tab import Tab, check_element_count
from web2code_gym.errors import BrowserError, PageError
from web2code_gym.limits import MAX_ELEMENTS, MAX_HTML_BYTES
from web2code_gym.workspace import DEFAULT_VIEWPORT, ENTRY, Viewport, Workspace

T = TypeVar("T")

RENDER_SECONDS = 15.0
_TRIES = 7
# Bounds what a long-lived renderer can pile up in its caches.
_CALLS_PER_BROWSER = 1000
SITES_PER_TAB = 12
_VIEWS_PER_TAB = 25
_PLAINEST_PAGE = Workspace.of_page("<!DOCTYPE html><p>Text")
_START_TAG = re.compile(rb"<[A-Za-z]")
_NOT_MARKUP = re.compile(rb"<!--.*?(?:-->|\Z)|<(script|style|textarea)[\s>].*?(?:</\1|\Z)", re.I | re.S)
_MATCH = """(rules) => {
  const position = new Map([...document.querySelectorAll("*")].map((element, index) => [element, index]));
  return rules.map(([selector, media]) => {
    try {
      if (!media.every((query) => matchMedia(query).matches)) return [];
      return [...document.querySelectorAll(selector)].map((element) => position.get(element));
    } catch {
      return [];
    }
  });
}"""


class Browser:
    """Safe to share between threads, which take turns. A copy or a forked child starts its own Chromium.

    Methods raise `PageError` when the page is to blame and `BrowserError` when it is not.
    """

    def __init__(self, seconds: float = RENDER_SECONDS, sites: int = SITES_PER_TAB) -> None:
        """A renderer keeps about 2 MB of each set of assets, so it is replaced after so many `sites`."""
        self._seconds, self._most_sites = seconds, sites
        self._begin()

    def _begin(self) -> None:
        self._owner = os.getpid()
        self._lock = threading.Lock()
        self._running: tuple[Chromium, Tab] | None = None
        self._app_tab: AppTab | None = None
        self._calls = 0
        self._open_assets: str | None = None
        self._just_rendered: tuple[Tab, str] | None = None

    def __reduce__(self) -> tuple[type["Browser"], tuple[float, int]]:
        return Browser, (self._seconds, self._most_sites)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        # A tab and its connection refer to each other, so they would wait for the cycle collector.
        self._stop()

    def close(self) -> None:
        with self._own_lock():
            self._stop()

    def render(
        self,
        workspace: Workspace,
        *,
        scripts: bool = False,
        paint: bool = False,
        meanwhile: Callable[[], None] | None = None,
        styles: bool = True,
    ) -> Snapshot:
        """`meanwhile` is called while Chromium draws, and must not use this browser.

        With neither `styles` nor `paint` it is quicker, and the snapshot has no `paint()`.
        """
        html = workspace.get(ENTRY, b"")
        if len(html) > MAX_HTML_BYTES:
            raise PageError(f"The page has {len(html):,} bytes of HTML; the limit is {MAX_HTML_BYTES:,}.")
        in_utf8 = Resource(html, "text/html").charset is not None
        if scripts:
            files = standalone(workspace) if in_utf8 else workspace
            return self.visit(
                workspace_site(files), ENTRY, files.get(ENTRY, b""), Tab.snapshot, files.viewport
            )
        if not in_utf8:
            raise PageError(f"{ENTRY} is not in UTF-8.")
        _check_tags(html)

        def capture(_: Chromium, tab: Tab) -> Snapshot:
            tab = self._show(tab, workspace)
            snapshot = tab.snapshot(paint, meanwhile, styles)
            self._just_rendered = tab, workspace.digest
            return snapshot

        return self._run(capture)

    def behaviour(self, workspace: Workspace) -> Behaviour:
        """How the page behaves at several widths. Straight after its render, it is not loaded again."""

        def read(_: Chromium, tab: Tab) -> Behaviour:
            return read_behaviour(self._showing(tab, workspace))

        return self._run(read)

    def render_cached(self, workspace: Workspace) -> Snapshot:
        """For pages that are needed again, such as golden ones."""
        return cache.keep(workspace, self.render_at_hand(workspace))

    def render_at_hand(self, workspace: Workspace) -> Snapshot:
        """For pages that may be needed again within the next dozen."""
        return cache.find(workspace) or cache.keep_at_hand(workspace, self.render(workspace))

    def match(self, workspace: Workspace, rules: Sequence[tuple[str, Sequence[str]]]) -> list[list[int]]:
        """For each selector with its media queries, the positions of the elements it styles."""
        matches: list[list[int]] = self.inspect(workspace, _MATCH, rules)
        return matches

    def inspect(self, workspace: Workspace, function: str, *arguments: object) -> Any:
        """Calls a JavaScript function of ours on the page, whose own scripts stay off."""
        return self._run(lambda _, tab: self._showing(tab, workspace).evaluate(function, *arguments))

    def visit(
        self,
        site: Site,
        path: str,
        html: bytes,
        inspect: Callable[[Tab], T],
        viewport: Viewport = DEFAULT_VIEWPORT,
    ) -> T:
        """`browse` for a page that loads only its own files."""
        page = Resource(html, "text/html")
        return self.browse(hosted(site, "live"), url_of("live", path), page, inspect, viewport)

    def browse(
        self, fetch: Fetch, url: str, page: Resource, inspect: Callable[[Tab], T], viewport: Viewport
    ) -> T:
        """Runs a page with its scripts in a tab of its own, and hands that to `inspect` when at rest."""
        _check_tags(page.body)

        def in_new_tab(chromium: Chromium, _: Tab) -> T:
            # Scripts get longer than a plain render: they play several seconds of the page's life.
            chromium.connection.deadline += self._seconds
            tab = Tab(chromium, scripts=True, viewport=viewport)
            try:
                tab.open(fetch, url, page)
                tab.settle()
                result = inspect(tab)
            except PageError:
                tab.close()
                raise
            tab.close()
            return result

        return self._run(in_new_tab)

    def use(self, job: Callable[[AppTab], T], steps: int = 0) -> T:
        """Hands `job` the tab for apps, which is kept from one call to the next."""

        def in_app_tab(chromium: Chromium, _: Tab) -> T:
            chromium.connection.deadline += self._seconds + steps
            if self._app_tab and self._app_tab.views >= _VIEWS_PER_TAB:
                self._app_tab.close()
                self._app_tab = None
            self._app_tab = self._app_tab or AppTab(chromium)
            return job(self._app_tab)

        return self._run(in_app_tab)

    def about(self) -> Chromium:
        return self._run(lambda chromium, _: chromium)

    def _showing(self, tab: Tab, workspace: Workspace) -> Tab:
        """A page that has just been rendered serves one more call, which may change it."""
        loaded, self._just_rendered = self._just_rendered == (tab, workspace.digest), None
        return tab if loaded else self._show(tab, workspace)

    def _show(self, tab: Tab, workspace: Workspace) -> Tab:
        self._just_rendered = None
        reusable, self._open_assets = self._open_assets == workspace.assets_digest, None
        html = woven_html(workspace).removeprefix("\ufeff")
        if not (reusable and tab.viewport == workspace.viewport and _show_in_place(tab, html)):
            if self._running and len(tab.sites | {workspace.assets_digest}) > self._most_sites:
                tab.close()
                tab = Tab(self._running[0], scripts=False)
                self._running = self._running[0], tab
            if tab.viewport != workspace.viewport:
                tab.resize(workspace.viewport)
            name = workspace.assets_digest
            tab.sites.add(name)
            # The page itself is left out, so that a file cached under this name never goes stale.
            assets = hosted(workspace_site(Workspace(workspace.assets)), name)
            tab.open(assets, url_of(name, ENTRY), Resource(b"", "text/html"))
            tab.rewrite(html)
            tab.settle()
        self._open_assets = workspace.assets_digest
        return tab

    def _run(self, job: Callable[[Chromium, Tab], T]) -> T:
        with self._own_lock():
            evidence, charge = 0.0, ""
            for _ in range(_TRIES):
                started = False
                try:
                    chromium, tab = self._start()
                    started = True
                    if evidence >= 1:
                        # On a machine that has run out of memory, say, every page would fail.
                        chromium.connection.deadline = time.monotonic() + RENDER_SECONDS
                        self._show(tab, _PLAINEST_PAGE).screenshot()
                        raise PageError(f"The page {charge}.")
                    chromium.connection.deadline = time.monotonic() + self._seconds
                    return job(chromium, tab)
                except BrowserFailure as failure:
                    self._stop()
                    reason = str(failure)
                    if started and isinstance(failure, PageFailure) and evidence < 1:
                        evidence, charge = evidence + failure.evidence, reason
                except PageError:
                    raise
                except BaseException:
                    self._stop()  # Ctrl-C can leave a command half done.
                    raise
            raise BrowserError(f"Chromium failed {_TRIES} times; try `web2code doctor`. Last: {reason}")

    def _start(self) -> tuple[Chromium, Tab]:
        self._calls += 1
        if self._calls > _CALLS_PER_BROWSER:
            self._stop()
        if self._running is None:
            chromium = Chromium()
            try:
                self._running = chromium, Tab(chromium, scripts=False)
            except BaseException:
                chromium.connection.close()
                raise
        return self._running

    def _stop(self) -> None:
        if self._running:
            self._running[0].connection.close()
        self._running, self._app_tab, self._open_assets, self._calls = None, None, None, 0

    def _own_lock(self) -> threading.Lock:
        if self._owner != os.getpid():
            self._begin()
        return self._lock


def _show_in_place(tab: Tab, html: str) -> bool:
    """Tries the open document. False if what the last page left on it may have changed the outcome."""
    settings = tab.document_settings
    if settings is None:
        return False
    tab.rewrite(html)
    try:
        tab.settle()
    except PageError:
        if tab.document_settings == settings:
            raise
    return tab.document_settings == settings


def _check_tags(html: bytes) -> None:
    """Refuses a page with too many elements before Chromium spends time on it."""
    if html.count(b"<") > MAX_ELEMENTS:
        check_element_count(len(_START_TAG.findall(_NOT_MARKUP.sub(b"", html))))
