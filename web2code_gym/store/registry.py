"""Downloads a pinned package from the npm registry that the user has configured."""

import base64
import hashlib
import io
import os
import re
import shutil
import ssl
import subprocess
import tarfile
from contextlib import suppress
from functools import cache
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.request import urlopen

from web2code_gym.errors import LibraryError

_PUBLIC = "https://registry.npmjs.org"
_SECONDS, _TRIES = 30, 3


class Pin(NamedTuple):
    name: str
    version: str
    integrity: str

    @property
    def major(self) -> int:
        return int(self.version.partition(".")[0])

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"


def configured_registry() -> str:
    for name, value in os.environ.items():
        if name.lower() == "npm_config_registry" and value:
            return value
    if shutil.which("npm"):
        answer = subprocess.run(["npm", "config", "get", "registry"], capture_output=True, text=True)
        if answer.stdout.startswith("http"):
            return answer.stdout.strip()
    with suppress(OSError):
        settings = (Path.home() / ".npmrc").read_text(encoding="utf-8", errors="replace")
        if lines := re.findall(r"^\s*registry\s*=\s*[\"']?([^\s\"']+)", settings, re.MULTILINE):
            return str(lines[-1])
    return _PUBLIC


def without_password(url: str) -> str:
    return re.sub(r"//[^/]*@", "//", url, count=1)


def tarball(pin: Pin, registry: str) -> bytes:
    url = f"{registry.rstrip('/')}/{pin.name}/-/{pin.name.rpartition('/')[2]}-{pin.version}.tgz"
    try:
        packed = _get(url)
    except (OSError, HTTPException, ValueError) as error:
        shown = without_password(registry)
        raise LibraryError(
            f"{pin} could not be downloaded from {shown}: {error}. NPM_CONFIG_REGISTRY can name another."
        ) from error
    kind, _, digest = pin.integrity.partition("-")
    if base64.b64encode(hashlib.new(kind, packed).digest()).decode() != digest:
        raise LibraryError(f"The registry's copy of {pin} does not have the pinned hash.")
    return packed


def download(pin: Pin, registry: str) -> dict[str, bytes]:
    """The package's regular files, by their paths inside it."""
    with tarfile.open(fileobj=io.BytesIO(tarball(pin, registry))) as archive:
        return {
            "/".join(parts[1:]): file.read()
            for member in archive
            if member.isfile()
            and ".." not in (parts := PurePosixPath(member.name).parts)
            and (file := archive.extractfile(member))
        }


@cache
def _tls() -> ssl.SSLContext:
    """Reading the certificates takes longer than most downloads."""
    return ssl.create_default_context()


def _get(url: str, tries: int = _TRIES) -> bytes:
    try:
        with urlopen(url, timeout=_SECONDS, context=_tls()) as response:
            return bytes(response.read())
    except (OSError, HTTPException):
        if tries == 1:
            raise
        return _get(url, tries - 1)
