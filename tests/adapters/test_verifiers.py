import asyncio
import json
import subprocess
import sys
from pathlib import Path

import pytest
import verifiers.v1 as vf
from adapters.playing import (
    DEBUG,
    ENV,
    GARBAGE,
    MICRO,
    SITE,
    SMALL_MODEL,
    TOO_LONG,
    broken,
    completion,
    pictures,
    played,
    received,
)

from web2code_gym import Episode, task_rows


@pytest.fixture
def play(server, tmp_path, monkeypatch):
    """Plays the first task, and gives verifiers' episode."""
    monkeypatch.setattr("verifiers.v1.runtimes.subprocess.CACHE_DIR", tmp_path)

    def run(*script, env_id=MICRO, episodes=False, prompt=None, model="scripted", url=server.url, **options):
        server.playing(*(completion(each) if isinstance(each, str) else each for each in script))
        tasks = {
            "env_id": env_id,
            "episodes": episodes,
            "count": 1,
            "env": ENV[env_id],
            "prompt": prompt or {},
        }
        config = vf.resolve_env_config({"taskset": {"id": "web2code-verifiers", **tasks}, **options})
        assert config.agent.runtime.type == "subprocess"
        env = vf.load_environment(config)
        client = vf.EvalClientConfig(base_url=url, api_key_var="LOCAL_API_KEY")
        context = vf.ModelContext(model, client, vf.SamplingConfig(max_tokens=12, temperature=0))

        async def episode():
            async with env.serving():
                return await env.run_episode(next(iter(env.taskset)), context)

        return asyncio.run(episode())

    return run


def trace_of(episode):
    [trace] = episode.traces
    assert episode.ok, (episode.errors, trace.errors)
    return trace


def test_the_command_scores_each_turn_and_the_server_gets_its_pictures(server, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    rows = list(task_rows(MICRO, count=2, env=ENV[MICRO]))
    server.playing(completion(rows[0].answer), completion(GARBAGE))
    command = [
        Path(sys.executable).with_name("vf-eval"),
        "web2code-verifiers",
        "--no-push",
        "--no-rich",
        "-c",
        "1",
    ]
    command += ["--env.taskset.env-id", MICRO, "--env.taskset.count", "2"]
    command += ["--env.taskset.env", json.dumps(ENV[MICRO]), "--model", "scripted"]
    command += ["--client.base-url", server.url, "--client.api-key-var", "LOCAL_API_KEY"]
    subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.DEVNULL)

    lines = next(tmp_path.glob("outputs/*/traces.jsonl")).read_text().splitlines()
    right, wrong = (trace_of(vf.WireEpisode.model_validate_json(line)) for line in lines)
    assert (right.reward, wrong.reward) == (1, -1)
    assert right.agent.runtime.type == "subprocess"
    assert right.metrics["progress"] == 1 and any(name.startswith("dimensions/") for name in right.metrics)
    assert wrong.info["web2code"]["feedback"] and not wrong.metrics["applied"]
    assert [received(each) for each in server.requests] == [[list(row.message.parts)] for row in rows]
    assert all(len(pictures(row.message.parts)) == 2 for row in rows)
    assert not any("tools" in each for each in server.requests)


@pytest.mark.parametrize("episodes", [False, True])
@pytest.mark.parametrize("env_id", [MICRO, SITE, DEBUG])
def test_the_oracle_earns_1_and_garbage_less_than_0(play, env_id, episodes):
    assert trace_of(play(*played(env_id).answers, env_id=env_id, episodes=episodes)).reward == 1
    assert trace_of(play(GARBAGE, env_id=env_id, episodes=episodes)).reward < 0


@pytest.mark.parametrize("env_id", [MICRO, SITE, DEBUG])
def test_each_turn_adds_what_the_episode_shows(play, server, env_id):
    wanted = played(env_id, GARBAGE)
    trace = trace_of(play(*wanted.answers, env_id=env_id, episodes=True))
    assert len(wanted.shown) > 1
    assert list(map(received, server.requests)) == [wanted.shown[: n + 1] for n in range(len(wanted.shown))]
    assert trace.reward == wanted.reward and trace.metrics["finished"]
    assert len(trace.branches) == 1, "a trainer would split the episode"


def test_a_system_prompt_is_sent_once(play, server, tmp_path):
    (tmp_path / "system.txt").write_text("Be brief.")
    tasks = {"id": "web2code-verifiers", "episodes": True, "count": 1, "env": ENV[MICRO]}
    trace_of(play(GARBAGE, taskset={**tasks, "system_prompt": tmp_path / "system.txt"}))
    assert [each["role"] for each in server.requests[1]["messages"]] == [
        "system",
        "user",
        "assistant",
        "user",
    ]


@pytest.mark.parametrize("episodes", [False, True])
def test_an_answer_that_was_cut_off_is_refused(play, episodes):
    trace = trace_of(play(completion(played(MICRO).answers[0], "length"), episodes=episodes))
    assert trace.reward == -1 and "token limit" in json.dumps(trace.info)


@pytest.mark.parametrize("options", [{"agent": {"max_turns": 1}}, {}], ids=["limit", "context"])
def test_turns_that_a_limit_leaves_unanswered_count_as_invalid(play, options):
    first = played(MICRO).answers[0]
    trace = trace_of(play(first, TOO_LONG, episodes=True, **options))
    assert trace.reward == played(MICRO, first, give_up=True).reward < 1


@pytest.mark.parametrize("episodes", [False, True])
def test_our_fault_fails_the_episode_and_records_no_reward(play, monkeypatch, episodes):
    monkeypatch.setattr("web2code_gym.adapters.verifiers.score", broken)
    monkeypatch.setattr(Episode, "step", broken)
    episode = play(GARBAGE, episodes=episodes)
    [trace] = episode.traces
    assert not episode.ok and not trace.ok and not any(trace.rewards.values())
    assert "Chromium is gone" in trace.last_error.message


@pytest.mark.parametrize("episodes", [False, True])
def test_a_passing_fault_of_the_server_is_retried_and_a_lasting_one_is_no_reward(play, episodes):
    assert trace_of(play(503, *played(MICRO).answers, episodes=episodes)).reward == 1
    episode = play(401, episodes=episodes)
    assert not episode.ok and not any(episode.traces[0].rewards.values())


def test_scoring_that_times_out_fails_the_episode(play):
    episode = play(played(MICRO).answers[0], agent={"timeout": {"scoring": 1e-6}})
    assert not episode.ok and "not scored in time" in episode.errors[0].message


def test_another_environment_plays_single_answers_and_refuses_episodes(play):
    other = {"id": "best-of-n", "n": 2, "agent": {"runtime": {"type": "subprocess"}}}
    assert [trace.reward for trace in play(GARBAGE, played(MICRO).answers[0], **other).traces] == [-1, 1]
    episode = play(GARBAGE, episodes=True, **other)
    assert not episode.ok and "Leave out --env.id" in episode.traces[0].last_error.message


def test_a_real_model_answers_otherwise_when_the_pictures_are_blank(play, small_model):
    options = {"model": SMALL_MODEL, "url": small_model, "episodes": True}
    seeing, blind = (
        trace_of(play(prompt={"brief": True, "blank": each}, **options)) for each in (False, True)
    )
    assert seeing.metrics["answers"] == blind.metrics["answers"] == 2
    assert seeing.task.data.prompt_text == blind.task.data.prompt_text
    assert seeing.assistant_messages[0].content != blind.assistant_messages[0].content
