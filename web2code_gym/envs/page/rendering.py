"""Renders pages as models write them: with their scripts, and with our copies of the CDN libraries."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from cachetools import LRUCache

from web2code_gym.browser import Browser, Snapshot, libraries
from web2code_gym.browser.behaviour import Behaviour, read_behaviour
from web2code_gym.browser.browser import SITES_PER_TAB
from web2code_gym.browser.launch import Chromium
from web2code_gym.browser.site import Fetch, Resource, hosted, url_of, workspace_site
from web2code_gym.browser.tab import Tab
from web2code_gym.envs.page.notes import font_notes, script_notes
from web2code_gym.errors import LibraryError, PageError
from web2code_gym.limits import MAX_PAGE_HEIGHT
from web2code_gym.pages.importing.page_scripts import call, define_functions
from web2code_gym.workspace import ENTRY, Viewport, Workspace

_SCRIPT = re.compile(rb"<script[\s>/]", re.I)
_URL = re.compile(rb"""//[\w.-]++[^\s"'<>()]*+""")
_MOST_LIBRARY_FILES = 256
_LONGEST_URL = 100
_NOTES_IN_AN_EPISODE = 16
_SCROLL_PAUSE_MILLISECONDS = 250
# More than a closed menu's, less than one section's.
_MOST_TEXT_HIDDEN = 0.05
_SCROLL = "(top) => (scrollTo({ top, behavior: 'instant' }), scrollY >= top - 1)"


class Visit(NamedTuple):
    snapshot: Snapshot
    behaviour: Behaviour | None
    notes: list[str]
    """On the errors of its scripts, and the fonts that it lacks."""


def visit(
    browser: Browser, fetch: Fetch, url: str, page: Resource, viewport: Viewport, *, tried: bool = False
) -> Visit:
    """Runs the page until it is at rest. Its scripts are stopped before anything is read from it.

    If it is to be `tried`, its behaviour is read too, unless that exceeds a limit.
    """
    libraries_asked: list[str] = []

    def serve(address: str) -> Resource | None:
        if not libraries.knows(address):
            return fetch(address)
        libraries_asked.append(address)
        return libraries.find(address) if len(libraries_asked) <= _MOST_LIBRARY_FILES else None

    def read(tab: Tab) -> Visit:
        _reveal(tab)
        tab.stop_scripts()
        tab.settle()
        snapshot, behaviour, notes = tab.snapshot(paint=True), None, script_notes(tab)
        with suppress(PageError):
            notes += font_notes(tab)
        with suppress(PageError):
            behaviour = read_behaviour(tab) if tried else None
        return Visit(snapshot, behaviour, notes)

    page = page._replace(body=libraries.without_integrity(page.body))
    try:
        return browser.browse(serve, url, page, read, viewport)
    finally:
        # Without its library a page is another one, or may even be past a limit.
        if libraries_asked and not libraries.installed():
            raise LibraryError(
                f"The page loads {libraries_asked[0][:_LONGEST_URL]!r}, and the libraries are missing."
                " Run: web2code doctor --fix"
            )


def _reveal(tab: Tab) -> None:
    """Scrolls to the end if text waits for that. A page gets no more time for it."""
    define_functions(tab)
    if call(tab, "shareOfTextHidden") > _MOST_TEXT_HIDDEN:
        for top in range(0, MAX_PAGE_HEIGHT, tab.viewport.height // 2):
            goes_on = tab.evaluate(_SCROLL, top)
            tab.play(_SCROLL_PAUSE_MILLISECONDS * (1 if goes_on else 4), scrolling=True)
            if not goes_on:
                break


class PageBrowser(Browser):
    """A page with neither a script nor a library takes the plain render, which is several times faster."""

    def __init__(self, episodes: int = 1, *, tried: bool = False) -> None:
        super().__init__(sites=SITES_PER_TAB * episodes)
        self._episodes, self._tried = episodes, tried
        self._last: tuple[str, Behaviour | None] = "", None
        self._notes: LRUCache[str, list[str]] = LRUCache(_NOTES_IN_AN_EPISODE * episodes)

    def __reduce__(self) -> Any:
        return partial(PageBrowser, tried=self._tried), (self._episodes,)

    def render(
        self,
        workspace: Workspace,
        *,
        scripts: bool = False,
        paint: bool = False,
        meanwhile: Callable[[], None] | None = None,
        styles: bool = True,
    ) -> Snapshot:
        if not _is_live(workspace):
            return super().render(workspace, paint=paint, meanwhile=meanwhile, styles=styles)
        return self._visit(workspace, self._tried).snapshot

    def behaviour(self, workspace: Workspace) -> Behaviour:
        if not _is_live(workspace):
            return super().behaviour(workspace)
        if not (self._tried and self._last[0] == workspace.digest):
            self._visit(workspace, tried=True)
        if not (found := self._last[1]):
            raise PageError("The page exceeds a limit in another window.")
        return found

    def notes(self, workspace: Workspace) -> list[str]:
        """As `Visit` has them. Straight after its render, the page is not loaded again."""

        def read(_: Chromium, tab: Tab) -> list[str]:
            loaded = self._just_rendered == (tab, workspace.digest)
            return font_notes(tab if loaded else self._show(tab, workspace))

        if workspace.digest not in self._notes:
            with suppress(PageError):
                found = self._visit(workspace, self._tried).notes if _is_live(workspace) else self._run(read)
                self._notes[workspace.digest] = found
        return self._notes.get(workspace.digest, [])

    def _visit(self, files: Workspace, tried: bool) -> Visit:
        site, page = hosted(workspace_site(files), "live"), Resource(files[ENTRY], "text/html")
        seen = visit(self, site, url_of("live", ENTRY), page, files.viewport, tried=tried)
        self._last, self._notes[files.digest] = (files.digest, seen.behaviour), seen.notes
        return seen


def _is_live(files: Workspace) -> bool:
    texts = [data for path, data in files.items() if path == ENTRY or path.endswith(".css")]
    urls = {url for text in texts for url in _URL.findall(text)}
    return bool(_SCRIPT.search(files.get(ENTRY, b""))) or any(
        libraries.knows(url.decode(errors="replace")) for url in urls
    )
