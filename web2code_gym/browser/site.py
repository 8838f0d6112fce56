"""What a page may load: a site answers paths, and nothing else is reachable."""

from collections.abc import Callable
from typing import NamedTuple

from web2code_gym.workspace import Workspace
from web2code_gym.workspace.media_types import media_type_of


class Resource(NamedTuple):
    body: bytes
    media_type: str

    @property
    def charset(self) -> str | None:
        """None leaves the encoding to Chromium, which reads declarations and guesses all but UTF-8."""
        try:
            self.body.decode()
        except UnicodeDecodeError:
            return None
        return "utf-8"


Site = Callable[[str], Resource | None]
"""Takes a decoded URL path without its leading slash."""


def workspace_site(workspace: Workspace) -> Site:
    return lambda path: Resource(workspace[path], media_type_of(path)) if path in workspace else None
