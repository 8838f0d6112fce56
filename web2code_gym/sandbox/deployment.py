"""Workspace -> a running site, and a proxy through which a browser reaches that site alone."""

import http.client
import re
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from pathlib import Path

from web2code_gym.errors import LibraryError, SandboxError
from web2code_gym.sandbox.config import Sandbox
from web2code_gym.sandbox.deadline import Deadline
from web2code_gym.sandbox.environment import OWN, PORT
from web2code_gym.sandbox.gateways import Gateway, hang_up, socks
from web2code_gym.sandbox.process import SandboxProcess
from web2code_gym.sandbox.static import connect_to_files
from web2code_gym.store.contents import installed
from web2code_gym.workspace import ENTRY, Workspace
from web2code_gym.workspace.folders import read_folder
from web2code_gym.workspace.installed import ARCHIVE, read_installed_site

START = "start.sh"
_OWN_NAMES = "localhost", "127.0.0.1"
_LOOPBACK = {socket.AF_INET: "127.0.0.1", socket.AF_INET6: "::1"}
_SETTLING_SECONDS, _SECONDS_BETWEEN_LOOKS, _QUIET_LOOKS = 10, 0.01, 2
# A virtual environment holds paths of the machine that it was made on, so it is made anew.
_UNPACK_AND_START = (
    f"tar -xf ~/{OWN}/{ARCHIVE} && rm ~/{OWN}/{ARCHIVE} || exit;"
    " find . -name node_modules -prune -o -name pyvenv.cfg -printf '%h\\0' | xargs -0rn1 python3 -m venv;"
    f" exec bash {START}"
)
_LACKS_THE_STORE = re.compile(
    r"\b(?:node|npm|npx|pnpm|yarn|python|pip3?|flask|uvicorn|gunicorn): (?:command )?not found|ENOTCACHED"
    r"|No matching distribution|externally-managed|No module named '?(?:flask|fastapi|django|uvicorn|pip)\b"
    r"|ensurepip is not"
)
_MOST_READ = 1 << 20


@dataclass(frozen=True)
class Deployment:
    proxy: str | None
    """None if the site did not come up."""
    log: Callable[[], str]
    stopped: Callable[[], str] = str
    """Why the site did not come up or is up no longer, in our words. Nothing while it is up."""


def read_site(folder: Path) -> dict[str, bytes]:
    """A static site's pages may load files from node_modules, so there they stay files."""
    return read_installed_site(folder) if (folder / START).is_file() else read_folder(folder)


@contextmanager
def deployed(files: Workspace, config: Sandbox) -> Iterator[Deployment]:
    """A site that does not come up is an outcome. Only a missing sandbox or store raises."""
    log: Callable[[], str] = str
    stopped: Callable[[], str] = str
    with ExitStack() as stack:
        if START in files:
            if config.unsafe_without_isolation:
                _check_port_is_free()
            command = ["bash", "-c", _UNPACK_AND_START] if ARCHIVE in files else ["bash", START]
            process = stack.enter_context(closing(SandboxProcess(files, command, config)))
            if fault := _await_site(process, config):
                process.close()
                _check_store(process.log, config)
                yield _failed(process.stopped or fault, process.log)
                return
            _settle(process)
            connect, log, stopped = partial(_connect, process), lambda: process.log, partial(_gone, process)
        elif ENTRY in files:
            connect = partial(connect_to_files, files)
        else:
            yield _failed(f"There is neither a {START} nor an {ENTRY}.")
            return

        def dial(host: str, port: int) -> socket.socket:
            if host not in _OWN_NAMES or port != PORT:
                raise ConnectionRefusedError
            return connect()

        way_in = stack.enter_context(closing(Gateway(socket.create_server(("127.0.0.1", 0)), socks, dial)))
        yield Deployment(f"socks5://127.0.0.1:{way_in.port}", log, stopped)


def _failed(reason: str, printed: str = "") -> Deployment:
    log = printed if printed.endswith(reason) else f"{printed}\n{reason}"
    return Deployment(None, log.strip, lambda: reason)


def _gone(process: SandboxProcess) -> str:
    try:
        _connect(process).close()
    except OSError:
        return process.stopped or f"The site came up, but then stopped listening on port {PORT}."
    return ""


def _check_store(log: str, config: Sandbox) -> None:
    """The instruction promises these programs, so their absence is not the site's fault."""
    if not (config.network or installed()) and (missed := _LACKS_THE_STORE.search(log)):
        raise LibraryError(
            f"A site needs the package store ({missed[0]}), which is missing. Run: web2code doctor --fix"
        )


def _connect(process: SandboxProcess) -> socket.socket:
    for family, address in _LOOPBACK.items():
        if family == socket.AF_INET or socket.has_dualstack_ipv6():
            made = process.fetch(b"%d" % family)
            with suppress(OSError):
                made.connect((address, PORT))
                made.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                return made
            made.close()
    raise ConnectionRefusedError


def _await_site(process: SandboxProcess, config: Sandbox) -> str:
    """Why the site did not come up, or nothing if it did. An error may pass, as when a build is under way."""
    deadline, last = Deadline(config.start_seconds, config.build_seconds, process.is_busy), "nothing answered"
    while (left := deadline.left) > 0:
        with suppress(OSError, http.client.HTTPException):
            status = _knock(process, left)
            if status < HTTPStatus.BAD_REQUEST or status == HTTPStatus.UNAUTHORIZED:
                return ""
            last = f"/ answered with status {status}"
        if (state := process.state()).code or state.idle:
            return f"{START} ended with status {state.code}, and nothing listens on port {PORT}."
        deadline.pause()
    return f"The site was not up on port {PORT} after {deadline}: {last}."


def _settle(process: SandboxProcess) -> None:
    """A front end may answer while its back end is still starting."""
    end, quiet = time.monotonic() + _SETTLING_SECONDS, 0
    while quiet < _QUIET_LOOKS and time.monotonic() < end:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        quiet = 0 if process.is_busy() else quiet + 1


def _knock(process: SandboxProcess, seconds: float) -> int:
    with closing(http.client.HTTPConnection("localhost", PORT)) as line:
        line.sock = _connect(process)
        line.sock.settimeout(seconds)
        with line.sock.dup() as same:
            # A timeout starts anew with each byte, so it can't end an answer that trickles.
            alarm = threading.Timer(seconds, hang_up, [same])
            alarm.start()
            try:
                line.request("GET", "/", headers={"Accept": "text/html"})
                answer = line.getresponse()
                # Hanging up early would put a traceback in the site's log.
                answer.read(_MOST_READ)
                return answer.status
            finally:
                alarm.cancel()


def _check_port_is_free() -> None:
    try:
        socket.create_server(("127.0.0.1", PORT)).close()
    except OSError:
        raise SandboxError(
            f"Port {PORT} is taken, and without a sandbox a site has no port of its own."
        ) from None
