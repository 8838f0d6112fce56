"""Workers and engines as Ray actors."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

from web2code_gym.errors import RunError
from web2code_gym.extras import require
from web2code_gym.plugins import local_modules
from web2code_gym.training.rollouts.pool import Call, WorkerAway, WorkerLost
from web2code_gym.training.rollouts.reaper import descendants, ended_with_this_process

# Only prompts and pictures pass through it, and Ray's default is 30% of the machine's memory.
_OBJECT_STORE_BYTES = 500_000_000
# Marks a Ray that was started for this run, and so can't grow.
_STARTED_HERE = "web2code_local"
GROWTH_SECONDS = 15 * 60

_log = logging.getLogger(__name__)


@contextmanager
def connected(address: str | None, cpus: int) -> Iterator[None]:
    """Joins the cluster at `address`, or starts one on loopback. A Ray that is already in use is kept."""
    require("ray", "ray")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    for module in local_modules:
        ray.cloudpickle.register_pickle_by_value(module)  # type: ignore[no-untyped-call]
    if ray.is_initialized():
        yield
        return
    if not address:
        # Otherwise Ray listens on the machine's outside address, whatever it is told. Its processes read
        # the variable when they import Ray, which this one may have done long ago: vLLM imports it.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
        ray._private.ray_constants.ENABLE_RAY_CLUSTER = False
    own: dict[str, Any] = {
        "num_cpus": cpus,
        "resources": {_STARTED_HERE: 1},
        "include_dashboard": False,
        "object_store_memory": _OBJECT_STORE_BYTES,
    }
    others = descendants(os.getpid())
    try:
        ray.init(address or "local", logging_level=logging.ERROR, **({} if address else own))
    except (ConnectionError, ValueError) as error:
        raise RunError(f"Ray can't be {f'reached at {address}' if address else 'started'}: {error}") from None
    with nullcontext() if address else ended_with_this_process(descendants(os.getpid()) - others):
        try:
            yield
        finally:
            ray.shutdown()


def wait_for_room(resource: str, actors: int, each: float = 1) -> None:
    """Ray does not say whether a cluster can grow, and would wait for ever for what it lacks."""
    import ray
    from ray.util.placement_group import placement_group, remove_placement_group

    resources: Any = ray.cluster_resources
    wanted, there = actors * each, resources().get(resource, 0)
    if there >= wanted:
        return

    def shortage() -> str:
        return f"The run needs {wanted:g} {resource}s, and the Ray cluster has {there:g}."

    if _STARTED_HERE in resources():
        raise RunError(shortage())
    _log.warning(f"{shortage()} Waiting up to {GROWTH_SECONDS / 60:g} minutes for each further node.")
    # An autoscaler adds nodes only for what has been asked for.
    demand = placement_group([{resource: each}] * actors)
    try:
        grown_at = time.monotonic()
        while there < wanted:
            if time.monotonic() - grown_at > GROWTH_SECONDS:
                raise RunError(f"{shortage()} It did not grow.")
            time.sleep(1)
            before, there = there, resources().get(resource, 0)
            if there > before:
                grown_at = time.monotonic()
    finally:
        remove_placement_group(demand)


def share(data: bytes) -> Callable[[], bytes]:
    """Puts it in Ray's object store, from where a node fetches it if it needs it."""
    import ray

    get: Any = ray.get
    return partial(get, ray.put(data))


class _Actor:
    """Starts with its first call. Ray can't restart an actor whose constructor was given over 100 kB."""

    kind: type[Any]
    _target: Any = None

    def call(self, stored: list[Any], method: str, *arguments: Any) -> Any:
        import ray

        if self._target is None:
            self._target = self.kind(ray.get(stored[0]))
        return getattr(self._target, method)(*arguments)


@contextmanager
def in_actor(kind: type[Any], argument: object, **placement: Any) -> Iterator[Call]:
    import ray
    from ray.exceptions import ActorUnavailableError, RayError, RayTaskError

    named = type(kind.__name__, (_Actor,), {"kind": kind})
    actor: Any = ray.remote(named).options(max_restarts=-1, **placement).remote()
    # In a list, Ray passes the reference on instead of fetching it for every call.
    stored, lost = [ray.put(argument)], False

    async def call(method: str, *arguments: Any) -> Any:
        nonlocal lost
        was_lost = lost
        try:
            result = await actor.call.remote(stored, method, *arguments)
        except RayTaskError as error:
            lost = False
            # The Ray error holds the actor's traceback, which may lead into a user's code.
            raise error.cause from error
        except RayError as error:
            lost = True
            # Ray reports a death during the call and a restart still under way alike.
            fault = WorkerAway if was_lost and isinstance(error, ActorUnavailableError) else WorkerLost
            raise fault(f"A Ray actor was lost: {str(error).splitlines()[0]}") from None
        lost = False
        return result

    try:
        yield call
    finally:
        ray.kill(actor)
