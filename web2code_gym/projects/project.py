"""A project's files, and which of them a policy may see and change."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from web2code_gym.errors import PatchError, TaskSetError
from web2code_gym.limits import MAX_PROJECT_FILE_BYTES, MAX_SITE_BYTES, MAX_SITE_FILES
from web2code_gym.projects.packages import LOCK, MANIFEST
from web2code_gym.workspace import Workspace
from web2code_gym.workspace.folders import is_clutter

_CODE = re.compile(r"\.(html?|css|[mc]?[jt]sx?|vue|scss|sass|less|json)$", re.I)
_NOT_SOURCE = re.compile(
    r"(^|/)(\.|node_modules/|vendors?/)|[.-]min\.\w+$|\.config\.|(^|/)([jt]sconfig.*|package(-lock)?)\.json$"
)
# Each of these can hold a copy of the sound source.
_COPIES = re.compile(r"\.(map|orig|bak|rej|swp|patch|diff|snap|tsbuildinfo|zip|tgz)$|~$")
_BUILT = {"dist", "build", "out", "coverage", "storybook-static"}
_SETTINGS = re.compile(r"\.(gitignore|postcssrc.*|browserslistrc|babelrc|env|env\.production)")
_VITE_CONFIG = re.compile(r"vite\.config\.[mc]?[jt]s")
_LONGEST_SOURCE_LINE = 20_000


@dataclass(frozen=True)
class Project:
    name: str
    files: Workspace
    locked: frozenset[str] = frozenset()
    """Source files that the build runs, and that are therefore part of its configuration."""
    generated: bool = False
    """It uses our own packages."""

    @cached_property
    def uses_vite(self) -> bool:
        return any(map(_VITE_CONFIG.fullmatch, self.files)) or b'"vite"' in self.files.get(MANIFEST, b"")

    def is_fixed(self, path: str) -> bool:
        """Whether it is part of the build's configuration, or is handed out as it is."""
        outside = "/" not in path or path.startswith("public/")
        return path in self.locked or (
            self.uses_vite and outside and not re.fullmatch(r"[^/]+\.(html|css)", path)
        )

    @cached_property
    def fixed_files(self) -> Workspace:
        return Workspace({path: data for path, data in self.files.items() if self.is_fixed(path)})

    def is_editable(self, path: str) -> bool:
        return bool(_CODE.search(path)) and not (self.is_fixed(path) or _NOT_SOURCE.search(path))

    @cached_property
    def sources(self) -> dict[str, str]:
        return {
            path: text
            for path, data in sorted(self.files.items())
            if self.is_editable(path) and (text := as_source(data)) is not None
        }

    def check_changes(self, paths: Collection[str], files: Workspace) -> None:
        for path in paths:
            if not self.is_editable(path) or (path in self.files and path not in self.sources):
                raise PatchError(f"{path} can't be changed: it is configuration, a library or an asset.")
            if as_source(files.get(path, b"")) is None:
                raise PatchError(
                    f"{path} would be over {MAX_PROJECT_FILE_BYTES:,} bytes, or have a line of over"
                    f" {_LONGEST_SOURCE_LINE:,} characters."
                )


def as_source(data: bytes) -> str | None:
    """None for what nobody wrote by hand, or is not UTF-8."""
    if len(data) > MAX_PROJECT_FILE_BYTES or max(map(len, data.split(b"\n"))) > _LONGEST_SOURCE_LINE:
        return None
    try:
        return data.decode()
    except UnicodeError:
        return None


def read_project(folder: Path) -> Project:
    """Without its history, its packages, its built copies and its secrets."""
    root = folder.expanduser().resolve()
    if not root.is_dir():
        raise TaskSetError(f"{folder} is not a folder. --kind debug takes a project's folder.")
    top = Project(
        "", Workspace({each.name: each.read_bytes() for each in root.glob("*.*") if _is_setup(each)})
    )
    files: dict[str, bytes] = {}
    size = 0
    for parent, folders, names in os.walk(root):
        unwanted = {"node_modules", *(_BUILT if top.uses_vite and Path(parent) == root else ())}
        folders[:] = sorted(
            each for each in folders if not (each in unwanted or each[0] == "." or is_clutter(each))
        )
        for file in (Path(parent, name) for name in sorted(names) if _is_kept(name, top.uses_vite)):
            if file.is_file() and file.resolve().is_relative_to(root):
                if (size := size + file.stat().st_size) > MAX_SITE_BYTES or len(files) >= MAX_SITE_FILES:
                    raise TaskSetError(
                        f"{folder} is over the limit of {MAX_SITE_FILES:,} files or {MAX_SITE_BYTES:,} bytes."
                    )
                files[file.relative_to(root).as_posix()] = _content(file)
    if not any(path.endswith(".html") for path in files) or (not top.uses_vite and _needs_a_build(files)):
        raise TaskSetError(
            f"{folder} is neither a Vite project nor a site of HTML files. For another build tool, give the"
            " folder that it builds."
        )
    return Project(root.name, Workspace(files))


def _is_setup(file: Path) -> bool:
    return file.name == MANIFEST or bool(_VITE_CONFIG.fullmatch(file.name))


def _is_kept(name: str, uses_vite: bool) -> bool:
    if name.startswith("."):
        return uses_vite and bool(_SETTINGS.fullmatch(name))
    return not (is_clutter(name) or _COPIES.search(name) or (name in (MANIFEST, LOCK) and not uses_vite))


def _content(file: Path) -> bytes:
    """Vite hands only the variables that begin with VITE_ to a page."""
    if file.name.startswith(".env"):
        return b"\n".join(re.findall(rb"(?m)^(?:export )?VITE_.*", file.read_bytes()))
    return file.read_bytes()


def _needs_a_build(files: Collection[str]) -> bool:
    return not any("/" not in path and path.endswith(".html") for path in files)
