"""An environment behind OpenEnv's protocol. docs/openenv.md is the manual."""

import inspect
import uuid
from functools import partial
from importlib.metadata import version
from typing import Annotated, Any

import gymnasium
import numpy as np
import pybase64
import uvicorn
from fastapi import FastAPI
from fastapi.responses import JSONResponse
from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app
from openenv.core.env_server.types import EnvironmentMetadata
from pydantic import Field, SkipValidation, create_model
from starlette.types import ASGIApp, Receive, Scope, Send

from web2code_gym.browser.png import encode_png
from web2code_gym.envs.registry import env_config
from web2code_gym.envs.spaces import UnicodeText
from web2code_gym.validation import Section, validated

_Png = Annotated[str, Field(description="A PNG picture in base64")]


class _Served(Section):
    env_id: str
    env: dict[str, Any] = Field(default_factory=dict)


class Answer(Action):
    # Text that is not valid Unicode is the policy's fault, so it has to reach the environment.
    text: SkipValidation[str] = Field(description="The policy's answer, as it wrote it")


class Session(Environment):
    """One connection's environment, with a browser of its own."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, env_id: str, arguments: dict[str, Any], seen: type[Observation]) -> None:
        super().__init__()
        self._env_id, self._seen, self._state = env_id, seen, State()
        self._env: Any = gymnasium.make(env_id, **arguments)

    def reset(self, seed: int | None = None, episode_id: str | None = None, **options: Any) -> Any:
        observation, info = self._env.reset(seed=seed, options=options)
        self._state = State(episode_id=episode_id or str(uuid.uuid4()))
        return self._sent(observation, metadata=info)

    def step(self, action: Answer) -> Any:
        observation, reward, terminated, truncated, info = self._env.step(action.text)
        self._state.step_count += 1
        return self._sent(observation, reward=reward, done=terminated or truncated, metadata=info)

    @property
    def state(self) -> Any:
        """Not the environment's own, which holds the answers."""
        return self._state

    def get_metadata(self) -> Any:
        description = (inspect.getdoc(self._env.unwrapped.core) or "").partition("\n")[0]
        return EnvironmentMetadata(
            name=self._env_id, description=description, version=version("web2code-gym")
        )

    def close(self) -> None:
        self._env.close()

    def _sent(self, observation: dict[str, Any], **more: Any) -> Any:
        return self._seen(**{name: _plain(value) for name, value in observation.items()}, **more)


def serve(env_id: str, keys: dict[str, Any], sessions: int, host: str, port: int) -> None:
    arguments = validated(_Served, keys | {"env_id": env_id}).env
    env_config(env_id, arguments)
    env_id = env_id.rpartition(":")[2]
    # Pictures are compressed already. A trainer that is busy with its model answers no pings.
    uvicorn.run(
        _app(env_id, arguments, sessions),
        host=host,
        port=port,
        ws_per_message_deflate=False,
        ws_ping_timeout=None,
    )


def _app(env_id: str, arguments: dict[str, Any], sessions: int) -> FastAPI:
    with gymnasium.make(env_id, **arguments) as env:
        assert isinstance(env.observation_space, gymnasium.spaces.Dict)
        fields: dict[str, Any] = {
            name: (_type_of(space), ...) for name, space in env.observation_space.items()
        }
    seen = create_model("Seen", __base__=Observation, **fields)
    app: FastAPI = create_fastapi_app(
        partial(Session, env_id, arguments, seen), Answer, seen, max_concurrent_envs=sessions, env_name=env_id
    )
    advice = {
        "detail": "An episode lasts as long as a connection to /ws. Play it there, with OpenEnv's client."
    }
    app.add_exception_handler(gymnasium.error.ResetNeeded, lambda *_: JSONResponse(advice, 409))
    app.add_exception_handler(ValueError, lambda _, error: JSONResponse({"detail": str(error)}, 422))
    app.add_middleware(_refusing_web_pages)
    return app


def _refusing_web_pages(app: ASGIApp) -> ASGIApp:
    """Any page that the user has open can reach a loopback WebSocket, and a session can run commands."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and b"origin" in dict(scope["headers"]):
            await send({"type": "websocket.close"})
        else:
            await app(scope, receive, send)

    return guarded


def _type_of(space: gymnasium.Space[Any]) -> Any:
    if isinstance(space, UnicodeText):
        return str
    if isinstance(space, gymnasium.spaces.Discrete):
        return int
    if isinstance(space, gymnasium.spaces.Sequence):
        return list[_Png]
    return list[int] if len(space.shape or ()) == 1 else _Png


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_plain, value))
    if not isinstance(value, np.ndarray):
        return value
    return value.tolist() if value.ndim == 1 else pybase64.b64encode_as_string(encode_png(value))
