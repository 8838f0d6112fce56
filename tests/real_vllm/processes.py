"""Starts real vLLM, and programs that use it."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

# A copy, since TRL leaves its rank and port in the variables of a process that it has run in.
ENVIRONMENT = {
    **os.environ,
    # On a CPU, vLLM would otherwise compile for minutes, and take most of the memory and all cores.
    "TORCHDYNAMO_DISABLE": "1",
    "VLLM_CPU_KVCACHE_SPACE": "1",
    "VLLM_CPU_OMP_THREADS_BIND": "nobind",
    "OMP_NUM_THREADS": "1",
    "VLLM_HOST_IP": "127.0.0.1",
    "MASTER_ADDR": "127.0.0.1",
    "GLOO_SOCKET_IFNAME": "lo",
    "VLLM_NO_USAGE_STATS": "1",
}


def program(name):
    return Path(sys.executable).with_name(name)


def run(*command, **options):
    subprocess.run(list(map(str, command)), env=ENVIRONMENT, check=True, **options)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(model, *options):
    """Yields the server's address, once it answers."""
    port = free_port()
    command = [program("vllm"), "serve", model, "--host", "127.0.0.1", "--port", str(port), "--enforce-eager"]
    # Its development mode has the routes that TRL needs, and the one that breaks answers off.
    server = subprocess.Popen(
        [*command, "--max-model-len", "4096", "--max-num-seqs", "8", "--enable-scale-out", *options],
        env=ENVIRONMENT | {"VLLM_SERVER_DEV_MODE": "1"},
        start_new_session=True,
    )
    try:
        while not _answers(address := f"http://127.0.0.1:{port}"):
            assert server.poll() is None, "vllm serve ended"
            time.sleep(0.5)
        yield address
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def _answers(address):
    with suppress(OSError), urlopen(f"{address}/health"):
        return True
    return False


def break_off_an_answer(address):
    """Waits until the server is writing one."""

    def running():
        with urlopen(f"{address}/metrics") as reply:
            return re.search(rb"^vllm:num_requests_running\S* [1-9]", reply.read(), re.M)

    while not running():
        time.sleep(0.05)
    for route in "pause?mode=abort", "resume":
        urlopen(f"{address}/{route}", b"").close()
