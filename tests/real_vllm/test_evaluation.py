"""`web2code eval` on real vLLM, served and in process."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from real_vllm.processes import break_off_an_answer, program, run
from real_vllm.tiny_models import ANSWERS
from running import MICRO, summary
from transformers import AutoProcessor

from web2code_gym.models import Endpoint
from web2code_gym.models.replies import Tokens
from web2code_gym.models.sampling import Sampler
from web2code_gym.training import chat_messages
from web2code_gym.training.runs.log import Run

SMALL = ["--set=env={excerpt: 400, turns: 2}", "--set=sampling.max_tokens=5", "--set=prompt.crop=20"]
pytestmark = pytest.mark.timeout(1500)


def evaluate(model, tasks, out, *more):
    run(program("web2code"), "eval", MICRO, "--policy", model, "--tasks", tasks, "--out", out, *SMALL, *more)
    assert summary(out)["errors"] == 0
    log = Run(out)
    steps = [step for episode in log.episodes() for step in episode.steps]
    return [(step, step.tokens and Tokens.model_validate_json(log.blobs.part(step.tokens))) for step in steps]


def test_a_served_model_gives_groups_with_their_tokens(smolvlm, smolvlm_server, shop_tasks, tmp_path):
    options = "--base-url", f"{smolvlm_server}/v1", "--episodes", 2, "--group", 2, "--workers", 1
    steps = evaluate(smolvlm, shop_tasks, tmp_path, *options)
    picture = AutoProcessor.from_pretrained(smolvlm).image_token_id
    assert len({step.answer for step, _ in steps}) == len(steps) == 4
    for step, tokens in steps:
        assert step.finish == "length" and len(tokens.ids) == len(tokens.logprobs) == 5
        assert picture in tokens.prompt_ids


def test_a_prompt_that_is_too_long_for_the_server_is_an_overflow(smolvlm, smolvlm_server, tmp_path):
    command = program("web2code"), "eval", MICRO, "--policy", smolvlm, "--out", tmp_path, "--episodes", 1
    run(*command, "--base-url", f"{smolvlm_server}/v1", "--set=env.turns=1")
    assert summary(tmp_path)["outcomes"]["overflow"] == 1 and summary(tmp_path)["errors"] == 0


def test_an_answer_that_the_server_broke_off_is_asked_for_again(
    smolvlm, smolvlm_server, shop_tasks, tmp_path
):
    options = "--base-url", f"{smolvlm_server}/v1", "--episodes", 1, "--set=env.turns=1"
    with ThreadPoolExecutor() as thread:
        asked = thread.submit(
            evaluate, smolvlm, shop_tasks, tmp_path, *options, "--set=sampling.max_tokens=1000"
        )
        break_off_an_answer(smolvlm_server)
    [(step, tokens)] = asked.result()
    assert step.finish == "length" and len(tokens.ids) == 1000


def test_the_server_reads_each_kind_of_request_as_it_was_meant(smolvlm, smolvlm_server, make):
    def as_read(messages, seeds=(1,), temperature=0, **changes):
        how = {"temperature": temperature, "max_tokens": 256}
        endpoint = Endpoint(model=str(smolvlm), base_url=f"{smolvlm_server}/v1", **how)
        body = Sampler(endpoint, top_p=0.9, tokens=True, patience=0).request(messages, seeds) | changes
        headers = {"Content-Type": "application/json"}
        request = Request(f"{endpoint.base_url}/chat/completions/render", json.dumps(body).encode(), headers)
        with urlopen(request) as reply:
            taken = json.load(reply)["sampling_params"]
        return taken.get("n", 1), taken["seed"], taken["max_tokens"], taken["logprobs"] is not None

    seen, _ = make(excerpt=400).reset(seed=0)
    earlier = [(seen, "An answer with <image> in it.")]
    assert as_read(chat_messages(seen), (7, 8, 9), 1) == (3, 7, 256, True)
    for style in {"crop": 0, "max_pixels": 40_000}, {"history": "text"}, {"history": "full"}:
        assert as_read(chat_messages(seen, earlier, **style)) == (1, 1, 256, True)
    with pytest.raises(HTTPError):
        as_read(chat_messages(seen), top_p=7)


@pytest.mark.parametrize("replicas", [0, 1])
def test_the_engine_in_the_driver_and_in_an_actor(qwen, shop_tasks, tmp_path, replicas):
    engine = f"--set=engine={{replicas: {replicas}, gpus: 0, options: {{max_model_len: 4096}}}}"
    options = "--engine", "vllm", engine, "--episodes", 6, "--group", 6, "--workers", 1
    steps = evaluate(qwen, shop_tasks, tmp_path, *options)
    assert len(steps) == 12 and {step.answer for step, _ in steps} == set(ANSWERS)
    assert all(step.finish == "stop" and len(tokens.logprobs) == 2 for step, tokens in steps)
    assert 0 < summary(tmp_path)["outcomes"]["invalid"] < 12
