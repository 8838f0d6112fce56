"""Makes the store, and adds to it. This is the only time that it needs a network."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from web2code_gym.errors import ConfigError, LibraryError
from web2code_gym.store import npm, pip
from web2code_gym.store.contents import (
    LISTS,
    MANAGERS,
    PACKAGES,
    Manager,
    added,
    lines_of,
    location,
    note_added,
    pip_pins,
)
from web2code_gym.store.runtime import SETTING, find_node, playwrights_node, run_tool, write_node
from web2code_gym.workspace.folders import installing

_SPECS: dict[Manager, str] = {
    "npm": r"(@[\w.-]+/)?\w[\w.-]*(@[\w .*^~<>=|+-]+)?",
    "pip": r"\w[\w.-]*(\[[\w ,.-]+\])? *([<>=!~][\w .,*<>=!~+-]+)?",
}


def install() -> list[str]:
    """Makes the parts that are missing. Returns why any package was left out."""
    with ThreadPoolExecutor(len(MANAGERS)) as pool:
        return [note for notes in pool.map(_install_all, MANAGERS) for note in notes]


def add(manager: Manager, spec: str) -> None:
    """It is listed, so that `install` makes it again for a later release's store."""
    _install(manager, "")
    _install(manager, spec)
    note_added(manager, spec)


def _install_all(manager: Manager) -> list[str]:
    return [note for spec in ("", *added(manager)) for note in _install(manager, spec)]


def _install(manager: Manager, spec: str) -> list[str]:
    if spec and not re.fullmatch(_SPECS[manager], spec):
        raise ConfigError(f"{spec!r} is not the name of a package of {manager}, with or without a version.")
    notes: list[str] = []
    if not (target := location(manager, spec)).is_dir():
        with installing(target, "Packages", SETTING) as draft:
            if manager == "npm" and spec:
                _add_npm(draft, spec)
            elif manager == "npm":
                notes = _write_npm(draft)
            elif spec:
                pip.write_packages(draft, pip.resolve([spec], location("pip") / "0"))
            else:
                for at, pins in enumerate(pip_pins()):
                    pip.write_packages(draft / str(at), pins)
            # Root's sandboxes run as nobody.
            run_tool("Packages can't be made readable", ["chmod", "-R", "go=rX", draft])
    return notes


def _write_npm(folder: Path) -> list[str]:
    """With a Node of its own, since native packages are built for one."""
    write_node(folder, playwrights_node())
    node, trial = folder / "bin/node", folder / "bin/trial"
    # The system's is preferred for its headers, unless it is missing or runs only where it is.
    with suppress(LibraryError):
        shutil.copy(theirs := find_node(), trial)
        run_tool("", [trial, "--version"])
        trial.replace(node)
        if (headers := theirs.parents[1] / "include/node").is_dir():
            others = shutil.ignore_patterns("archs")
            shutil.copytree(headers, folder / "include/node", ignore=others, ignore_dangling_symlinks=True)
    trial.unlink(missing_ok=True)
    (folder / "version").write_text(run_tool("Node does not start", [node, "-p", "process.versions.node"]))
    pins = npm.pins_for_this_machine(lines_of(LISTS / "npm-pins.txt"))
    return npm.write_packages(folder / PACKAGES, pins, node)


def _add_npm(folder: Path, spec: str) -> None:
    node, ours = location("npm") / "bin/node", location("npm") / PACKAGES
    index = npm.read_index(ours)
    pins = npm.pins_for_this_machine(npm.resolve([spec], node, index))
    new = [pin for pin in pins if pin.version not in index.get(pin.name, ())]
    if failures := npm.write_packages(folder, new, node, [ours]):
        raise LibraryError(failures[0])
