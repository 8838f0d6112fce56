"""`web2code openenv`, with OpenEnv's own client. `make test-openenv` runs these."""

import asyncio
import io
import re
import subprocess
from base64 import b64decode
from contextlib import contextmanager

import gymnasium
import numpy as np
import psutil
import pytest
from PIL import Image
from running import MICRO, command, web2code

openenv = pytest.importorskip("openenv.core")
httpx = pytest.importorskip("httpx")
SESSIONS = 3


@contextmanager
def serving(env_id, *sets):
    options = ["--port", 0, "--sessions", SESSIONS, *(part for each in sets for part in ("--set", each))]
    started = command("openenv", env_id, *options)
    with subprocess.Popen(started, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as server:
        try:
            found = (re.search(r"running on (http://127\.0\.0\.1:\d+)", line) for line in server.stderr)
            yield next(filter(None, found))[1], psutil.Process(server.pid)
        finally:
            server.terminate()
            server.communicate()


@pytest.fixture(scope="module")
def served(shop_tasks):
    with serving(MICRO, f"env.tasks={shop_tasks}", "env.invalid_penalty=1") as running:
        yield running


def client(url):
    return openenv.GenericEnvClient(base_url=url, message_timeout_s=200)


def decoded(png):
    return np.asarray(Image.open(io.BytesIO(b64decode(png))))


def wait_for_sessions_to_end(server):
    assert not psutil.wait_procs(server.children(recursive=True), timeout=20)[1]


def test_sessions_at_once_play_as_local_environments_do(served, make):
    (url, server), env, expected = served, make(invalid_penalty=1), []
    for task in range(SESSIONS):
        env.reset(options={"task": task})
        expected.append([])
        for turn in range(3):
            answer = "garbage \ud800" if turn == task else env.unwrapped.oracle_action()
            expected[task].append((answer, *env.step(answer)))

    async def play(task, all_in):
        async with client(url) as remote:
            assert (await remote.reset(task=task, episode_id=f"of {task}")).metadata["task"] == task
            await all_in.wait()
            for answer, observation, reward, ended, _, info in expected[task]:
                result = await remote.step({"text": answer})
                assert (result.reward, result.done) == (reward, ended)
                assert result.metadata["applied"] == info["applied"]
                assert result.observation["html"] == observation["html"]
                assert result.observation["box"] == observation["box"].tolist()
                assert np.array_equal(decoded(result.observation["screenshot"]), observation["screenshot"])
            assert await remote.state() == {"episode_id": f"of {task}", "step_count": 3}

    async def play_all():
        all_in = asyncio.Barrier(SESSIONS + 1)
        sessions = asyncio.gather(*(play(task, all_in) for task in range(SESSIONS)))
        while all_in.n_waiting < SESSIONS and not sessions.done():
            await asyncio.sleep(0.05)
        with pytest.raises(Exception, match=r"(?i)capacity"):
            async with client(url) as one_too_many:
                await one_too_many.reset()
        await asyncio.gather(all_in.wait(), sessions)

    asyncio.run(play_all())
    wait_for_sessions_to_end(server)


def test_a_mistake_is_named_and_leaves_the_session_usable(served):
    with client(served[0]).sync() as remote:
        with pytest.raises(RuntimeError, match="before calling env"):
            remote.step({"text": ""})
        with pytest.raises(RuntimeError, match="Unknown option 'tsak'"):
            remote.reset(tsak=1)
        assert remote.reset(seed=1).observation["html"] == remote.reset(seed=1).observation["html"]
        with pytest.raises(RuntimeError, match="An action is text, such as a patch, not int"):
            remote.step({"text": 5})
        assert remote.step({"text": ""}).reward < 0


def test_the_plain_routes_describe_it(served):
    url = served[0]
    assert httpx.get(f"{url}/metadata").json()["name"] == MICRO
    assert httpx.get(f"{url}/schema").json()["observation"]["properties"]["box"]["type"] == "array"
    alone = httpx.post(f"{url}/step", json={"action": {"text": ""}})
    assert alone.status_code == 409 and "/ws" in alone.text


def test_a_web_page_gets_no_session(served):
    from websockets import InvalidStatus
    from websockets.sync.client import connect

    with pytest.raises(InvalidStatus, match="403"):
        connect(served[0].replace("http", "ws") + "/ws", origin="https://page.invalid")


def test_a_site_is_built_through_it():
    with gymnasium.make("Vision2Web-L1-v0") as env:
        observation, _ = env.reset(seed=0)
        oracle = env.unwrapped.oracle_action()
    with serving("Vision2Web-L1-v0") as (url, _), client(url).sync() as remote:
        prototypes = remote.reset(seed=0).observation["prototypes"]
        assert [decoded(each).shape for each in prototypes] == [
            each.shape for each in observation["prototypes"]
        ]
        result = remote.step({"text": oracle})
    assert result.done and result.reward == result.metadata["vs"] >= 0.98


def test_a_count_in_an_observation_is_a_number():
    from web2code_gym.adapters.openenv import _type_of
    from web2code_gym.envs.debug.observation import observation_space

    assert [_type_of(observation_space()[name]) for name in ("step", "patched")] == [int, int]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Nothing-v0"], "There is no environment"),
        ([MICRO, "--set", "env.rewrad=paper"], "Did you mean 'reward'?"),
    ],
)
def test_a_wrong_option_is_refused_before_it_listens(arguments, message):
    result = web2code("openenv", *arguments)
    assert result.exit_code == 1 and message in result.output
