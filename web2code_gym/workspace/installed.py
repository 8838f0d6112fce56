"""Reads a site in which packages are installed. A workspace has no links, so those travel in an archive."""

import io
import os
import tarfile
from functools import partial
from pathlib import Path

from web2code_gym.errors import PatchError
from web2code_gym.workspace.folders import read_folder

ARCHIVE = ".web2code-installed.tar"
"""Unpacked over the site's files before start.sh runs."""
MAX_ARCHIVE_BYTES = 1_000_000_000
_ENVIRONMENT = "pyvenv.cfg"


def read_installed_site(root: Path) -> dict[str, bytes]:
    """The archive has each node_modules, each link to a folder, and the place of each virtual environment."""
    root, packed = root.resolve(), list[Path]()

    def packs(folder: Path) -> bool:
        if folder.is_symlink() or folder.name == "node_modules":
            packed.append(folder)
        elif (folder / _ENVIRONMENT).is_file():
            packed.append(folder / _ENVIRONMENT)
        else:
            return False
        return True

    files, buffer = read_folder(root, skips=packs), io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for path in packed:
            archive.add(path, path.relative_to(root), filter=partial(_portable, root, buffer))
        is_empty = not archive.getmembers()
    return files if is_empty else files | {ARCHIVE: buffer.getvalue()}


def _portable(root: Path, written: io.BytesIO, member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    if written.tell() + member.size > MAX_ARCHIVE_BYTES:
        raise PatchError(f"The packages in {root} are over the limit of {MAX_ARCHIVE_BYTES:,} bytes.")
    if member.issym():
        link = root / member.name
        if not (target := Path(os.path.realpath(link))).is_relative_to(root):
            return None
        member.linkname = os.path.relpath(target, link.parent)
    member.mode = 0o755
    return None if member.isdev() else member
