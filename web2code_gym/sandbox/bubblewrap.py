"""The bubblewrap command: what a site's programs can see."""

import os
import shutil
import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from web2code_gym.sandbox.config import Sandbox
from web2code_gym.store.pip import PYTHON as PYTHON

PACKAGES = "bubblewrap", "python3"
_NOBODY = 65534
_SYSTEM = "/usr", "/bin", "/sbin", "/lib", "/lib64"
_SETTINGS = "/etc/alternatives", "/etc/ld.so.cache", "/etc/ssl/certs", "/etc/ssl/openssl.cnf"
_OWN_SETTINGS = {
    "/etc/hosts": b"127.0.0.1 localhost site\n::1 localhost\n",
    "/etc/passwd": b"site:x:1000:1000::/tmp:/bin/bash\n",
    "/etc/group": b"site:x:1000:\n",
}
_ISOLATION = (
    "--unshare-all --unshare-user --disable-userns --uid 1000 --gid 1000 --hostname site --cap-drop ALL"
    " --die-with-parent --new-session --as-pid-1 --proc /proc --dev /dev"
)
WRITABLE = "/workspace", "/tmp", "/dev/shm"


def command(config: Sandbox, readable: Iterable[Path] = ()) -> tuple[list[str], list[int]]:
    """Its first words, and the descriptors that they name, which the caller closes."""
    words = [shutil.which("bwrap") or "bwrap", *_ISOLATION.split()]
    for folder in WRITABLE:
        words += ["--size", str(config.disk_mb << 20), "--tmpfs", folder]
    shown = [Path(each).expanduser().resolve() for each in (*config.runtimes, *readable)]
    for path in map(Path, _SYSTEM):
        if path.is_symlink():
            words += ["--symlink", str(path.readlink()), str(path)]
        elif path.exists():
            shown.append(path)
    for path in *shown, *map(Path, _SETTINGS):
        words += ["--ro-bind-try", str(path), str(path)]
    # This package can make every reference solution, and may well be installed under /usr.
    for path in (each.resolve() for each in (Path(__file__).parents[1], *config.hidden)):
        if any(map(path.is_relative_to, shown)):
            words += ["--tmpfs", str(path), "--remount-ro", str(path)]
    # Debian's Postgres and its clients meet there.
    words += ["--symlink", "/tmp", "/var/run/postgresql"]
    descriptors = []
    for name, content in _OWN_SETTINGS.items():
        reading, writing = os.pipe()
        os.write(writing, content)
        os.close(writing)
        descriptors.append(reading)
        words += ["--ro-bind-data", str(reading), name]
    return [*words, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", WRITABLE[0]], descriptors


def identity() -> dict[str, Any]:
    """For `Popen`. A sandbox that root starts keeps root's rights to files, and has no cap on processes."""
    return {"user": _NOBODY, "group": _NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}


@cache
def obstacle() -> str:
    """Why there is no sandbox on this machine, or nothing if there is one."""
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    words, descriptors = command(Sandbox())
    try:
        tried = subprocess.run(
            [*words, PYTHON, "-IS", "-c", "from socket import send_fds"],
            capture_output=True,
            text=True,
            pass_fds=descriptors,
            env={},
            **identity(),
        )
    except OSError as error:
        return str(error)
    finally:
        for descriptor in descriptors:
            os.close(descriptor)
    return (tried.stderr.strip() or "bubblewrap failed") if tried.returncode else ""
