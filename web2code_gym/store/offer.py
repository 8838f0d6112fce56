"""The packages that a site can ask for by name, for a prompt or a listing."""

from functools import cache
from pathlib import Path

from web2code_gym.store import npm, pip
from web2code_gym.store.contents import LISTS, PACKAGES, added, installed, paragraphs

_UNREMARKABLE = "setuptools", "wheel", "pip"


def node_version() -> str:
    """The major one, or nothing without a store."""
    return _node_version(contents.node) if (contents := installed()) else ""


def npm_packages() -> list[str]:
    """Such as `react 18/19`."""
    absent = left_out()
    ours = {name: each for name, each in _majors().items() if name not in absent}
    shown = (f"{name} {'/'.join(each)}" if len(set(each)) > 1 else name for name, each in ours.items())
    return [*shown, *added("npm")]


def left_out() -> list[str]:
    """Those of ours that could not be compiled here."""
    return _left_out(contents.node) if (contents := installed()) else []


def pip_packages() -> list[str]:
    names = map(pip.normalised, paragraphs(LISTS / "pip.txt")[0])
    return [*(each for each in names if each not in _UNREMARKABLE), *added("pip")]


@cache
def _node_version(node: Path) -> str:
    return (node / "version").read_text().partition(".")[0]


@cache
def _left_out(node: Path) -> list[str]:
    return sorted(_majors().keys() - npm.read_index(node / PACKAGES).keys())


@cache
def _majors() -> dict[str, list[str]]:
    majors: dict[str, list[str]] = {}
    for name, wanted in map(npm.split_spec, paragraphs(LISTS / "npm.txt")[0]):
        if not name.startswith("@types/"):
            majors.setdefault(name, []).append(wanted.partition(".")[0])
    return majors
