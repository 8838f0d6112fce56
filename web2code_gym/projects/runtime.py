"""Finds a Node with npm, or puts one together where the system's is missing or too old."""

import os
import shutil
import subprocess
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs

from web2code_gym.browser.libraries.catalog import Pin
from web2code_gym.browser.libraries.registry import configured_registry, download
from web2code_gym.errors import LibraryError
from web2code_gym.workspace import Workspace

SETTING = "WEB2CODE_PACKAGES"
OLDEST_NODE = 20
_NPM = Pin(
    "npm",
    "11.19.1",
    "sha512-ztsxKxt/kkIaAs+2i0GU6I+DRmUdrNasxTZKJe9TCdSjKxlhah/4r/hl5ygMD6XAg1qZ9c2TNomR4qgOydp10g==",
)


def store() -> Path:
    """Root's sandboxes run as nobody, who can't enter root's home."""
    usual = platformdirs.site_cache_path if os.geteuid() == 0 else platformdirs.user_data_path
    return Path(os.environ.get(SETTING) or usual("web2code-gym") / "packages").expanduser().resolve()


def find_node() -> Path:
    """The program, which has `npm` beside it."""
    for path in None, str(store() / "node/bin"):
        if (program := shutil.which("node", path=path)) and (found := _usable(program)):
            return found
    raise LibraryError(f"Projects need Node {OLDEST_NODE} or later, with npm. Run: web2code doctor --fix")


def install_node() -> None:
    """Playwright ships a current Node, without npm."""
    npm = Workspace(download(_NPM, configured_registry()))
    try:
        store().mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix="installing-", dir=store()) as scratch:
            npm.write_to((draft := Path(scratch, "node")) / "lib/node_modules/npm")
            (draft / "bin").mkdir()
            shutil.copy(str(files("playwright") / "driver/node"), draft / "bin")
            (draft / "bin/npm").symlink_to("../lib/node_modules/npm/bin/npm-cli.js")
            (draft / "bin/npm").chmod(0o755)
            draft.rename(store() / "node")
    except OSError as error:
        raise LibraryError(
            f"Node can't be installed in {store()}: {error}. {SETTING} names another folder."
        ) from error


@cache
def _usable(program: str) -> Path | None:
    asked = [program, "-p", "process.versions.node + ' ' + process.execPath"]
    version, _, path = subprocess.run(asked, capture_output=True, text=True).stdout.strip().partition(" ")
    is_current = int(version.partition(".")[0] or 0) >= OLDEST_NODE
    return Path(path) if is_current and Path(path).with_name("npm").exists() else None
