"""What a page may load: a site answers paths, and nothing else is reachable."""

import mimetypes
from collections.abc import Callable
from typing import NamedTuple

from web2code_gym.workspace import Workspace

# The built-in table alone, so that a machine's own /etc/mime.types can't change a render.
MEDIA_TYPES = mimetypes.MimeTypes()
for _type, _suffix in (
    ("image/webp", ".webp"),
    ("font/woff", ".woff"),
    ("font/woff2", ".woff2"),
    ("font/ttf", ".ttf"),
    ("font/otf", ".otf"),
):
    MEDIA_TYPES.add_type(_type, _suffix)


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


def media_type_of(name: str) -> str:
    return MEDIA_TYPES.types_map[True].get("." + name.rpartition(".")[2].lower(), "application/octet-stream")


def workspace_site(workspace: Workspace) -> Site:
    return lambda path: Resource(workspace[path], media_type_of(path)) if path in workspace else None
