"""Installs npm packages once for each lock file, in a folder that the sandbox can show."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path

from web2code_gym.store.runtime import SETTING, find_node, path_with, run_tool, store
from web2code_gym.workspace import Workspace
from web2code_gym.workspace.folders import installing

MANIFEST, LOCK = "package.json", "package-lock.json"
# A package's install script would run with the user's rights. `--force` lets peer versions disagree.
_INSTALL = (
    "install --ignore-scripts --force --include=dev --no-audit --no-fund --omit-lockfile-registry-resolved"
)


@cache
def own_files() -> Workspace:
    """The builder's scripts, and the pins of its parsers and of what generated projects use."""
    return Workspace({each.name: each.read_bytes() for each in files(__package__).joinpath("node").iterdir()})


def location(project: Mapping[str, bytes]) -> Path:
    return store() / _pins(project).digest[:16]


def installed(project: Mapping[str, bytes]) -> Path:
    """The folder that holds its node_modules."""
    if (target := location(project)).exists():
        return target
    programs = find_node().parent
    with installing(target, "Packages", SETTING) as draft:
        _pins(project).write_to(draft)
        words = [str(programs / "npm"), *_INSTALL.split()]
        run_tool("npm could not install the packages", words, draft, PATH=path_with(programs))
        (draft / "node_modules").mkdir(exist_ok=True)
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
