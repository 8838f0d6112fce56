"""The first process inside a sandbox. The system's Python runs it, so it needs the standard library alone.

It unpacks the workspace from standard input, starts one command, and answers requests on a socket.
"""

import base64
import hashlib
import json
import os
import resource
import signal
import socket
import subprocess
import sys
import tarfile
import threading
from collections.abc import Iterator
from pathlib import Path

_SCRATCH = {"node_modules", "__pycache__", ".git", ".venv", "venv", ".cache"}


def unpack() -> None:
    with tarfile.open(fileobj=sys.stdin.buffer, mode="r|") as archive:
        for member in archive:
            # A name that begins with a slash is one of ours, and belongs in the home folder.
            file = Path(os.environ["HOME"] * member.name.startswith("/") + member.name)
            content = archive.extractfile(member)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.read() if content else b"")
            file.chmod(0o755)


def is_environment(folder: Path) -> bool:
    return os.access(folder / "pyvenv.cfg", os.F_OK)


def contents() -> Iterator[tuple[str, bytes]]:
    for folder, folders, names in os.walk("."):
        folders[:] = [each for each in set(folders) - _SCRATCH if not is_environment(Path(folder, each))]
        for file in (Path(folder, name) for name in names):
            if not file.is_symlink() and file.is_file() and os.access(file, os.R_OK):
                yield str(file), file.read_bytes()


def changes(before: dict[str, bytes]) -> bytes:
    found: dict[str, object] = dict.fromkeys(before)
    for path, data in contents():
        found[path] = base64.b64encode(data).decode()
        if before.get(path) == hashlib.sha256(data).digest():
            del found[path]
    return json.dumps(found).encode()


def reap(command: int, state: dict[str, int]) -> None:
    while True:
        try:
            pid, status = os.wait()
        except ChildProcessError:
            # Only a namespace's first process inherits all orphans, and so knows that none is left.
            state["idle"] = os.getpid() == 1
            return
        if pid == command:
            state["code"] = os.waitstatus_to_exitcode(status)


def main() -> None:
    order = json.loads(sys.argv[1])
    control = socket.socket(fileno=order["control"])
    unpack()
    before = {path: hashlib.sha256(data).digest() for path, data in contents()} if order["tracks"] else {}
    proxy = [socket.create_server(("127.0.0.1", order["proxy"]))] if order["proxy"] else []
    socket.send_fds(control, [b"ready"], [each.fileno() for each in proxy])

    def limit() -> None:
        Path("/proc/self/oom_score_adj").write_text("1000")
        for name, most in order["limits"].items():
            resource.setrlimit(getattr(resource, name), (most, most))

    # As the first process, it gets no signal from inside for which it has no handler.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    command = subprocess.Popen(order["command"], stdin=subprocess.DEVNULL, preexec_fn=limit)
    state: dict[str, int] = {}
    threading.Thread(target=reap, args=(command.pid, state), daemon=True).start()
    while request := control.recv(64):
        if request == b"state":
            control.send(json.dumps(state).encode())
        elif request == b"changes":
            ours, theirs = socket.socketpair()
            with ours, theirs:
                socket.send_fds(control, [b"here"], [theirs.fileno()])
                ours.sendall(changes(before))
        else:
            # A socket stays in the network namespace that it was made in, whoever connects it.
            with socket.socket(int(request)) as made:
                socket.send_fds(control, [b"here"], [made.fileno()])
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main()
