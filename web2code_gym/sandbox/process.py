"""One running sandbox, seen from outside. Nothing that comes out of it is trusted."""

import io
import json
import math
import os
import resource
import signal
import socket
import subprocess
import tarfile
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import IO

from pydantic import BaseModel

from web2code_gym.errors import SandboxError
from web2code_gym.limits import MAX_LOG_CHARS
from web2code_gym.sandbox import bubblewrap
from web2code_gym.sandbox.config import Sandbox
from web2code_gym.sandbox.environment import OWN, PROXY_PORT, Environment, environment
from web2code_gym.sandbox.gateways import Gateway, http_proxy, outward
from web2code_gym.sandbox.watchdog import CpuClock, Watchdog, any_is_running, files_on, resident_bytes
from web2code_gym.workspace import Workspace
from web2code_gym.workspace.installed import ARCHIVE

_THREADS_PER_PROCESS = 8
_MOST_FILES, _MOST_OPEN_FILES = 300_000, 8192
_UNPACKING_SECONDS, _ANSWER_SECONDS = 120, 20
_SUPERVISOR = Path(__file__).with_name("supervisor.py").read_text(encoding="utf-8")


class State(BaseModel):
    code: int | None = None
    """The command's exit status, once it has ended."""
    idle: bool = False
    """No process is left."""


class SandboxProcess:
    def __init__(
        self,
        files: Workspace,
        command: list[str],
        config: Sandbox,
        *,
        tracks: bool = False,
        with_store: bool = True,
    ) -> None:
        """With `tracks`, it can be asked for its `changes`."""
        self._config, self._isolated = config, not config.unsafe_without_isolation
        if self._isolated and (obstacle := bubblewrap.obstacle()):
            raise SandboxError(
                f"There is no sandbox here ({obstacle}), so a site's programs are not run. Try `web2code"
                " doctor --fix`. The sandbox setting unsafe_without_isolation runs them with your own rights."
            )
        self._tail, self._written, self._lock = b"", 0, threading.Lock()
        self._watchdog: Watchdog | None = None
        self._root: Path | None = None
        self._clock = CpuClock()
        with ExitStack() as self._stack:
            self._start(files, command, tracks, with_store)
            self._stack = self._stack.pop_all()

    def close(self) -> None:
        self._stack.close()

    @property
    def stopped(self) -> str:
        """Why the watchdog ended it, if it did."""
        reason = self._watchdog and self._watchdog.reason
        return f"It was stopped: it {reason}." if reason else ""

    @property
    def log(self) -> str:
        """The end of what it has printed."""
        note = self.stopped and f"\n{self.stopped}"
        return (self._tail.decode(errors="replace").replace("\0", "") + note)[-MAX_LOG_CHARS:]

    def is_busy(self) -> bool:
        with suppress(OSError):
            return any_is_running(each for each in self._processes() if each.name != "1")
        return False

    def state(self) -> State:
        try:
            return State.model_validate_json(self._ask(b"state")[0])
        except (OSError, ValueError):
            return State(code=-signal.SIGKILL, idle=True)

    def fetch(self, request: bytes) -> socket.socket:
        """A socket from inside."""
        _, descriptors = self._ask(request)
        if not descriptors:
            raise ConnectionRefusedError
        made = socket.socket(fileno=descriptors[0])
        made.settimeout(_ANSWER_SECONDS)
        return made

    def _ask(self, request: bytes) -> tuple[bytes, list[int]]:
        with self._lock:
            self._control.send(request)
            try:
                return self._answer()
            except TimeoutError:
                self._kill()
                raise

    def _answer(self) -> tuple[bytes, list[int]]:
        answer, descriptors, *_ = socket.recv_fds(self._control, 256, 1)
        for descriptor in descriptors:
            os.set_inheritable(descriptor, False)
        return answer, descriptors

    def _start(self, files: Workspace, command: list[str], tracks: bool, with_store: bool) -> None:
        stack, config = self._stack, self._config
        home = "/tmp" if self._isolated else stack.enter_context(tempfile.TemporaryDirectory("web2code"))
        given = environment(config, home, files, with_store=with_store)
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        stack.enter_context(self._control)
        self._control.settimeout(_UNPACKING_SECONDS)
        order = {"control": theirs.fileno(), "command": command, "tracks": tracks, "limits": self._limits()}
        order["proxy"] = PROXY_PORT * bool(config.network and self._isolated)
        supervisor = [bubblewrap.PYTHON, "-IS", "-c", _SUPERVISOR, json.dumps(order)]
        with theirs:
            self._spawn(supervisor, theirs.fileno(), given)
        assert self._process.stdin and self._process.stdout
        reader = threading.Thread(target=self._read, args=(self._process.stdout,), daemon=True)
        reader.start()
        stack.callback(self._end, reader)
        with suppress(BrokenPipeError), self._process.stdin as pipe:
            _pack(files, given.files, pipe)
        with suppress(OSError):
            answer, listeners = self._answer()
            if answer == b"ready":
                self._control.settimeout(_ANSWER_SECONDS)
                for each in listeners:
                    way_out = Gateway(socket.socket(fileno=each), http_proxy, outward(config))
                    stack.enter_context(closing(way_out))
                deadline = time.monotonic() + config.life_seconds
                self._watchdog = Watchdog(lambda: self._excess(deadline), self._kill)
                stack.callback(self._watchdog.stop)
                return
        self._end(reader)
        raise SandboxError(f"The sandbox did not start: {self.log.strip()[-500:]}")

    def _spawn(self, supervisor: list[str], control: int, given: Environment) -> None:
        config, pipe = self._config, subprocess.PIPE

        def popen(words: list[str], kept: list[int], **more: object) -> None:
            streams = {"stdin": pipe, "stdout": pipe, "stderr": subprocess.STDOUT, **more}
            self._process: subprocess.Popen[bytes] = subprocess.Popen(  # type: ignore[call-overload]
                words, pass_fds=[control, *kept], env=given.variables, start_new_session=True, **streams
            )

        if not self._isolated:
            popen(supervisor, [], cwd=self._stack.enter_context(tempfile.TemporaryDirectory("web2code")))
            return
        words, descriptors = bubblewrap.command(config, given.shown)
        reading, writing = os.pipe()
        with os.fdopen(reading, "rb") as about:
            try:
                descriptors.append(writing)
                popen([*words, "--info-fd", str(writing), *supervisor], descriptors, **bubblewrap.identity())
            finally:
                for descriptor in descriptors:
                    os.close(descriptor)
            if first := json.loads(about.read() or "{}").get("child-pid"):
                self._root = Path(f"/proc/{first}/root")

    def _limits(self) -> dict[str, int]:
        config = self._config
        # Twice the limit, since programs reserve more than they touch. The watchdog keeps the limit itself.
        limits = {
            "RLIMIT_DATA": config.memory_mb << 21,
            "RLIMIT_FSIZE": config.disk_mb << 20,
            "RLIMIT_CORE": 0,
        }
        if self._isolated:
            limits |= {
                "RLIMIT_NPROC": config.processes * _THREADS_PER_PROCESS,
                "RLIMIT_NOFILE": min(_MOST_OPEN_FILES, resource.getrlimit(resource.RLIMIT_NOFILE)[1]),
            }
        else:
            # The watchdog can't tell which processes are the site's, so each gets the whole allowance.
            limits["RLIMIT_CPU"] = math.ceil(config.cpu_seconds)
        return limits

    def _processes(self) -> list[Path]:
        """Their folders in /proc. Without isolation, none is known."""
        return [each for each in (self._root / "proc").iterdir() if each.name.isdigit()] if self._root else []

    def _excess(self, deadline: float) -> str:
        config = self._config
        if time.monotonic() > deadline:
            return f"ran for over {config.life_seconds:g} s"
        if self._written > config.output_mb << 20:
            return f"printed over {config.output_mb} MB"
        if not (root := self._root):
            return ""
        processes = self._processes()
        if self._clock.seconds(processes) > config.cpu_seconds:
            return f"used over {config.cpu_seconds:g} s of CPU time"
        if len(processes) > config.processes:
            return f"ran over {config.processes} processes"
        if resident_bytes(processes) > config.memory_mb << 20:
            return f"used over {config.memory_mb} MB of memory"
        if sum(files_on(root / folder[1:]) for folder in bubblewrap.WRITABLE) > _MOST_FILES:
            return f"made over {_MOST_FILES:,} files"
        return ""

    def _read(self, output: IO[bytes]) -> None:
        with output:
            while chunk := os.read(output.fileno(), 1 << 16):
                self._written += len(chunk)
                self._tail = (self._tail + chunk)[-MAX_LOG_CHARS:]

    def _kill(self) -> None:
        if self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def _end(self, reader: threading.Thread) -> None:
        self._kill()
        self._process.wait()
        reader.join(_ANSWER_SECONDS if self._isolated else 1)


def _pack(files: Workspace, at_home: Mapping[str, bytes], pipe: IO[bytes]) -> None:
    with tarfile.open(fileobj=pipe, mode="w|") as archive:
        for path, data in *files.items(), *((f"/{name}", each) for name, each in at_home.items()):
            # Outside the site's folder, which needs the room for its contents.
            member = tarfile.TarInfo(f"/{OWN}/{path}" if path == ARCHIVE else path)
            # Bash takes a carriage return or a byte order mark for part of a command.
            script = (
                data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n") if path.endswith(".sh") else data
            )
            member.size = len(script)
            archive.addfile(member, io.BytesIO(script))
