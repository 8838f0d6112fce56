"""SmolVLM as the policy. It is too small to mend a page, so its answers are checked for form."""

import os
import subprocess

import pytest
from models.small_model import MODEL, serving
from running import MICRO, command, summary

from web2code_gym.models.replies import Tokens
from web2code_gym.training.runs.log import Run

SMALL = ["--set", "env={excerpt: 200, turns: 1}", "--set", "sampling.max_tokens=5", "--set", "prompt.crop=20"]


def evaluate(tasks, out, *more):
    arguments = command("eval", MICRO, "--policy", MODEL, "--tasks", tasks, "--out", out, *SMALL, *more)
    subprocess.run(arguments, check=True, env={**os.environ, "HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"})
    return Run(out)


@pytest.mark.timeout(900)
def test_a_served_model_goes_through_ray_to_a_report(shop_tasks, tmp_path):
    with serving(0, "--max-model-len", "1000") as url:
        run = evaluate(
            shop_tasks, tmp_path / "run", "--base-url", url, "--episodes", 2, "--group", 2, "--workers", 1
        )
        evaluate(
            shop_tasks, tmp_path / "long", "--base-url", url, "--episodes", 1, "--set", "env.excerpt=null"
        )
    assert [bool(episode.steps[0].answer) for episode in run.episodes()] == [True, True]
    assert 0 < summary(run.folder)["score"] < 1 and MODEL in (run.folder / "report.html").read_text()
    assert summary(tmp_path / "long")["outcomes"]["overflow"] == 1


@pytest.mark.timeout(900)
@pytest.mark.slow
def test_transformers_in_an_engine_actor_gives_tokens_and_logprobs(shop_tasks, tmp_path):
    engine = (
        "engine={replicas: 1, gpus: 0, processor: {do_image_splitting: false}, options: {dtype: float32}}"
    )
    run = evaluate(
        shop_tasks, tmp_path, "--engine", "transformers", "--set", engine, "--episodes", 1, "--workers", 1
    )
    [step] = run.episode(0).steps
    tokens = Tokens.model_validate_json(run.blobs.part(step.tokens))
    assert step.answer and 0 < len(tokens.ids) == len(tokens.logprobs) <= 5 < 128 < len(tokens.prompt_ids)
    assert all(-10 < each < 0 for each in tokens.logprobs)
