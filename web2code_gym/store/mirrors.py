"""The registries and certificates that the user's npm and pip are set up with."""

import ast
import os
import re
import ssl
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from web2code_gym.errors import LibraryError
from web2code_gym.store.pip import users_pip
from web2code_gym.store.registry import configured_registry, without_password
from web2code_gym.store.runtime import run_tool

_PYPI = "https://pypi.org/simple"
_PYPI_FILES = "https://files.pythonhosted.org"
_BUNDLES = "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE", "npm_config_cafile"
_CERTIFICATE = rb"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----"


class Mirrors(NamedTuple):
    """No address holds a password, since a site can read them."""

    npm: str
    pip: list[str]
    trusted: str
    """The hosts whose certificates pip does not check."""
    certificates: bytes

    @property
    def addresses(self) -> set[str]:
        return set(map(address_of, [self.npm, *self.pip, *[_PYPI_FILES] * (_PYPI in self.pip)]))


def address_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.hostname}:{parts.port or (80 if parts.scheme == 'http' else 443)}"


def users_mirrors() -> Mirrors:
    return _mirrors(frozenset(os.environ.items()))


@lru_cache(1)
def _mirrors(_environment: frozenset[tuple[str, str]]) -> Mirrors:
    pip = _pip_settings()
    indexes = [pip.get("index-url", _PYPI), *pip.get("extra-index-url", "").split()]
    files = ssl.get_default_verify_paths().openssl_cafile, pip.get("cert"), *map(os.environ.get, _BUNDLES)
    certificates: list[bytes] = []
    for file in filter(None, files):
        with suppress(OSError):
            # Such a file may hold a private key too.
            certificates += re.findall(_CERTIFICATE, Path(file).expanduser().read_bytes())
    return Mirrors(
        without_password(configured_registry()),
        [without_password(each) for each in indexes if each.startswith(("http://", "https://"))],
        pip.get("trusted-host", ""),
        b"\n".join(dict.fromkeys(certificates)),
    )


def _pip_settings() -> dict[str, str]:
    try:
        listed = run_tool("pip has no settings", [*users_pip(), "config", "list"])
    except LibraryError:
        return {}
    return {
        key: ast.literal_eval(value)
        for section in ("global", "install", ":env:")
        for key, value in re.findall(rf"(?m)^{section}\.([\w-]+)=(.+)$", listed)
    }
