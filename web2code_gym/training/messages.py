"""An episode so far -> chat messages, the same for evaluation and training."""

from collections.abc import Sequence
from typing import Any, Literal

from web2code_gym.envs.core import EnvCore
from web2code_gym.envs.prompts import Chat, Message, PromptStyle, defused
from web2code_gym.envs.registry import env_ids, find_core
from web2code_gym.envs.spaces import Observation
from web2code_gym.models.messages import ApiMessage
from web2code_gym.validation import validated


class ChatStyle(PromptStyle):
    history: Literal["none", "text", "full"] = "none"


def chat_messages(
    observation: Observation, earlier: Sequence[tuple[Observation, str]] = (), **prompting: Any
) -> list[ApiMessage]:
    """In OpenAI's format. `earlier` holds the episode's observations so far, each with its answer.

    Beside the keys of a config's `prompt`, it takes `env_id` for an environment of your own.
    """
    env_id = prompting.pop("env_id", None)
    core = find_core(env_id) if env_id else _core_of(observation)
    style = validated(ChatStyle, {**core.prompt_defaults, "history": core.history, **prompting})
    chat: Chat = ()
    for seen, answer in earlier if style.history != "none" else ():
        chat = remembered((*chat, core.prompt(seen, style)), answer, style)
    return openai_messages((*chat, core.prompt(observation, style)))


def remembered(prompt: Chat, answer: str, style: ChatStyle) -> Chat:
    """What the next prompt starts with, once `prompt` has had its answer."""
    if style.history == "none":
        return ()
    asked = prompt[-1] if style.history == "full" else Message("user", prompt[-1].parts[-1:])
    return (*prompt[:-1], asked, Message("assistant", (defused(answer),)))


def openai_messages(chat: Chat) -> list[ApiMessage]:
    return [message.openai() for message in chat]


def _core_of(observation: Observation) -> type[EnvCore[Any]]:
    for core in map(find_core, env_ids()):
        if core.prompt_keys and core.prompt_keys <= observation.keys():
            return core
    raise ValueError("No built-in environment gives this observation. Name its environment with env_id=.")
