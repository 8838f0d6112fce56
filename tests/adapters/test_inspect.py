import json
import subprocess
import sys
from pathlib import Path

import inspect_ai
import pytest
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
from inspect_ai.log import read_eval_log

from web2code_gym import Episode, task_rows


@pytest.fixture
def evaluate(server, tmp_path, monkeypatch):
    monkeypatch.setenv("LOCAL_API_KEY", "none")

    def run(*script, env_id=MICRO, episodes=False, prompt=None, model="scripted", url=server.url, **options):
        server.playing(*(completion(each) if isinstance(each, str) else each for each in script))
        [log] = inspect_ai.eval(
            "web2code_gym/web2code",
            task_args={
                "env_id": env_id,
                "episodes": episodes,
                "count": 1,
                "env": ENV[env_id],
                "prompt": prompt,
            },
            model=f"openai-api/local/{model}",
            model_base_url=url,
            log_dir=str(tmp_path),
            display="none",
            **{"max_samples": 1, "max_retries": 0, **options},
        )
        return log

    return run


def score_of(log):
    assert log.status == "success", log.error
    [score] = log.samples[0].scores.values()
    return score


def test_the_command_scores_each_turn_and_the_server_gets_its_pictures(server, tmp_path, monkeypatch):
    monkeypatch.setenv("LOCAL_API_KEY", "none")
    rows = list(task_rows(MICRO, count=2, env=ENV[MICRO]))
    server.playing(completion(rows[0].answer), completion(GARBAGE))
    command = [
        Path(sys.executable).with_name("inspect"),
        "eval",
        "web2code_gym/web2code",
        "--max-samples",
        "1",
    ]
    command += ["-T", f"env_id={MICRO}", "-T", "count=2", "-T", f"env={json.dumps(ENV[MICRO])}"]
    command += ["--model", "openai-api/local/scripted", "--model-base-url", server.url, "--display", "none"]
    subprocess.run(command, cwd=tmp_path, check=True)

    log = read_eval_log(next(tmp_path.glob("logs/*.eval")))
    right, wrong = (sample.scores["answer_reward"] for sample in log.samples)
    assert (right.value, wrong.value, log.results.scores[0].metrics["mean"].value) == (1, -1, 0)
    assert right.metadata["progress"] == 1 and right.metadata["dimensions"]
    assert wrong.explanation and not wrong.metadata["applied"]
    assert [received(each) for each in server.requests] == [[list(row.message.parts)] for row in rows]
    assert all(len(pictures(row.message.parts)) == 2 for row in rows)


@pytest.mark.parametrize("episodes", [False, True])
@pytest.mark.parametrize("env_id", [MICRO, SITE, DEBUG])
def test_the_oracle_earns_1_and_garbage_less_than_0(evaluate, env_id, episodes):
    assert score_of(evaluate(*played(env_id).answers, env_id=env_id, episodes=episodes)).value == 1
    assert score_of(evaluate(GARBAGE, env_id=env_id, episodes=episodes)).value < 0


@pytest.mark.parametrize("env_id", [MICRO, SITE, DEBUG])
def test_each_turn_adds_what_the_episode_shows(evaluate, server, env_id):
    wanted = played(env_id, GARBAGE)
    score = score_of(evaluate(*wanted.answers, env_id=env_id, episodes=True))
    assert len(wanted.shown) > 1
    assert list(map(received, server.requests)) == [wanted.shown[: n + 1] for n in range(len(wanted.shown))]
    assert score.value == wanted.reward and score.metadata["finished"]
    assert [step["applied"] for step in score.metadata["steps"]] == [False] + [True] * len(wanted.shown[1:])


@pytest.mark.parametrize("episodes", [False, True])
def test_an_answer_that_was_cut_off_is_refused(evaluate, episodes):
    score = score_of(evaluate(completion(played(MICRO).answers[0], "length"), episodes=episodes))
    assert score.value == -1 and "token limit" in json.dumps(score.metadata)


@pytest.mark.parametrize("options", [{"message_limit": 3}, {}], ids=["limit", "context"])
def test_turns_that_a_limit_leaves_unanswered_count_as_invalid(evaluate, options):
    first = played(MICRO).answers[0]
    score = score_of(evaluate(first, TOO_LONG, episodes=True, **options))
    assert score.value == played(MICRO, first, give_up=True).reward < 1


@pytest.mark.parametrize("episodes", [False, True])
@pytest.mark.parametrize("options", [{}, {"fail_on_error": False, "score_on_error": True}])
def test_our_fault_is_an_error_and_no_score(evaluate, monkeypatch, episodes, options):
    monkeypatch.setattr("web2code_gym.adapters.inspect.score", broken)
    monkeypatch.setattr(Episode, "step", broken)
    log = evaluate(GARBAGE, episodes=episodes, **options)
    [sample] = log.samples
    assert sample.error and not sample.scores
    assert log.status == ("success" if options else "error")


def test_a_real_model_answers_otherwise_when_the_pictures_are_blank(evaluate, small_model):
    options = {"model": SMALL_MODEL, "url": small_model, "max_tokens": 12, "temperature": 0, "episodes": True}
    logs = [evaluate(prompt={"brief": True, "blank": blank}, **options) for blank in (False, True)]
    assert [score_of(log).metadata["answers"] for log in logs] == [2, 2]
    seeing, blind = (log.samples[0].messages for log in logs)
    assert seeing[0].text == blind[0].text and seeing[1].text != blind[1].text
