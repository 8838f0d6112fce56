"""Finds a Chromium to run."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from web2code_gym.errors import BrowserError

SETTING = "WEB2CODE_CHROMIUM"
_HEADLESS_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
_FULL_BROWSERS = ("chromium", "chromium-browser", "google-chrome-stable", "google-chrome")


def find_chromium() -> str:
    """The setting if given, else a headless shell (the fastest), else a full browser."""
    if chosen := os.environ.get(SETTING):
        if found := shutil.which(chosen):
            return found
        raise BrowserError(f"{SETTING} is set to {chosen!r}, which is not a program. Correct or unset it.")
    found = _on_path(_HEADLESS_SHELLS) or _playwright_download() or _on_path(_FULL_BROWSERS)
    if not found:
        raise BrowserError(f"No Chromium was found. Run `web2code doctor --fix`, or set {SETTING} to one.")
    return found


def download_command() -> list[str]:
    return [sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"]


def _on_path(names: tuple[str, ...]) -> str | None:
    return next(filter(None, map(shutil.which, names)), None)


def _playwright_download() -> str | None:
    for folder in _playwright_folders():
        for name in ("chrome-headless-shell", "headless_shell"):
            for program in sorted(folder.glob(f"*/{name}")):
                return str(program)
    return None


@cache
def _playwright_folders() -> list[Path]:
    plan = subprocess.run([*download_command(), "--dry-run"], capture_output=True, text=True, timeout=60)
    return [Path(line.split(":", 1)[1].strip()) for line in plan.stdout.splitlines() if "location:" in line]
