"""Jobs -> their results, and a folder with the log of `web2code eval`, and a report."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from web2code_gym.envs.page.config import PageConfig
from web2code_gym.envs.page.core import PageCore
from web2code_gym.tools.report.pages import write_report
from web2code_gym.tools.scoring.worker import Job, PageScorer, Result
from web2code_gym.training.rollouts.launch import start_pool
from web2code_gym.training.rollouts.pool import Pool, WorkerLost
from web2code_gym.training.run_config import Resources
from web2code_gym.training.runs.log import Run, RunWriter, writing_run
from web2code_gym.training.runs.records import Episode, Failure, Header, Start, Step
from web2code_gym.workspace.folders import atomic_folder

_ENV_ID = "Web2Code-page-v0"


class Given(NamedTuple):
    """What the jobs were made from, for the log's config."""

    references: str
    predictions: str
    labels: str | None
    viewports: list[str]
    screenshots: bool


def score_jobs(
    jobs: Sequence[Job], given: Given, out: Path | None, workers: int, report: Callable[[Job, Result], None]
) -> list[Result]:
    """In the order of the jobs. `out` appears whole or not at all."""
    config: dict[str, Any] = {"env_id": _ENV_ID, "env": {}, "engine": None, **given._asdict()}
    config["policy"] = config.pop("predictions")
    results: dict[int, Result] = {}
    firsts = [0, *accumulate(len(job.predictions) for job in jobs)]
    with ExitStack() as stack:
        log = None
        if out:
            draft = stack.enter_context(atomic_folder(out))
            log = stack.enter_context(writing_run(draft, Header(config=config, tasks=None)))
        calls = start_pool(PageScorer, bool(out), Resources(workers=min(workers, len(jobs))), stack)
        pool, waiting = Pool(calls), enumerate(jobs)

        async def take_jobs() -> None:
            for number, job in waiting:
                with pool.assign() as worker:
                    try:
                        result = await pool.call(worker, PageScorer.score, job)
                    except WorkerLost as error:
                        result = Result([], error=f"Every worker that tried it died. {error}")
                if log:
                    _append(log, number, firsts[number], job, result)
                results[number] = replace(
                    result, scored=[replace(each, pictures={}) for each in result.scored]
                )
                report(job, result)

        async def run() -> None:
            machine = await pool.machine()
            if log:
                log.append(Start.now(config, PageCore.revision(PageConfig()), *machine))
            await asyncio.gather(*(take_jobs() for _ in calls))

        asyncio.run(run())
    if out:
        write_report([Run(out)], out)
    return [results[number] for number in range(len(jobs))]


def _append(log: RunWriter, task: int, first: int, job: Job, result: Result) -> None:
    """Each prediction is an episode of one step, for which nobody was asked."""
    if result.error:
        log.append(Failure(episode=first, task=task, message=f"{job.name}: {result.error}"))
    for number, each in enumerate(result.scored, first):
        whose = f": {each.name}" * (each.name != job.name)
        step = Step(
            turn=0,
            attempt=0,
            operators=[],
            state=result.digest,
            prompt=[],
            answer="",
            finish="stop",
            tokens=None,
            patch="",
            feedback=each.problem or "\n".join(each.notes),
            reward=each.score,
            info=each.info | ({"prediction": each.name} if whose else {}),
            timings=each.timings,
            pictures={
                name + whose * name.startswith("answer"): log.blobs.put(jpeg, "jpg")
                for name, jpeg in each.pictures.items()
            },
        )
        folder = job.name.rpartition("/")[0].partition("/")[0]
        log.append(
            Episode(
                episode=number, task=task, page=job.name, domain=folder or "all", task_turns=1, steps=[step]
            )
        )
