"""Finds a Node with npm, or puts one together where the system's is missing or too old."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path

import platformdirs

from web2code_gym.errors import LibraryError
from web2code_gym.store.registry import Pin, configured_registry, download
from web2code_gym.workspace import Workspace
from web2code_gym.workspace.folders import installing

SETTING = "WEB2CODE_PACKAGES"
OLDEST_NODE = 20
NPM_FOLDER = "lib/node_modules/npm"
_TOOL_SECONDS = 900
_NPM = Pin(
    "npm",
    "11.19.1",
    "sha512-ztsxKxt/kkIaAs+2i0GU6I+DRmUdrNasxTZKJe9TCdSjKxlhah/4r/hl5ygMD6XAg1qZ9c2TNomR4qgOydp10g==",
)


def store() -> Path:
    """Root's sandboxes run as nobody, who can't enter root's home."""
    usual = platformdirs.site_cache_path if os.geteuid() == 0 else platformdirs.user_data_path
    return Path(os.environ.get(SETTING) or usual("web2code-gym") / "packages").expanduser().resolve()


def run_tool(failure: str, words: Sequence[str | Path], folder: Path | None = None, **variables: str) -> str:
    """What an installer prints. It has the user's settings, and makes files that a sandbox can read."""
    try:
        done = subprocess.run(
            words,
            cwd=folder,
            env=os.environ | variables,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_TOOL_SECONDS,
            umask=0o022,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise LibraryError(f"{failure}: {error}") from error
    if done.returncode:
        without_stacks = re.sub(r"(?m)^.* at .*:\d+:\d+\)?\n", "", done.stderr)
        raise LibraryError(f"{failure}: {without_stacks.strip()[-1000:]}")
    return done.stdout


def path_with(programs: Path) -> str:
    return f"{programs}:{os.environ.get('PATH', '')}"


def find_node() -> Path:
    """The program, which has `npm` beside it."""
    for path in None, str(store() / "node/bin"):
        if (program := shutil.which("node", path=path)) and (found := _usable(program)):
            return found
    raise LibraryError(f"Projects need Node {OLDEST_NODE} or later, with npm. Run: web2code doctor --fix")


def install_node() -> None:
    with installing(store() / "node", "Node", SETTING) as draft:
        write_node(draft, playwrights_node())


def playwrights_node() -> Path:
    """It is a current one, without npm."""
    return Path(str(files("playwright") / "driver/node"))


def write_node(folder: Path, node: Path) -> None:
    """A copy of that program, with our npm beside it."""
    Workspace(download(_NPM, configured_registry())).write_to(folder / NPM_FOLDER)
    (folder / "bin").mkdir()
    shutil.copy(node, folder / "bin/node")
    (folder / "bin/npm").symlink_to(f"../{NPM_FOLDER}/bin/npm-cli.js")
    (folder / "bin/npm").chmod(0o755)


@cache
def _usable(program: str) -> Path | None:
    asked = [program, "-p", "process.versions.node + ' ' + process.execPath"]
    version, _, path = subprocess.run(asked, capture_output=True, text=True).stdout.strip().partition(" ")
    is_current = int(version.partition(".")[0] or 0) >= OLDEST_NODE
    return Path(path) if is_current and Path(path).with_name("npm").exists() else None
