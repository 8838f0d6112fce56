"""Real Ray, always in a process of its own."""

import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from running import MICRO, command, config, logged_episodes, results, summary

from web2code_gym.training.rollouts.runner import roll_out
from web2code_gym.training.rollouts.worker import Worker

EPISODES = 16
WORKER = f"ray::{Worker.__name__}"
LOOPBACK = {**os.environ, "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
CLI = "from web2code_gym.cli import app; app()"
PLACES = """
import asyncio, json, os, sys, ray
from contextlib import ExitStack
from web2code_gym.training.run_config import RunConfig
from web2code_gym.training.rollouts import cluster, launch

class Placed(launch.LazyEngine):
    def place(self):
        return ray.get_runtime_context().get_node_id(), os.environ["CUDA_VISIBLE_DEVICES"]

launch.LazyEngine = Placed
engine, resources = {"name": "vllm", "replicas": 2}, {"workers": 1}
config = RunConfig(env_id="MTWeb2Code-micro-v0", policy="m", engine=engine, resources=resources)
with cluster.connected(sys.argv[1], 0), ExitStack() as stack:
    places = [asyncio.run(call("place")) for call in launch.start_engines(config, stack)]
    print(json.dumps([places, [node["NodeID"] for node in ray.nodes() if node["Resources"].get("GPU")]]))
"""
RESTARTS = """
import asyncio, os
from web2code_gym.training.rollouts import cluster, pool

class Holder:
    def __init__(self, held):
        self.held = held

    def machine(self):
        return len(self.held)

    def pid(self):
        return os.getpid()

async def main(workers):
    with workers.assign() as seat:
        first = await workers.call(seat, Holder.pid)
        await asyncio.sleep(2)  # Ray frees what it no longer needs in the background.
        os.kill(first, 9)
        assert await workers.call(seat, Holder.pid) != first and await workers.machine() == 3_000_000

with cluster.connected(None, 1), cluster.in_actor(Holder, bytes(3_000_000)) as call:
    asyncio.run(main(pool.Pool([call])))
"""


@pytest.fixture(scope="module")
def expected(shop_tasks, tmp_path_factory):
    same = config(shop_tasks, env={"reward": "guarded"}, episodes=EPISODES, group=2)
    return results(roll_out(same, tmp_path_factory.mktemp("local")).folder)


def evaluation(tasks, out, *more):
    options = ["--reward", "guarded", "--episodes", EPISODES, "--group", 2, "--set", "resources.in_flight=4"]
    return command("eval", MICRO, "--policy", "random", "--tasks", tasks, "--out", out, *options, *more)


@contextmanager
def started(arguments, **options):
    process = psutil.Popen(arguments, **options)
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def wait_for(process, out, count):
    while len(logged_episodes(out)) < count:
        assert process.poll() is None
        time.sleep(0.05)


def named(process, start):
    def command_line(child):
        with suppress(psutil.Error):
            return " ".join(child.cmdline())
        return ""

    return [child for child in process.children(recursive=True) if start in command_line(child)]


def test_one_worker_scores_as_none_does_and_listens_on_loopback(shop_tasks, tmp_path, expected):
    # As when TRL imports vLLM, which imports Ray.
    _, *arguments = evaluation(shop_tasks, tmp_path, "--workers", 1)
    with started([sys.executable, "-c", f"import ray; {CLI}", *arguments]) as driver:
        wait_for(driver, tmp_path, 1)
        family = [driver, *driver.children(recursive=True)]
        hosts = set()
        for process in family:
            with suppress(psutil.NoSuchProcess):
                hosts |= {each.laddr.ip for each in process.net_connections() if each.status == "LISTEN"}
        assert driver.wait() == 0
    assert hosts and hosts <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    assert results(tmp_path) == expected


def test_two_workers_do_too_while_a_browser_a_worker_and_the_driver_are_killed(
    shop_tasks, tmp_path, expected
):
    arguments = evaluation(shop_tasks, tmp_path, "--workers", 2)
    with started(arguments) as driver:
        wait_for(driver, tmp_path, 1)
        # The first of them may be only the shell that starts Chromium.
        os.killpg(os.getpgid(named(driver, "--remote-debugging-pipe")[0].pid), signal.SIGKILL)
        wait_for(driver, tmp_path, 3)
        named(driver, WORKER)[0].kill()
        wait_for(driver, tmp_path, 9)
        family = driver.children(recursive=True)
        assert named(driver, "Agent")
        driver.kill()
    _, alive = psutil.wait_procs(family, 30)
    assert [each.cmdline() for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
    before = (tmp_path / "log.jsonl").read_bytes().rpartition(b"\n")[0]
    assert b'"type":"error"' not in before and len(logged_episodes(tmp_path)) < EPISODES

    subprocess.run(arguments, check=True)
    assert (tmp_path / "log.jsonl").read_bytes().startswith(before)
    assert logged_episodes(tmp_path) == list(range(EPISODES)) and results(tmp_path) == expected


def test_a_worker_with_a_large_task_set_is_restarted():
    ended = subprocess.run([sys.executable, "-c", RESTARTS], capture_output=True, text=True)
    assert ended.returncode == 0 and "restart will fail" not in ended.stdout + ended.stderr, ended.stderr


@pytest.mark.slow
def test_the_only_worker_is_waited_for_and_ctrl_c_ends_the_run_cleanly(shop_tasks, tmp_path, expected):
    with started(
        evaluation(shop_tasks, tmp_path, "--workers", 1), stderr=subprocess.PIPE, text=True
    ) as driver:
        wait_for(driver, tmp_path, 1)
        named(driver, WORKER)[0].kill()
        wait_for(driver, tmp_path, 7)
        driver.send_signal(signal.SIGINT)
        said = driver.stderr.read()
        assert driver.wait() == 130 and "resumes" in said and "Traceback" not in said and "failed" not in said
    assert all(each in expected for each in results(tmp_path))


@pytest.mark.slow
def test_a_cluster_of_two_nodes(shop_tasks, tmp_path, expected):
    script = Path(__file__).with_name("two_nodes.py")
    with psutil.Popen(
        [sys.executable, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as nodes:
        address, out = nodes.stdout.readline().strip(), tmp_path / "run"
        assert address.startswith("127.0.0.1:")

        tasks = shutil.copytree(shop_tasks, tmp_path / "tasks")
        with started(evaluation(tasks, out, "--workers", 2, "--address", address), env=LOOPBACK) as driver:
            while not (out / "blobs").exists():
                assert driver.poll() is None
                time.sleep(0.05)
            # From here on, no node has the pages on its disk.
            shutil.rmtree(tasks / "pages")
            assert len({worker.ppid() for worker in named(nodes, WORKER)}) == 2
            assert driver.wait() == 0
        assert results(out) == expected and summary(out)["errors"] == 0

        printed = subprocess.check_output([sys.executable, "-c", PLACES, address], env=LOOPBACK)
        places, [with_gpus] = json.loads(printed.splitlines()[-1])
        assert sorted(places) == [[with_gpus, "0"], [with_gpus, "1"]]

        _, *too_many = evaluation(shop_tasks, tmp_path / "more", "--workers", 3, "--address", address)
        impatient = f"from web2code_gym.training.rollouts import cluster; cluster.GROWTH_SECONDS = 2; {CLI}"
        refused = subprocess.run(
            [sys.executable, "-c", impatient, *too_many], env=LOOPBACK, capture_output=True
        )
        assert refused.returncode == 1 and b"needs 3 CPUs" in refused.stderr and b"not grow" in refused.stderr


@pytest.mark.parametrize("autoscaler", [pytest.param("v1", marks=pytest.mark.slow), "v2"])
def test_an_autoscaling_cluster_grows_for_the_workers(shop_tasks, tmp_path, expected, autoscaler):
    script = Path(__file__).with_name("autoscaling.py")
    env = LOOPBACK | {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex()}
    with psutil.Popen(
        [sys.executable, script, autoscaler],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=env,
    ) as head:
        address = head.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        arguments = evaluation(shop_tasks, tmp_path, "--workers", 1, "--address", address, "--episodes", 2)
        ended = subprocess.run(arguments, env=env, capture_output=True, text=True)
    assert ended.returncode == 0 and "the Ray cluster has 0. Waiting" in ended.stderr, ended.stderr
    assert results(tmp_path) == expected[:2]


@pytest.mark.slow
def test_a_ray_of_our_own_is_not_waited_for(tmp_path):
    options = "--policy", "m", "--engine", "vllm", "--workers", 1, "--set", "engine.replicas=99"
    ended = subprocess.run(
        command("eval", MICRO, "--out", tmp_path, *options), capture_output=True, text=True
    )
    assert ended.returncode == 1 and "needs 99 GPUs" in ended.stderr and "Waiting" not in ended.stderr
