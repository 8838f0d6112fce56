"""Bundles Tailwind 3 for the browser, since npm has no such build of it. esbuild needs no Node."""

import platform
import subprocess
import sys
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from web2code_gym.browser.libraries.catalog import PINS, SERVED
from web2code_gym.errors import LibraryError
from web2code_gym.store.registry import Pin

_SOURCES = [
    pin
    for pin in PINS
    if (pin.name, pin.major) == ("tailwindcss", 3) or not (pin in SERVED or pin.name.startswith("@esbuild/"))
]
_OPTIONS = (
    "--bundle",
    "--minify",
    "--log-level=error",
    "--loader:.css=text",
    '--define:__dirname=""',
    "--define:process.env={}",
    *(f"--alias:{module}=./node.js" for module in ("fs", "path", "url", "crypto")),
)


def bundle(download: Callable[[Pin], dict[str, bytes]], folder: Path) -> bytes:
    """Works in `folder`."""
    program = folder / "esbuild"
    program.write_bytes(download(_esbuild())["bin/esbuild"])
    program.chmod(0o700)
    for pin in _SOURCES:
        for path, content in download(pin).items():
            file = folder / "node_modules" / pin.name / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
    for name in ("play.js", "node.js"):
        (folder / name).write_bytes(files(__package__).joinpath(name).read_bytes())
    # Or esbuild would heed the package.json and tsconfig.json of any folder above.
    for name in ("package.json", "tsconfig.json"):
        (folder / name).write_text("{}")
    built = subprocess.run([program.absolute(), "play.js", *_OPTIONS], cwd=folder, capture_output=True)
    if built.returncode:
        raise LibraryError(f"esbuild could not bundle Tailwind: {built.stderr.decode(errors='replace')}")
    return built.stdout


def _esbuild() -> Pin:
    machine = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
    for pin in PINS:
        if pin.name == f"@esbuild/{sys.platform}-{machine}":
            return pin
    raise LibraryError(f"The libraries can't be built on {sys.platform} {machine}. See docs/libraries.md.")
