"""Installs npm packages once for each lock file, in a folder that the sandbox can show."""

import os
import subprocess
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from web2code_gym.errors import LibraryError
from web2code_gym.projects.runtime import SETTING, find_node, store
from web2code_gym.workspace import Workspace

MANIFEST, LOCK = "package.json", "package-lock.json"
# A package's install script would run with the user's rights. `--force` lets peer versions disagree.
_INSTALL = (
    "install --ignore-scripts --force --include=dev --no-audit --no-fund --omit-lockfile-registry-resolved"
)
_INSTALL_SECONDS = 900


@cache
def own_files() -> Workspace:
    """The builder's scripts, and the pins of its parsers and of what generated projects use."""
    return Workspace({each.name: each.read_bytes() for each in files(__package__).joinpath("node").iterdir()})


def location(project: Mapping[str, bytes]) -> Path:
    return store() / _pins(project).digest[:16]


def installed(project: Mapping[str, bytes]) -> Path:
    """The folder that holds its node_modules. It appears whole or not at all, so workers may race."""
    if (target := location(project)).exists():
        return target
    programs = find_node().parent
    variables = os.environ | {"PATH": f"{programs}:{os.environ.get('PATH', '')}"}
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix="installing-", dir=target.parent) as scratch:
            _pins(project).write_to(draft := Path(scratch, "draft"))
            done = subprocess.run(
                [programs / "npm", *_INSTALL.split()],
                cwd=draft,
                env=variables,
                capture_output=True,
                text=True,
                timeout=_INSTALL_SECONDS,
                umask=0o022,
            )
            if done.returncode:
                raise LibraryError(f"npm could not install the packages: {done.stderr.strip()[-1000:]}")
            (draft / "node_modules").mkdir(exist_ok=True)
            draft.rename(target)
    except (OSError, subprocess.TimeoutExpired) as error:
        if not target.exists():
            raise LibraryError(
                f"Packages can't be installed in {target.parent}: {error}. {SETTING} names another folder."
            ) from error
    return target


def locked(project: Workspace) -> Workspace:
    """With a lock file that names exact versions and no registry, so that every machine installs the same."""
    first = installed(project)
    result = project.with_files({LOCK: (first / LOCK).read_bytes()})
    if not (second := location(result)).exists():
        second.symlink_to(first.name)
    return result


def _pins(project: Mapping[str, bytes]) -> Workspace:
    return Workspace({name: project[name] for name in (MANIFEST, LOCK, "yarn.lock") if name in project})
