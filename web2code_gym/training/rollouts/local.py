"""A worker or an engine in this process."""

import asyncio
import queue
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

from web2code_gym.training.rollouts.pool import Call


@contextmanager
def in_thread(target: object) -> Iterator[Call]:
    """A daemon thread, since an executor's would make Ctrl-C wait for a whole batch."""
    jobs: queue.SimpleQueue[tuple[Future[Any], str, tuple[Any, ...]] | None] = queue.SimpleQueue()

    def work() -> None:
        for result, method, arguments in iter(jobs.get, None):
            if result.set_running_or_notify_cancel():
                try:
                    result.set_result(getattr(target, method)(*arguments))
                except Exception as error:
                    result.set_exception(error)

    async def call(method: str, *arguments: Any) -> Any:
        result: Future[Any] = Future()
        jobs.put((result, method, arguments))
        return await asyncio.wrap_future(result)

    threading.Thread(target=work, daemon=True).start()
    try:
        yield call
    finally:
        jobs.put(None)
