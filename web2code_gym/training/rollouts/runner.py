"""A config -> a finished run on disk."""

import asyncio
import math
from collections.abc import Callable, Collection, Iterator
from contextlib import AsyncExitStack, ExitStack, closing
from functools import partial
from itertools import groupby
from pathlib import Path

from web2code_gym.corruption.datasets import ENDLESS
from web2code_gym.envs.core import TaskDataset
from web2code_gym.envs.registry import env_spec, find_core
from web2code_gym.models.replies import Answer
from web2code_gym.models.sampling import Sampler
from web2code_gym.plugins import load_function
from web2code_gym.seeding import seeded
from web2code_gym.training.messages import openai_messages
from web2code_gym.training.policies.batching import BatchedPolicy
from web2code_gym.training.policies.built_in import POLICIES
from web2code_gym.training.policies.policy import Policy, Request, python_policy
from web2code_gym.training.rollouts.driver import Driver, Group
from web2code_gym.training.rollouts.launch import in_thread, start_engines, start_workers
from web2code_gym.training.rollouts.pool import Call, Pool
from web2code_gym.training.rollouts.worker import WorkerConfig
from web2code_gym.training.run_config import RunConfig
from web2code_gym.training.runs.log import Run, RunWriter, writing_run
from web2code_gym.training.runs.records import Episode, Failure, Header, Start

_ENDLESS_TASKS_BY_DEFAULT = 100


class RunListener:
    """Told how a run goes."""

    def begin(self, finished: int, total: int) -> None:
        pass

    def ended(self, record: Episode | Failure) -> None:
        pass


def roll_out(
    config: RunConfig,
    out: Path,
    listener: RunListener | None = None,
    policy: Policy | None = None,
    only: Collection[int] | None = None,
) -> Run:
    """Plays the episodes that `out` lacks. `policy` stands in for the config's, and `only` for its count."""
    out, listener = out.expanduser(), listener or RunListener()
    episodes = math.ceil(config.resources.in_flight / max(1, config.resources.workers))
    env = env_spec(config.env_id, config.env_config())
    function = load_function(config.policy) if config.has_python_policy and not policy else None
    worker = WorkerConfig(
        env, config.prompt, config.seed, episodes, logged=True, with_observation=bool(function)
    )
    if config.base_url:
        config.endpoint()
    total = config.episodes or (env.dataset.count or _ENDLESS_TASKS_BY_DEFAULT) * config.group
    wanted = range(total) if only is None else sorted(only)
    header = Header(config=config.stored(), tasks=env.dataset.digest)
    revision = env.core.revision(env.config)
    with writing_run(out, header, env.dataset.task_digest) as log, ExitStack() as stack:
        missing = [number for number in wanted if number not in log.finished]
        if missing:
            log.check_revision(revision)
        listener.begin(len(wanted) - len(missing), len(wanted))
        if missing:
            workers = start_workers(worker, config.resources, stack)
            engines = [] if policy else start_engines(config, stack)
            policy = python_policy(function, stack.enter_context(in_thread(function))) if function else policy
            groups = _groups(config, env.dataset, missing)
            asyncio.run(_play(config, revision, workers, engines, policy, log, groups, listener.ended))
    return Run(out)


def _groups(config: RunConfig, tasks: TaskDataset, episodes: list[int]) -> Iterator[Group]:
    """Each pass takes every task once. An episode's task does not depend on how many are played."""
    order = list(range(tasks.count or 0))
    seeded("order", config.seed).shuffle(order)
    for slot, members in groupby(episodes, lambda number: number // config.group):
        if order:
            passes, place = divmod(slot, len(order))
            task = order[place] + passes * len(order) * tasks.repeats
        else:
            task = seeded("task", config.seed, slot).randrange(ENDLESS)
        yield Group(task, tuple(members))


async def _play(
    config: RunConfig,
    revision: int,
    workers: list[Call],
    engines: list[Call],
    policy: Policy | None,
    log: RunWriter,
    groups: Iterator[Group],
    notify: Callable[[Episode | Failure], None],
) -> None:
    pool = Pool(workers)
    async with AsyncExitStack() as stack:
        machine, *_ = await asyncio.gather(pool.machine(), *(engine("generate", []) for engine in engines))
        log.append(Start.now(config.stored(), revision, *machine))
        await Driver(config, policy or _policy(config, engines, stack), pool, log, notify).play(groups)


def _policy(config: RunConfig, engines: list[Call], stack: AsyncExitStack) -> Policy:
    if config.engine:
        generators = [partial(engine, "generate") for engine in engines]
        return stack.enter_context(closing(BatchedPolicy(generators, config.engine.batch)))
    if not config.base_url:
        return POLICIES[config.policy]
    how = config.sampling
    tools, patience = find_core(config.env_id).tools() if how.tools else [], config.server.patience
    sampler = Sampler(config.endpoint(), top_p=how.top_p, tokens=how.tokens, patience=patience, tools=tools)
    stack.push_async_callback(sampler.close)

    async def served(request: Request) -> list[Answer]:
        answers = await sampler.sample(openai_messages(request.chat), request.seeds)
        return [each.with_calls_as_text() if tools else each for each in answers]

    return served
