"""Makes folders of installed Python packages, for the Python that sandboxes have."""

import json
import re
import sys
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from web2code_gym.store.runtime import run_tool

PYTHON = "/usr/bin/python3"
# Building from source would run a package's code with the user's rights.
_INSTALL = "install", "--quiet", "--only-binary=:all:", "--disable-pip-version-check"
_FAILURE = "pip could not install the packages"


@cache
def python_version() -> str:
    """Such as 3.11, or nothing if the system has no Python."""
    asked = [PYTHON, "-IS", "-c", "import sys; print(*sys.version_info[:2], sep='.')"]
    return run_tool("Python does not start", asked).strip() if Path(PYTHON).exists() else ""


def resolve(specs: Sequence[str], present: Path | None = None) -> list[str]:
    """Exact pins for them and all that they need, less what the folder `present` provides."""
    with TemporaryDirectory(prefix="web2code-") as scratch:
        words = [*_pip(Path(scratch)), *_INSTALL, "--dry-run", "--report", "-", "--", *specs]
        report = json.loads(run_tool(_FAILURE, words, PYTHONPATH=str(present or "")))
    found = (each["metadata"] for each in report["install"])
    return sorted(f"{normalised(each['name'])}=={each['version']}" for each in found)


def write_packages(folder: Path, pins: Sequence[str]) -> None:
    """With bytecode, which a sandbox could not keep."""
    folder.mkdir(parents=True)
    if not pins:
        return
    with TemporaryDirectory(prefix="web2code-") as scratch:
        words = [*_pip(Path(scratch)), *_INSTALL, "--no-deps", "--no-compile", "--target", str(folder), *pins]
        run_tool(_FAILURE, words, PYTHONPATH="")
    # A file for another Python does not compile, and is no fault.
    compiling = "import compileall, re; compileall.compile_dir('.', quiet=2, rx=re.compile('/tests?/'))"
    run_tool(_FAILURE, [PYTHON, "-I", "-c", compiling], folder)
    for script in folder.glob("bin/*"):
        if script.is_file() and (text := script.read_bytes()).startswith(b"#!"):
            script.write_bytes(b"#!/usr/bin/env python3\n" + text.partition(b"\n")[2])


def normalised(spec: str) -> str:
    """The name that a requirement begins with."""
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", spec)[0]).lower()


def users_pip() -> list[str]:
    return [sys.executable if find_spec("pip") else PYTHON, "-m", "pip"]


def _pip(scratch: Path) -> list[str]:
    """The user's pip, at work in an empty environment so that the system's packages don't count."""
    run_tool(_FAILURE, [PYTHON, "-I", "-m", "venv", "--without-pip", scratch])
    return [*users_pip(), "--python", f"{scratch}/bin/python"]
