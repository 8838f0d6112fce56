"""Collects the pictures and fonts that a frozen page refers to."""

import re
from pathlib import PurePosixPath
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import DataHandler, Request

from web2code_gym.browser.site import Resource
from web2code_gym.errors import PageError
from web2code_gym.limits import MAX_ASSET_BYTES
from web2code_gym.pages.importing.local_site import LocalSite
from web2code_gym.workspace import content_hash
from web2code_gym.workspace.media_types import MEDIA_TYPES

_LONGEST_INLINE_URI = 400
# Saved pages hold pictures and fonts without a suffix, which Chromium knows by their first bytes.
_PICTURE_OR_FONT = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP|....ftypavi|wOF[F2]|OTTO|\x00\x01\x00\x00", re.S
)


class Assets:
    def __init__(self, site: LocalSite, host: str) -> None:
        self._site = site
        self._host = host
        self._bytes = 0
        self.files: dict[str, bytes] = {}
        self.unreachable: set[str] = set()

    def read(self, url: str) -> Resource | None:
        """What an absolute URL names, if it is a data URI or one of the page's own files."""
        try:
            if url.startswith("data:"):
                with DataHandler().data_open(Request(url)) as data:
                    return Resource(data.read(), data.headers.get_content_type())
        except ValueError:
            return None
        path = self._path(url)
        resource = None if path is None else self._site.read(path)
        if resource is None:
            self.unreachable.add(url if path is None else PurePosixPath(path).name)
        return resource

    def was_loaded(self, url: str) -> bool:
        return url.startswith("data:") or self._path(url) in self._site.served

    def adopt(self, reference: str, base: str) -> str:
        """The reference as the frozen page should spell it. One that leads nowhere stays as it is."""
        reference = reference.strip()
        inline = reference.startswith("data:")
        if not reference or reference.startswith("#") or (inline and len(reference) <= _LONGEST_INLINE_URI):
            return reference
        url = absolute(reference, base)
        resource = self.read(url)
        if resource is None:
            return reference
        if inline:
            return self.add(
                "embedded" + (MEDIA_TYPES.guess_extension(resource.media_type) or ""), resource.body
            )
        # A task set gets shared, so a stray reference must not copy a private file into it.
        if not (resource.media_type.startswith(("image/", "font/")) or _PICTURE_OR_FONT.match(resource.body)):
            return reference
        fragment = urlsplit(url).fragment
        return self.add(self._path(url) or "", resource.body) + (fragment and f"#{fragment}")

    def add(self, name: str, data: bytes) -> str:
        original = PurePosixPath(name.lower())
        stem = "-".join(re.findall(r"[a-z0-9]+", original.stem))[:40] or "file"
        suffix = re.sub(r"[^.a-z0-9]", "", original.suffix)[:8]
        path = f"assets/{stem}-{content_hash([data])[:10]}{suffix}"
        if path not in self.files:
            self.files[path] = data
            self._bytes += len(data)
            if self._bytes > MAX_ASSET_BYTES:
                raise PageError(f"The page's pictures and fonts pass the limit of {MAX_ASSET_BYTES:,} bytes.")
        return path

    def _path(self, url: str) -> str | None:
        origin = f"https://{self._host}/"
        return unquote(urlsplit(url).path[1:]) if url.startswith(origin) else None


def absolute(reference: str, base: str) -> str:
    if reference.startswith("data:"):
        return reference
    try:
        return urljoin(base, reference.replace("\\", "/"))
    except ValueError:
        return reference
