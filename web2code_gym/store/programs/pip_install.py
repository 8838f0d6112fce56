"""The pip of a sandbox. It copies nothing: it puts folders of the store on Python's path.

The system's Python runs it, with the store's first folder on its path.
"""

import os
import re
import site
import subprocess
import sys
import tomllib
from argparse import ArgumentParser
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

_IN_USE = Path(site.getusersitepackages(), "store.pth")
_REAL = sys.executable, "-m", "pip"
_ALIASES = {"psycopg2": "psycopg2-binary"}
_UNNEEDED = re.compile(r"pytest(-.*)?|types-.*|black|flake8|isort|mypy|pylint|ruff|coverage|virtualenv")
_IGNORED = (
    "-i --index-url --extra-index-url --trusted-host -c --constraint -t --target --timeout --default-timeout"
    " --retries --root-user-action --progress-bar --cache-dir --only-binary --no-binary --upgrade-strategy"
    " -f --find-links --prefix --log"
)
Versions = dict[str, str]


def read_requirements(words: list[str]) -> Iterator[str]:
    parser = ArgumentParser("pip install", allow_abbrev=False, add_help=False)
    parser.add_argument("-r", "--requirement", action="append", default=[], type=Path)
    parser.add_argument("-e", "--editable", action="append", default=[])
    parser.add_argument(*_IGNORED.split())
    parser.add_argument("-q", "-U", "-v", action="count")
    given, rest = parser.parse_known_args(words)
    for file in given.requirement:
        yield from _lines(file)
    for word in (each for each in [*given.editable, *rest] if not each.startswith("-")):
        project = Path(word.partition("[")[0], "pyproject.toml")
        if word.startswith((".", "/")) and project.is_file():
            yield from tomllib.loads(project.read_text()).get("project", {}).get("dependencies", [])
            _use([str((project.parent / each).resolve()) for each in (".", "src")])
        else:
            yield word


def _lines(file: Path) -> Iterator[str]:
    for line in file.read_text(encoding="utf-8-sig").replace("\\\n", " ").splitlines():
        line = re.sub(r"(^|\s)(#|--hash).*", "", line).strip()
        if nested := re.fullmatch(r"(?:-r|--requirement)[ =]*(.+)", line):
            yield from _lines(file.parent / nested[1])
        elif line.startswith("-"):
            yield from read_requirements(line.split())
        elif line:
            yield line


def _versions(folders: list[str]) -> Versions:
    """The first folder that has a package counts."""
    found = reversed(list(distributions(path=folders)))
    return {canonicalize_name(each.name): each.version for each in found}


def _name(wanted: Requirement) -> str:
    name: str = canonicalize_name(wanted.name)
    return _ALIASES.get(name, name)


def _nearness(requirements: list[Requirement], versions: Versions) -> tuple[int, int, int]:
    """How many are there, how many of those in the right major version, and how many exactly."""
    there = [(each.specifier, versions[_name(each)]) for each in requirements if _name(each) in versions]
    exact = [wanted.contains(version, prereleases=True) for wanted, version in there]
    major = [
        any(
            each.operator in ("==", "~=") and each.version.split(".")[0] == version.split(".")[0]
            for each in wanted
        )
        for wanted, version in there
    ]
    return len(there), sum(map(max, exact, major)), sum(exact)


def _use(folders: list[str]) -> None:
    _IN_USE.write_text("\n".join(dict.fromkeys([*folders, *_IN_USE.read_text().splitlines()])) + "\n")


def _really_install(words: list[str]) -> bool:
    done = subprocess.run([*_REAL, "install", "--user", "--break-system-packages", *words])
    for script in Path(site.getuserbase(), "bin").glob("*"):
        text = script.read_bytes()
        if text.startswith(f"#!{sys.executable}".encode()):
            script.write_bytes(b"#!/usr/bin/env python3\n" + text.partition(b"\n")[2])
    return done.returncode == 0


def install(words: list[str]) -> str | None:
    """Returns why it can't."""
    requirements, unknown = [], []
    for line in read_requirements(words):
        try:
            wanted = Requirement(line)
        except InvalidRequirement:
            unknown.append(line)
            continue
        if not wanted.marker or wanted.marker.evaluate():
            requirements.append(wanted)
    versions, chosen = _versions([str(_IN_USE.parent), *_IN_USE.read_text().splitlines()]), list[str]()
    for folder in os.environ["WEB2CODE_PIP"].split(":"):
        if _nearness(requirements, offered := versions | _versions([folder])) > _nearness(
            requirements, versions
        ):
            versions, chosen = offered, [folder, *chosen]
    notes, exact = [], True
    for wanted in requirements:
        if not (version := versions.get(_name(wanted))) and _UNNEEDED.fullmatch(_name(wanted)):
            notes.append(f"{wanted.name} is left out. A site runs without it.")
        elif not version:
            unknown.append(wanted.name)
        elif not wanted.specifier.contains(version, prereleases=True):
            exact = False
            notes.append(f"{wanted} is not available. {version} is installed in its place.")
    has_wheels = any(re.search(r"\.whl$|^-f$|^--find-links", each) for each in words)
    if (
        (unknown or not exact)
        and (has_wheels or os.environ.get("WEB2CODE_ONLINE"))
        and _really_install(words)
    ):
        return None
    if unknown:
        return (
            f"ERROR: Not available: {', '.join(unknown)}. Nothing was installed."
            " Only the packages that the task's instructions list can be installed, so do without these."
        )
    _use(chosen)
    for note in notes:
        print(f"WARNING: {note}", file=sys.stderr)
    print(f"Installed {len(requirements)} packages")
    return None


def main(words: list[str]) -> str | None:
    command = next((each for each in words if not each.startswith("-")), "")
    if command not in ("install", "uninstall"):
        os.execv(sys.executable, [*_REAL, *words])
    try:
        return install(words[words.index(command) + 1 :]) if command == "install" else None
    except (OSError, ValueError, RecursionError) as error:
        return f"ERROR: The requirements can't be read: {error}"


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
