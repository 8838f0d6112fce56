"""Serves the files around an HTML file to that page, without telling it where they lie."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

from web2code_gym.browser.site import Resource
from web2code_gym.limits import MAX_ASSET_BYTES
from web2code_gym.workspace.media_types import media_type_of

_LEVELS_UP = 5
_STEP = "__folder__"
_PAGE_PARTS = ("image/", "font/", "text/css", "text/javascript", "application/javascript")


class LocalSite:
    """The page sits five stand-in folders deep, so `../` climbs and no real path shows in a URL.

    Its scripts could copy what they read into the task set. So hidden files are never served, and
    outside the page's own folder only stylesheets, scripts, pictures and fonts are. Climbing stops short of
    the home folder.
    """

    def __init__(self, file: Path) -> None:
        self._folder = file.absolute().parent.resolve()
        home = Path(os.path.expanduser("~")).resolve()  # noqa: PTH111 (Path.home raises for a nameless user)
        above = [folder for folder in self._folder.parents if not home.is_relative_to(folder)]
        self._folders = [self._folder, *above[:_LEVELS_UP]]
        self.page_path = f"{_STEP}/" * _LEVELS_UP + file.name.encode(errors="replace").decode()
        self.served: set[str] = set()

    def __call__(self, path: str) -> Resource | None:
        resource = self.read(path)
        if resource:
            self.served.add(path)
        return resource

    def read(self, path: str) -> Resource | None:
        parts = [part for part in path.split("/") if part]
        depth = next((index for index, part in enumerate(parts) if part != _STEP), len(parts))
        if depth > _LEVELS_UP or _is_hidden(parts):
            return None
        # A path from the site's root does not say which folder that is: the nearest that has it wins.
        roots = self._folders[_LEVELS_UP - depth :][:1] if depth else self._folders
        for root in roots:
            with contextlib.suppress(OSError, ValueError, RuntimeError):
                file = root.joinpath(*parts[depth:]).resolve()
                if self._may_serve(file) and file.is_file() and file.stat().st_size <= MAX_ASSET_BYTES:
                    return Resource(file.read_bytes(), media_type_of(parts[-1]))
        return None

    def _may_serve(self, file: Path) -> bool:
        """Judges where a path ends up, since a link can lead anywhere."""
        if file.is_relative_to(self._folder) and not _is_hidden(file.relative_to(self._folder).parts):
            return True
        return file.is_relative_to(self._folders[-1]) and media_type_of(file.name).startswith(_PAGE_PARTS)


def _is_hidden(parts: Sequence[str]) -> bool:
    return any(part.startswith(".") for part in parts)
