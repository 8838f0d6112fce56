"""Runs without Ray."""

import asyncio
import subprocess
import sys

import pytest
from running import MICRO, config, logged_episodes, results, summary, web2code

from web2code_gym import ModelError, RunError
from web2code_gym.models.replies import Answer, read_finish
from web2code_gym.training import chat_messages
from web2code_gym.training.messages import openai_messages
from web2code_gym.training.policies.batching import BatchedPolicy
from web2code_gym.training.policies.policy import Request
from web2code_gym.training.rollouts.pool import Pool, WorkerLost
from web2code_gym.training.rollouts.runner import roll_out
from web2code_gym.training.rollouts.worker import Machine
from web2code_gym.workspace import apply_patch


def served(server, tasks, out, *more):
    return web2code(
        "eval", MICRO, "--policy", "m", "--base-url", server.url, "--tasks", tasks, "--out", out, *more
    )


def test_a_run_is_what_the_environment_and_chat_messages_give(shop_tasks, tmp_path, make):
    arguments = {"reward": "guarded", "attempts": 2, "excerpt": 900, "invalid_penalty": 0.1}
    run = roll_out(config(shop_tasks, env=arguments, episodes=2, prompt={"history": "full"}), tmp_path)
    env = make(**arguments)
    for episode in run.episodes():
        (seen, _), earlier = env.reset(options={"task": episode.task}), []
        for step in episode.steps:
            assert openai_messages(run.blobs.chat(step.prompt)) == chat_messages(
                seen, earlier, history="full"
            )
            earlier.append((seen, step.answer))
            before = env.unwrapped.state().current
            assert apply_patch(before, step.oracle_patch) == apply_patch(
                before, env.unwrapped.oracle_action()
            )
            seen, reward, ended, _, info = env.step(step.answer)
            assert (reward, info["score"], ended) == (
                step.reward,
                step.info["score"],
                step is episode.steps[-1],
            )
            assert apply_patch(before, step.patch).html == seen["html"] != before.html
        assert len(episode.steps) == 6


def test_the_oracle_scores_1_without_importing_ray(shop_tasks, tmp_path):
    script = "import sys; sys.modules['ray'] = None; from web2code_gym.cli import app; app()"
    arguments = ["eval", MICRO, "--policy", "oracle", "--tasks", shop_tasks, "--out", tmp_path]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True)
    assert [summary(tmp_path)[key] for key in ("score", "reward", "episodes", "errors")] == [1, 1, 4, 0]


def test_groups_share_a_first_question_and_many_wait_at_once(shop_tasks, tmp_path):
    asked, waiting, full = [], [], asyncio.Event()

    async def patient(question):
        asked.append((question.step, question.episodes))
        waiting.extend(question.episodes)
        if len(waiting) >= 6:
            full.set()
        await full.wait()
        return [Answer("")] * len(question.episodes)

    run = roll_out(
        config(shop_tasks, group=3, env={"turns": 2}, resources={"in_flight": 7}), tmp_path, policy=patient
    )
    assert asked[:2] == [(0, (0, 1, 2)), (0, (3, 4, 5))] and asked[2][0] == 1
    tasks = [episode.task for episode in run.episodes()]
    assert sorted(tasks[::3]) == [0, 1, 2, 3] and tasks[::3] == tasks[1::3] == tasks[2::3]


def test_a_flaky_server_loses_nothing(server, shop_tasks, tmp_path):
    server.playing("a", 429, 500, None, "b", 500, 500, 500, 429, "c")
    result = served(server, shop_tasks, tmp_path / "run", "--set", "server={timeout: 1, retries: 1}")
    assert result.exit_code == 0 and logged_episodes(tmp_path / "run") == [0, 1, 2, 3]
    assert summary(tmp_path / "run")["outcomes"]["invalid"] == 12


def test_failures_are_no_scores_and_are_played_again(server, shop_tasks, tmp_path):
    out, one_by_one = tmp_path / "run", ["--set", "resources.in_flight=1", "--set", "server.patience=0"]
    server.playing(*["no patch"] * 7, 500)
    result = served(server, shop_tasks, out, *one_by_one)
    assert result.exit_code == 1 and "status 500" in result.output
    assert (summary(out)["episodes"], summary(out)["errors"]) == (2, 2) and len(kept := results(out)) == 2
    server.playing("other words")
    assert served(server, shop_tasks, out).exit_code == 0
    assert logged_episodes(out) == [0, 1, 2, 3] and summary(out)["errors"] == 0 and results(out)[:2] == kept


def test_a_run_that_only_fails_stops_early(server, shop_tasks, tmp_path):
    server.playing(404)
    result = served(server, shop_tasks, tmp_path / "run", "--episodes", 500)
    assert result.exit_code == 1 and "Stopped after 10" in result.output and len(server.requests) < 20


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--policy", "orcale"], "is not one of oracle"),
        (["--policy", "m", "--base-url", "localhost:8000"], "must be an address"),
        (["--policy", "noop", "--set", "env.histroy=golden"], "Did you mean 'history'"),
        (["--policy", "noop", "--set", "sampling.top_p=2"], "sampling.top_p"),
        (["--policy", "noop", "--set", "excerpt"], "KEY=VALUE"),
        (["--policy", "noop", "--address", "auto"], "--workers"),
        (["--policy", "noop", "--tasks", "missing"], "not a task set"),
    ],
)
def test_a_wrong_option_is_named_before_anything_is_written(tmp_path, arguments, message):
    result = web2code("eval", MICRO, "--out", tmp_path / "run", *arguments)
    assert result.exit_code == 1 and message in result.output and not (tmp_path / "run").exists()


def test_workers_that_render_differently_are_refused():
    def worker(version):
        return lambda method: asyncio.sleep(0, Machine(version, "fonts"))

    with pytest.raises(RunError, match="differ in Chromium"):
        asyncio.run(Pool([worker("155"), worker("156")]).machine())


def test_a_batch_survives_a_bad_prompt_and_the_death_of_its_engine(monkeypatch):
    monkeypatch.setattr("web2code_gym.training.policies.batching.RESTART_SECONDS", 0)
    sizes = []

    async def engine(requests):
        sizes.append(len(requests))
        if len(sizes) == 1:
            raise WorkerLost("killed")
        return [[Answer(str(6 // seeds[0]))] for _, seeds in requests]

    async def ask_all():
        policy = BatchedPolicy([engine], 4)
        asks = (policy(Request((), (seed,), (seed,), 0, None)) for seed in range(4))
        return await asyncio.gather(*asks, return_exceptions=True)

    failed, *answers = asyncio.run(ask_all())
    assert "ZeroDivisionError" in str(failed) and [each[0].text for each in answers] == ["6", "3", "2"]
    assert sizes[:2] == [4, 4]


@pytest.mark.parametrize("aborts", [2, 3])
def test_an_answer_that_an_engine_broke_off_is_asked_for_again_and_then_a_fault(aborts):
    reasons = iter(["abort"] * aborts + ["stop"])

    async def engine(requests):
        return [[Answer("whole", read_finish(next(reasons)))]]

    async def ask():
        asked = BatchedPolicy([engine], 4)(Request((), (0,), (0,), 0, None))
        return await asyncio.gather(asked, return_exceptions=True)

    [outcome] = asyncio.run(ask())
    assert outcome == [Answer("whole")] if aborts == 2 else isinstance(outcome, ModelError)
