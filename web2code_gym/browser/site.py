"""What a page may load: a site answers its requests, and nothing else is reachable."""

from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from web2code_gym.workspace import Workspace
from web2code_gym.workspace.media_types import media_type_of


class Resource(NamedTuple):
    body: bytes
    media_type: str
    declared_charset: str | None = None
    """What its server said."""
    moved_to: str = ""
    """Makes it a redirect to this URL."""
    runs_scripts: bool = True
    """False keeps a document's own scripts off, even in a tab that runs scripts."""
    lasts: bool = True
    """Its URL always gives this content, so the browser may keep it."""

    @property
    def charset(self) -> str | None:
        """None leaves the encoding to Chromium, which reads declarations and guesses all but UTF-8."""
        try:
            self.body.decode()
        except UnicodeDecodeError:
            return self.declared_charset
        return "utf-8"


Site = Callable[[str], Resource | None]
"""Takes a decoded URL path without its leading slash."""
Fetch = Callable[[str], Resource | None]
"""Takes a whole URL."""


def workspace_site(workspace: Workspace) -> Site:
    return lambda path: Resource(workspace[path], media_type_of(path)) if path in workspace else None


def url_of(name: str, path: str) -> str:
    """Sites with different names share no cached file."""
    return f"https://{name}.site.invalid/{quote(path)}"


def hosted(site: Site, name: str) -> Fetch:
    origin = url_of(name, "")
    return lambda url: site(unquote(urlsplit(url).path[1:])) if url.startswith(origin) else None
