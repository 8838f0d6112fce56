"""One Chromium process, spoken to in the DevTools protocol over a pair of pipes.

Pipes need no port, thread or event loop, and Chromium exits when they close, however its parent ends.
"""

import contextlib
import fcntl
import math
import os
import select
import shutil
import signal
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import orjson

Json = dict[str, Any]
_PIPE_BYTES = 1 << 20
_QUIET_SECONDS = 0.03
_LONGEST_ERROR = 200


class BrowserFailure(Exception):
    """The browser died or stopped working. It is not used again."""


class PageFailure(BrowserFailure):
    """A failure that a page can cause. The message completes "The page ..."."""

    evidence = 0.5
    """A page is blamed once its failures add up to 1."""


class RendererCrash(PageFailure):
    """Weak evidence, since a renderer that is killed from outside looks the same."""

    evidence = 0.25

    def __init__(self) -> None:
        super().__init__("crashed the browser's renderer")


class CommandRefused(PageFailure):
    """Chromium answered with an error, as it does for a document that has gone."""


class Connection:
    """Commands run one after another; events are handled while waiting for an answer."""

    def __init__(self, executable: str, flags: Sequence[str], *, needs_profile: bool) -> None:
        self.deadline = 0.0
        self.listeners: dict[str, Callable[[str, Json], None]] = {}
        self._last_id = 0
        self._answers: dict[int, Json | None] = {}
        self._incoming = bytearray()
        self._outgoing = bytearray()
        profile = tempfile.mkdtemp(prefix="web2code-") if needs_profile else None
        command = [executable, "--remote-debugging-pipe", *flags]
        if profile:
            command.append(f"--user-data-dir={profile}")
        with _no_fork:
            self.pid, self._write, self._read, self._log = _spawn(command)
            descriptors = (self._write, self._read, self._log)
            self._finalizer = weakref.finalize(self, _end, self.pid, descriptors, profile)
            _connections.add(self)

    @property
    def open(self) -> bool:
        return self._finalizer.alive

    def close(self) -> None:
        self._finalizer()

    def post(self, method: str, params: Json | None = None, session: str | None = None) -> int:
        """Sends a command without waiting for its answer."""
        self._last_id += 1
        message = {"id": self._last_id, "method": method, "params": params or {}}
        if session:
            message["sessionId"] = session
        self._outgoing += orjson.dumps(message) + b"\0"
        self._flush()
        return self._last_id

    def start(self, method: str, params: Json | None = None, session: str | None = None) -> int:
        """Like `post`, but keeps the answer for `result`."""
        number = self.post(method, params, session)
        self._answers[number] = None
        return number

    def is_answered(self, number: int) -> bool:
        return self._answers[number] is not None

    def result(self, number: int) -> Json:
        self.wait_until(lambda: self.is_answered(number))
        answer = self._answers.pop(number) or {}
        if "error" in answer:
            raise CommandRefused(f"could not be rendered ({answer['error']['message']})")
        result: Json = answer["result"]
        return result

    def call(self, method: str, params: Json | None = None, session: str | None = None) -> Json:
        return self.result(self.start(method, params, session))

    def wait_until(self, done: Callable[[], bool], when_quiet: Callable[[], None] | None = None) -> None:
        while not done():
            if not self._exchange(_QUIET_SECONDS if when_quiet else math.inf) and when_quiet:
                when_quiet()

    def _exchange(self, patience: float) -> bool:
        seconds = self.deadline - time.monotonic()
        if seconds <= 0:
            raise PageFailure("did not finish rendering in time")
        # poll, unlike select, takes descriptors above 1023.
        poller = select.poll()
        poller.register(self._read, select.POLLIN)
        if self._outgoing:
            poller.register(self._write, select.POLLOUT)
        ready = poller.poll(min(seconds, patience) * 1000)
        for descriptor, _ in ready:
            if descriptor == self._read:
                self._receive()
            else:
                self._flush()
        return bool(ready)

    def _flush(self) -> None:
        try:
            del self._outgoing[: os.write(self._write, self._outgoing)]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            raise self._exited() from None

    def _receive(self) -> None:
        chunk = os.read(self._read, _PIPE_BYTES)
        if not chunk:
            raise self._exited()
        finished, separator, rest = chunk.rpartition(b"\0")
        self._incoming += finished
        if not separator:
            self._incoming += rest
            return
        messages, self._incoming = self._incoming.split(b"\0"), bytearray(rest)
        for message in map(_parse, messages):
            if "method" in message:
                if listener := self.listeners.get(message.get("sessionId", "")):
                    listener(message["method"], message["params"])
            elif message["id"] in self._answers:
                self._answers[message["id"]] = message

    def _exited(self) -> BrowserFailure:
        log = os.pread(self._log, 2000, 0).decode(errors="replace").strip()
        return BrowserFailure(f"Chromium exited. {log}".strip())

    def _disown(self) -> None:
        if self._finalizer.detach():
            for descriptor in (self._write, self._read, self._log):
                os.close(descriptor)


def _parse(message: bytearray) -> Json:
    try:
        parsed: Json = orjson.loads(message)
    except orjson.JSONDecodeError:
        raise PageFailure("holds text that is not valid Unicode") from None
    return parsed


def _spawn(command: list[str]) -> tuple[int, int, int, int]:
    child_reads, write = os.pipe()
    read, child_writes = os.pipe()
    with tempfile.TemporaryFile() as file:
        log = os.dup(file.fileno())
    os.set_blocking(write, False)
    for pipe in (write, read):
        # A screenshot then crosses in one piece. The system may cap or lack the setting.
        with contextlib.suppress(OSError, AttributeError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    # Chromium expects the pipes as descriptors 3 and 4. High copies keep one move from undoing another.
    moves = [
        (fcntl.fcntl(source, fcntl.F_DUPFD_CLOEXEC, 10), target)
        for source, target in ((log, 2), (child_reads, 3), (child_writes, 4))
    ]
    actions: list[tuple[Any, ...]] = [(os.POSIX_SPAWN_DUP2, *move) for move in moves]
    actions += [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1)]
    try:
        # A session of its own keeps Ctrl-C from it, and lets one signal end all its processes.
        pid = os.posix_spawn(command[0], command, os.environ, file_actions=actions, setsid=True)
    except OSError as error:
        for descriptor in (write, read, log):
            os.close(descriptor)
        raise BrowserFailure(f"{command[0]} could not be run: {error.strerror}") from None
    finally:
        for descriptor in (child_reads, child_writes, *(source for source, _ in moves)):
            os.close(descriptor)
    return pid, write, read, log


def _end(pid: int, descriptors: tuple[int, ...], profile: str | None) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        os.waitpid(pid, 0)
    for descriptor in descriptors:
        os.close(descriptor)
    if profile:
        # A full Chromium keeps this socket in a temporary folder of its own.
        with contextlib.suppress(OSError):
            shutil.rmtree(Path(profile, "SingletonSocket").readlink().parent)
        shutil.rmtree(profile, ignore_errors=True)


def _after_fork_in_child() -> None:
    # A child that kept the pipes would keep its parent's browsers alive, and could garble their traffic.
    for connection in list(_connections):
        connection._disown()
    _no_fork.release()


_connections: weakref.WeakSet[Connection] = weakref.WeakSet()
_no_fork = threading.Lock()
os.register_at_fork(
    before=_no_fork.acquire, after_in_parent=_no_fork.release, after_in_child=_after_fork_in_child
)


def thrown_error(event: Json) -> str:
    """The first line of what a `Runtime.exceptionThrown` reports."""
    details = event["exceptionDetails"]
    thrown = details.get("exception", {})
    text = str(thrown.get("description") or thrown.get("value") or details["text"])
    return text.partition("\n")[0][:_LONGEST_ERROR]
