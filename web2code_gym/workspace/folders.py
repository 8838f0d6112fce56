"""Folders on disk: reading a site within the limits, and checking where one is written."""

import errno
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from web2code_gym.errors import LibraryError, PatchError, TaskSetError
from web2code_gym.limits import MAX_SITE_BYTES, MAX_SITE_FILES
from web2code_gym.workspace.files import Workspace
from web2code_gym.workspace.paths import check_no_file_is_a_folder, check_path

_CLUTTER = {".git", "__pycache__", "__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}


def is_clutter(name: str) -> bool:
    return name in _CLUTTER or name.startswith("._")


def read_folder(
    root: Path, prefix: str = "", *, trusted: bool = False, skips: Callable[[Path], bool] = lambda _: False
) -> dict[str, bytes]:
    """Unless it is `trusted`, links that lead out of it are left out: they may point at the answers."""
    files: dict[str, bytes] = {}
    size, root = 0, root.resolve()
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(each for each in folders if not (is_clutter(each) or skips(Path(folder, each))))
        for file in (Path(folder, name) for name in sorted(names) if not is_clutter(name)):
            if file.is_file() and (trusted or file.resolve().is_relative_to(root)):
                size += file.stat().st_size
                _check_size(len(files) + 1, size, str(root))
                files[prefix + file.relative_to(root).as_posix()] = file.read_bytes()
    return files


def check_free(out: Path) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise TaskSetError(f"{out} already exists and is not an empty folder. Choose another, or remove it.")


@contextmanager
def atomic_folder(out: Path) -> Iterator[Path]:
    """A folder that becomes `out` if the block ends well."""
    out = out.expanduser().resolve()
    check_free(out)
    with _drafted(out) as draft:
        draft.mkdir()
        yield draft


@contextmanager
def installing(target: Path, what: str, setting: str) -> Iterator[Path]:
    """Where to make what becomes `target`. That appears whole or not at all, so workers may race.

    What is made beside it is thrown away. `setting` is the variable that moves `target`.
    """
    try:
        with _drafted(target) as draft:
            yield draft
    except OSError as error:
        if not (error.errno in (errno.ENOTEMPTY, errno.EEXIST) and target.is_dir()):
            raise LibraryError(
                f"{what} can't be installed in {target.parent}: {error}. {setting} names another folder."
            ) from error


@contextmanager
def _drafted(target: Path) -> Iterator[Path]:
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{target.name}-", dir=target.parent) as scratch:
        yield (draft := Path(scratch, "draft"))
        draft.replace(target)


def checked(site: Workspace) -> Workspace:
    _check_size(len(site), sum(map(len, site.values())), "The site")
    for path in site:
        check_path(path)
    check_no_file_is_a_folder(site)
    return site


def _check_size(files: int, size: int, what: str) -> None:
    if files > MAX_SITE_FILES or size > MAX_SITE_BYTES:
        raise PatchError(f"{what} is over the limit of {MAX_SITE_FILES:,} files or {MAX_SITE_BYTES:,} bytes.")
