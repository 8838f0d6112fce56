import asyncio
import json

import pytest

from web2code_gym import ModelError
from web2code_gym.models.sampling import Sampler

ASK = [{"role": "user", "content": "Mend it."}]


def sample(endpoint, *asks, patience=5, top_p=1):
    async def each_in_turn():
        sampler = Sampler(endpoint, top_p=top_p, tokens=True, patience=patience)
        try:
            return [await sampler.sample(ASK, seeds) for seeds in asks]
        finally:
            await sampler.close()

    return asyncio.run(each_in_turn())


def test_a_group_is_one_request_with_its_tokens(server):
    def as_vllm(request):
        logprobs = {"content": [{"token": "a", "logprob": -0.5}]}
        choices = [
            {
                "message": {"content": str(i)},
                "finish_reason": "length",
                "token_ids": [i],
                "logprobs": logprobs,
            }
            for i in range(request["n"])
        ]
        return json.dumps({"choices": choices, "prompt_token_ids": [7, 8]}).encode()

    [answers] = sample(server.playing(as_vllm, temperature=1), [5, 6, 7])
    assert [(each.text, each.finish) for each in answers] == [(text, "length") for text in "012"]
    assert answers[2].tokens.model_dump() == {"prompt_ids": [7, 8], "ids": [2], "logprobs": [-0.5]}
    assert [each["messages"] for each in server.requests] == [ASK]


def test_a_server_that_ignores_n_is_asked_for_the_rest(server):
    [answers] = sample(server.playing(lambda request: str(request["seed"]), temperature=1), [5, 6, 7])
    assert [each.text for each in answers] == ["5", "6", "7"]


def test_greedy_answers_are_asked_for_once(server):
    [answers] = sample(server.playing("same"), [5, 6])
    assert [each.text for each in answers] == ["same"] * 2
    assert ["n" in each for each in server.requests] == [False]


def test_a_models_own_sampling_defaults_are_overridden(server):
    sample(server.playing("fine", temperature=1), [1])
    assert [server.requests[0][name] for name in ("top_p", "top_k", "repetition_penalty")] == [1, -1, 1]


def test_a_top_p_that_was_asked_for_is_never_given_up(server):
    refusing = server.playing(
        lambda r: (400, "Unsupported: top_p") if "top_p" in r else "fine", temperature=1
    )
    assert sample(refusing, [1])[0][0].text == "fine"
    with pytest.raises(ModelError, match="top_p"):
        sample(refusing, [1], top_p=0.9)


def test_an_empty_account_is_not_waited_for(server):
    endpoint = server.playing(
        "first", (429, {"message": "No credit", "type": "insufficient_quota"}), retries=0
    )
    with pytest.raises(ModelError, match="No credit"):
        sample(endpoint, [1], [2])
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("status", "message"),
    [(422, "Unknown field: logprobs"), (403, "This model gives no logprobs"), (422, "Bad request")],
)
def test_a_refused_extra_is_left_out_from_then_on(server, status, message):
    sample(server.playing(lambda request: (status, message) if "logprobs" in request else "fine"), [1], [2])
    assert ["logprobs" in each for each in server.requests[-2:]] == [False, False]
    assert "seed" in server.requests[-1]
    assert ("return_token_ids" in server.requests[-1]) == ("logprobs" in message)


@pytest.mark.parametrize(
    "message",
    [
        "This model's maximum context length is 8192 tokens. However, you requested 9000 tokens.",
        "The decoder prompt (length 9000) is longer than the maximum model length of 8192.",
        "The prompt has 9000 tokens, but the model takes at most 8192, prompt and answer",
    ],
)
def test_an_overflow_is_an_answer_and_costs_no_extra(server, message):
    too_long, fits = sample(
        server.playing((400, message), (400, message), "fine", temperature=1), [1, 2], [3]
    )
    assert [each.finish for each in too_long + fits] == ["overflow", "overflow", "stop"]
    assert server.requests[-1]["return_token_ids"] and server.requests[-1]["max_completion_tokens"]


def test_a_prompt_that_fits_gets_what_room_is_left(server):
    refusal = 400, "This model's maximum context length is 8192 tokens."
    [[answer]] = sample(server.playing(lambda r: refusal if "max_completion_tokens" in r else "short"), [1])
    assert answer.text == "short"


def test_a_server_that_has_answered_is_waited_for(server):
    endpoint = server.playing("first", 500, 429, None, b"<html>", "back", retries=0, timeout=0.5)
    assert [each[0].text for each in sample(endpoint, [1], [2])] == ["first", "back"]


@pytest.mark.parametrize(("script", "requests"), [([503], 2), (["first", 503], 3), ([404], 1)])
def test_but_not_for_ever_nor_if_it_never_did(server, script, requests):
    with pytest.raises(ModelError, match=f"status {script[-1]}"):
        sample(server.playing(*script, retries=1), [1], [2], patience=0 if len(script) > 1 else 60)
    assert len(server.requests) == requests
