"""Where the store's parts are, and what they hold. Each is named after all that it is made from."""

import platform
import re
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from web2code_gym.errors import LibraryError
from web2code_gym.store.pip import python_version
from web2code_gym.store.runtime import store
from web2code_gym.workspace import content_hash

Manager = Literal["npm", "pip"]
MANAGERS: tuple[Manager, ...] = "npm", "pip"
LISTS = Path(__file__).with_name("lists")
PROGRAMS = Path(__file__).with_name("programs")
PACKAGES = "packages"
# Raise it when the same pins come to make another folder.
_LAYOUT = "1"


class Contents(NamedTuple):
    node: Path
    """Has `bin/node`, for which the native packages were built."""
    npm: list[Path]
    pip: list[Path]
    """The first is always in use."""
    folders: list[Path]
    """They hold all of the above."""


def installed() -> Contents | None:
    """None until `doctor --fix` has made all of it."""
    if not all(location(each).is_dir() for each in MANAGERS):
        return None
    node, python = map(location, MANAGERS)
    more = {each: [location(each, spec) for spec in added(each)] for each in MANAGERS}
    if not all(folder.is_dir() for each in more.values() for folder in each):
        return None
    layers = [python / str(at) for at in range(len(pip_pins()))]
    folders = [node, python, *more["npm"], *more["pip"]]
    return Contents(node, [node / PACKAGES, *more["npm"]], [*layers, *more["pip"]], folders)


def location(manager: Manager, spec: str = "") -> Path:
    """Of our packages, or of one that the user has added."""
    name = _fingerprint(manager) + f"-{content_hash([spec.encode()])[:8]}" * bool(spec)
    return (store() / "sites" / f"{manager}-{name}").resolve()


def list_of_added(manager: Manager) -> Path:
    return store() / "sites" / f"{manager}.txt"


def added(manager: Manager) -> list[str]:
    file = list_of_added(manager)
    if not file.exists():
        return []
    if re.search(rb"(?m)^# version (?!1\b)\d", file.read_bytes()):
        raise LibraryError(f"{file} comes from a newer release. Upgrade web2code-gym to read it.")
    return list(dict.fromkeys(lines_of(file)))


def note_added(manager: Manager, spec: str) -> None:
    if spec not in (specs := added(manager)):
        list_of_added(manager).write_text("\n".join(["# version 1", *specs, spec, ""]), encoding="utf-8")


def lines_of(file: Path) -> list[str]:
    lines = map(str.strip, file.read_text(encoding="utf-8-sig").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def paragraphs(file: Path) -> list[list[str]]:
    """The words of each, without comments."""
    return [re.sub("#.*", "", each).split() for each in file.read_text(encoding="utf-8").split("\n\n")]


@cache
def pip_pins() -> list[list[str]]:
    return paragraphs(LISTS / "pip-pins.txt")


@cache
def _fingerprint(manager: Manager) -> str:
    python = [python_version()] * (manager == "pip")
    parts = _LAYOUT, platform.machine(), *python, *lines_of(LISTS / f"{manager}-pins.txt")
    return content_hash(each.encode() for each in parts)[:12]
