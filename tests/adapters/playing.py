"""Episodes played without any adapter, which the adapters' own must equal."""

import base64
import json
from functools import cache
from typing import NamedTuple

from web2code_gym import BrowserError, Episode, task_rows

MICRO, SITE, DEBUG = "MTWeb2Code-micro-v0", "Vision2Web-L1-v0", "Web2Code-debug-v0"
ENV = {MICRO: {"turns": 2, "excerpt": 400}, SITE: {}, DEBUG: {"difficulty": "easy"}}
GARBAGE = "garbage"
SMALL_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"


class Played(NamedTuple):
    task_id: str
    shown: list[list[str | bytes]]
    answers: list[str]
    reward: float


@cache
def played(env_id, *first_answers, give_up=False):
    """The first task. The oracle takes over after `first_answers`."""
    [row] = task_rows(env_id, count=1, first_turns=True, env=ENV[env_id])
    episode, shown, answers = Episode(row.task_id), [], []
    while not episode.done and not (give_up and len(answers) == len(first_answers)):
        shown.append(list(episode.message.parts))
        answers.append(first_answers[len(answers)] if len(answers) < len(first_answers) else episode.oracle())
        episode.step(answers[-1])
    return Played(row.task_id, shown, answers, episode.reward)


def pictures(parts):
    return [part for part in parts if isinstance(part, bytes)]


def received(request):
    """The parts of each user message of a chat request."""

    def read(part):
        return part["text"] if "text" in part else base64.b64decode(part["image_url"]["url"].split(",")[1])

    return [list(map(read, each["content"])) for each in request["messages"] if each["role"] == "user"]


def completion(text, finish="stop"):
    """A reply for `ScriptedServer`, with every field that OpenAI's has."""
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    reply = {"id": "1", "object": "chat.completion", "created": 0, "model": "scripted", "usage": usage}
    return json.dumps({**reply, "choices": [choice]}).encode()


TOO_LONG = (
    400,
    {"message": "This model's maximum context length is 9 tokens.", "code": "context_length_exceeded"},
)


def broken(*_, **__):
    raise BrowserError("Chromium is gone.")
