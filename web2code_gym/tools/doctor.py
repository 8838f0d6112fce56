"""Says what this machine lacks for rendering pages, and installs it."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from web2code_gym.browser import Browser
from web2code_gym.browser.libraries import store
from web2code_gym.browser.libraries.install import install
from web2code_gym.browser.locate import SETTING, download_command, find_chromium
from web2code_gym.errors import BrowserError, ConfigError, LibraryError, PageError
from web2code_gym.pages.generator.theme import FONT_PACKAGES
from web2code_gym.projects import packages
from web2code_gym.sandbox import Sandbox, bubblewrap
from web2code_gym.sandbox.environment import SYSTEM_PATH, servers
from web2code_gym.store import contents, offer, runtime
from web2code_gym.store.install import install as install_packages
from web2code_gym.store.pip import python_version
from web2code_gym.workspace import Workspace

Command = list[str]

_CHROMIUM_PACKAGE = "chromium-headless-shell"
# What start scripts call, and what compiles the SQLite packages, with the Debian package of each.
_PROGRAMS = {"sqlite3": "sqlite3", "curl": "curl", "pkill": "procps", "g++": "g++", "make": "make"}


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str
    remedy: str = ""
    """The command that mends it."""
    needed: bool = True


def run_checks() -> list[Check]:
    return [
        _check_fonts(),
        _check_chromium(),
        _check_sandbox(),
        _check_libraries(),
        _check_node(),
        _check_packages(),
        _check_ocr(),
    ]


def fix() -> None:
    """Installs what is missing, as far as this user may. `run_checks` tells what is left."""
    if missing := _missing_fonts():
        _run(_apt_install(_font_packages(missing)))
    if sys.platform == "linux" and not _has_sandbox_programs():
        _run(_apt_install(list(bubblewrap.PACKAGES)))
    # Before Node: Playwright's needs libatomic, which comes with the compiler.
    if sys.platform == "linux" and (programs := _missing_programs()):
        _run(_apt_install(programs))
    if not store.intact():
        _attempt("Downloading the libraries that pages load from CDNs.", install)
    if not _check_node().ok:
        _attempt("Installing the tools that build projects.", _install_build_tools)
    if _node() and not contents.installed():
        _attempt(
            "Storing the npm and pip packages that sites install. This takes minutes.", _install_packages
        )
    if os.environ.get(SETTING) or _check_chromium().ok:
        return
    for commands in (_apt_install([_CHROMIUM_PACKAGE]), [download_command()], [_libraries_command()]):
        if _run(commands) and _check_chromium().ok:
            return


def _check_fonts() -> Check:
    missing = _missing_fonts()
    if not missing:
        return Check("Fonts", True, f"all {len(FONT_PACKAGES)} families are installed")
    remedy = _spell(_apt_install(_font_packages(missing)))
    return Check(
        "Fonts",
        False,
        f"missing {', '.join(missing)}; pages will look different here than on other machines",
        remedy or "install fontconfig and these families with your system's package manager",
    )


def _missing_fonts() -> list[str]:
    installed = _output(["fc-list", "--format", "%{family},"]).split(",")
    return [family for family in FONT_PACKAGES if family not in installed]


def _font_packages(families: list[str]) -> list[str]:
    return ["fontconfig", *(FONT_PACKAGES[family] for family in families)]


def _has_sandbox_programs() -> bool:
    return bool(shutil.which("bwrap") and shutil.which(bubblewrap.PYTHON))


def _check_sandbox() -> Check:
    if not (obstacle := bubblewrap.obstacle()):
        return Check("Sandbox", True, "bubblewrap can isolate a site's programs")
    remedy = "" if _has_sandbox_programs() else _spell(_apt_install(list(bubblewrap.PACKAGES)))
    detail = f"{obstacle}; only projects and Vision2Web's start.sh and SHELL need it"
    return Check("Sandbox", False, detail, remedy or "see docs/sandbox.md", needed=False)


def _check_libraries() -> Check:
    if store.intact():
        return Check("Libraries", True, f"Tailwind, Bootstrap and the others are in {store.location()}")
    detail = f"{store.location()} is missing or damaged; only pages that load libraries from CDNs need it"
    return Check("Libraries", False, detail, "web2code doctor --fix", needed=False)


def _check_node() -> Check:
    if not (node := _node()):
        detail = f"no Node {runtime.OLDEST_NODE} or later, with npm; only Web2Code-debug-v0 needs it"
    elif not (folder := packages.location(packages.own_files())).exists():
        detail = "the build tools are not installed; only Web2Code-debug-v0 needs them"
    else:
        return Check("Node", True, f"{node}, with the build tools in {folder}")
    return Check("Node", False, detail, "web2code doctor --fix", needed=False)


def _node() -> Path | None:
    try:
        return runtime.find_node()
    except LibraryError:
        return None


def _install_build_tools() -> None:
    if not _node():
        runtime.install_node()
    packages.installed(packages.own_files())


def _missing_programs() -> list[str]:
    return [package for name, package in _PROGRAMS.items() if not shutil.which(name, path=SYSTEM_PATH)]


def _check_packages() -> Check:
    remedy, needs = "web2code doctor --fix", "only Vision2Web's start.sh and SHELL need"
    if not (found := contents.installed()):
        return Check(
            "Packages", False, f"the store is missing or incomplete; {needs} it", remedy, needed=False
        )
    if programs := _missing_programs():
        remedy = _spell(_apt_install(programs)) or "install them with your system's package manager"
        return Check("Packages", False, f"missing {', '.join(programs)}; {needs} them", remedy, needed=False)
    if left_out := offer.left_out():
        remedy = (
            f"see that Node's headers can be had (docs/packages.md), remove {found.node}, and run {remedy}"
        )
        return Check("Packages", False, f"{', '.join(left_out)} could not be compiled", remedy, needed=False)
    others = "".join(f", {name}" for name in servers(Sandbox()))
    detail = f"sites have Node {offer.node_version()}, Python {python_version()}, sqlite3{others}"
    return Check("Packages", True, f"{detail} and the store in {found.node.parent}")


def _install_packages() -> None:
    for note in install_packages():
        print(note, file=sys.stderr)


def _check_ocr() -> Check:
    if find_spec("rapidocr") and find_spec("onnxruntime"):
        return Check("OCR", True, "rapidocr can read the words in screenshots")
    detail = "not installed; only references that are screenshots alone need it"
    return Check("OCR", False, detail, "pip install 'web2code-gym[ocr]'", needed=False)


def _attempt(announcement: str, installer: Callable[[], object]) -> None:
    print(announcement, file=sys.stderr, flush=True)
    try:
        installer()
    except (LibraryError, ConfigError) as error:
        print(error, file=sys.stderr)


def _check_chromium() -> Check:
    program = None
    try:
        program = find_chromium()
        with Browser() as browser:
            browser.render(Workspace.of_page("<p>Hello"))
            return Check("Chromium", True, f"{browser.about().version} at {program}")
    except (BrowserError, PageError) as error:
        return Check("Chromium", False, str(error), _chromium_remedy(found=program is not None))


def _chromium_remedy(*, found: bool) -> str:
    if os.environ.get(SETTING):
        return f"unset {SETTING}"
    if _output(["apt-cache", "show", _CHROMIUM_PACKAGE]):
        return _spell(_apt_install([_CHROMIUM_PACKAGE]))
    return _spell([download_command(), _libraries_command()] if found else [download_command()])


def _libraries_command() -> Command:
    return [sys.executable, "-m", "playwright", "install-deps", "chromium"]


def _apt_install(names: list[str]) -> list[Command]:
    if not shutil.which("apt-get"):
        return []
    apt = ["apt-get", "-qq"] if os.geteuid() == 0 else ["sudo", "apt-get", "-qq"]
    return [[*apt, "update"], [*apt, "install", "-y", "--no-install-recommends", *names]]


def _spell(commands: list[Command]) -> str:
    return " && ".join(map(shlex.join, commands))


def _run(commands: list[Command]) -> bool:
    """Whether the last one succeeded. `apt-get update` fails over any one stale source, so all are run."""
    succeeded = False
    for command in commands:
        if not shutil.which(command[0]):
            return False
        print(f"$ {shlex.join(command)}", file=sys.stderr, flush=True)
        environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        succeeded = subprocess.run(command, env=environment).returncode == 0
    return succeeded


def _output(command: Command) -> str:
    if not shutil.which(command[0]):
        return ""
    return subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
