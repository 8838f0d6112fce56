import multiprocessing
import pickle
import subprocess
import sys
import traceback

import numpy as np
import pytest
from pydantic import ValidationError

from web2code_gym import ModelError
from web2code_gym.models import Endpoint, ask, grade

KEY = "sk-made-up-for-this-test"
PROMPT = ["Look.", np.zeros((4, 6, 3), np.uint8)]
QUESTIONS = {"fit": "How well does it fit?"}


def say(endpoint, prompt=PROMPT):
    return ask(endpoint, prompt, str)


def test_passing_faults_are_retried(server):
    assert say(server.playing(429, 500, 503, "fine")) == "fine"


@pytest.mark.parametrize(
    ("fault", "message", "requests"),
    [
        (429, "status 429", 2),
        (500, "status 500", 2),
        (401, "status 401", 1),
        (b"<html>Sign in</html>", "other than a chat completion: '<html>", 1),
        (b'{"choices": []}', "other than a chat completion", 1),
        (b"\xff\xfe", "other than a chat completion", 1),
    ],
)
def test_a_lasting_fault_is_an_error_without_the_key_and_is_not_cached(server, fault, message, requests):
    with pytest.raises(ModelError, match=message) as caught:
        grade(server.playing(fault, retries=1, api_key=KEY), PROMPT, QUESTIONS)
    assert server.keys == [f"Bearer {KEY}"] * requests
    assert KEY not in "".join(traceback.format_exception(caught.value))
    assert grade(server.playing('{"fit": 7}', api_key=KEY), PROMPT, QUESTIONS) == {"fit": 0.7}
    assert not any(KEY.encode() in file.read_bytes() for file in server.cache.rglob("*") if file.is_file())


def test_silence_and_a_stopped_server_are_errors(server):
    endpoint = server.playing(None, timeout=0.2, retries=0)
    with pytest.raises(ModelError, match=r"did not answer within 0\.2 s"):
        say(endpoint)
    server.shutdown()
    server.socket.close()
    with pytest.raises(ModelError, match="can't be reached"):
        say(endpoint)


@pytest.mark.parametrize("value", ["11", "-1", "0.9", "1.0", "true", "NaN", "null", '"high"'])
def test_a_wrong_grade_is_explained_and_asked_for_again(server, value):
    assert grade(server.playing(f'{{"fit": {value}}}', '{"fit": 10}'), PROMPT, QUESTIONS) == {"fit": 1}
    first, second = server.requests
    assert first["response_format"]["json_schema"]["schema"]["properties"]["fit"]["maximum"] == 10
    assert "fit: Input should be" in second["messages"][-1]["content"][0]["text"]


def test_a_server_that_refuses_response_format_is_asked_without_it(server):
    assert grade(server.playing(400, '{"fit": 3}'), PROMPT, QUESTIONS) == {"fit": 0.3}
    assert ["response_format" in request for request in server.requests] == [True, False]


def test_a_model_without_json_gets_multiple_choice_once(server):
    endpoint = server.playing("no", "no", "no", "B")
    with pytest.warns(UserWarning, match="one grade at a time"):
        assert grade(endpoint, PROMPT, QUESTIONS) == {"fit": 0.25}
    assert grade(endpoint, PROMPT, QUESTIONS) == {"fit": 0.25} and len(server.requests) == 4


@pytest.mark.parametrize("answer", ["What a page!", b'{"choices": [{"message": {"content": null}}]}'])
def test_rubbish_never_becomes_a_grade(server, answer):
    with pytest.raises(ModelError, match="no usable answer in 3 tries"):
        grade(server.playing(answer), PROMPT, QUESTIONS)


def test_the_cache_goes_by_model_text_and_pixels(server):
    endpoint = server.playing(*"abcdef")
    text, picture = PROMPT
    assert [
        say(endpoint),
        say(endpoint.model_copy(update={"timeout": 5}), [text, picture.copy()]),
        say(endpoint.model_copy(update={"model": "other"})),
        say(endpoint, ["Look again.", picture]),
        say(endpoint, [text, picture + 1]),
        say(endpoint, [text, picture.reshape(6, 4, 3)]),
        say(endpoint.model_copy(update={"cache": False})),
    ] == list("aabcdef")


def test_forked_processes_that_ask_at_once_agree(server):
    endpoint = server.playing(*"abcde")
    say(endpoint, ["The parent has used the client and the cache."])
    with multiprocessing.get_context("fork").Pool(4) as pool:
        assert set(pool.map(say, [endpoint] * 4)) == {say(endpoint)}


def test_a_cache_that_cannot_be_written_only_warns(server):
    server.cache.write_text("a file in the way")
    with pytest.warns(UserWarning, match="without the cache"):
        assert say(server.playing("fine")) == "fine"


def test_the_key_comes_from_the_environment_unless_given(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    say(server.playing("fine", cache=False))
    say(server.playing("fine", cache=False, api_key="given"))
    assert server.keys == [f"Bearer {KEY}", "Bearer given"]
    with pytest.raises(ModelError, match="HTTP can't carry"):
        say(server.playing("fine", api_key="two\nlines"))


def test_an_endpoint_pickles_with_its_key_and_never_shows_it(server):
    endpoint = server.playing(api_key=KEY)
    assert pickle.loads(pickle.dumps(endpoint)).api_key.get_secret_value() == KEY
    assert KEY not in f"{endpoint} {endpoint!r} {endpoint.model_dump_json()}"


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"base_url": "127.0.0.1:8000"},
        {"base_url": f"http://me:{KEY}@127.0.0.1/v1"},
        {"base_url": f"http://127.0.0.1/v1?key={KEY}"},
        {"base_url": "http://127.0.0.1/v1", "apikey": KEY},
        {"base_url": "http://127.0.0.1/v1", "timeout": 0},
    ],
)
def test_wrong_settings_are_refused_without_the_key(settings):
    with pytest.raises(ValidationError) as caught:
        Endpoint(model="some-model", **settings)
    assert KEY not in str(caught.value)


def test_the_package_loads_without_the_heavy_libraries():
    program = "import sys, web2code_gym.cli; print({'openai', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
