"""The commands that play runs and read them."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from web2code_gym.cli import runs
from web2code_gym.cli.output import console
from web2code_gym.training.run_config import RunConfig
from web2code_gym.training.runs.log import Run
from web2code_gym.training.runs.sft import export_sft
from web2code_gym.validation import validated

Engine = Literal["vllm", "transformers"]
Labels = Annotated[
    Path | None,
    typer.Option(
        help="A CSV file of episode, turn and label, for the first run.", exists=True, dir_okay=False
    ),
]


def evaluate(
    env_id: runs.EnvId,
    policy: Annotated[str, typer.Option(help="oracle, noop, random, file.py:name, module:name, or a model.")],
    out: runs.Out,
    base_url: runs.BaseUrl = None,
    engine: Annotated[Engine | None, typer.Option(help="Load the model instead of asking a server.")] = None,
    tasks: runs.Tasks = None,
    reward: Annotated[
        str | None,
        typer.Option(
            help="paper (the default; visual for whole pages), guarded, strict, file.py:name or module:name."
        ),
    ] = None,
    episodes: runs.Episodes = None,
    group: Annotated[int | None, typer.Option(min=1, help="Episodes on each task. Default: 1.")] = None,
    workers: runs.Workers = None,
    address: runs.Address = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Default: 0.")] = None,
    sets: runs.Sets = None,
) -> None:
    """Play episodes with a policy, and write the run log, summary.json and report.html."""
    # Imported here so that `--help` and `doctor` don't wait for Numba.
    from web2code_gym.tools import evaluation

    given = runs.changes(
        sets,
        env_id=env_id,
        policy=policy,
        base_url=base_url,
        engine=engine and {"name": engine},
        tasks=tasks,
        reward=reward,
        episodes=episodes,
        group=group,
        workers=workers,
        address=address,
        seed=seed,
    )
    with runs.watching() as listener:
        summary = evaluation.evaluate(validated(RunConfig, given), out, listener)
    runs.show(summary)
    runs.conclude(out, summary.errors)


def report(
    folders: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Finished or still going.")],
    out: Annotated[
        Path | None, typer.Option(help="Default: the folder of a single run.", file_okay=False)
    ] = None,
    labels: Labels = None,
) -> None:
    """Write the report of a run, or compare several with the first."""
    from web2code_gym.tools.report.pages import write_report

    if out is None and len(folders) > 1:
        raise typer.BadParameter("A comparison needs a folder of its own.", param_hint="--out")
    out = (out or folders[0]).expanduser()
    for folder, summary in zip(folders, write_report(list(map(Run, folders)), out, labels), strict=True):
        runs.show(summary, typer.format_filename(folder))
    runs.conclude(out)


def rescore(
    run: Annotated[Path, typer.Argument(help="A run's folder. It is left as it is.")],
    out: runs.Out,
    reward: Annotated[
        str | None,
        typer.Option(help="paper, guarded, strict, file.py:name or module:name. Default: the run's."),
    ] = None,
    judge: Annotated[str | None, typer.Option(help="deterministic, or a model's name.")] = None,
    base_url: Annotated[str | None, typer.Option(help="The judge's OpenAI-compatible server.")] = None,
    tasks: Annotated[Path | None, typer.Option(help="The run's task set, if it has moved.")] = None,
    workers: runs.Workers = None,
    address: runs.Address = None,
    sets: runs.Sets = None,
) -> None:
    """Score a run's answers again with another reward or judge. The policy is not asked."""
    from web2code_gym.tools import evaluation

    if (judge not in (None, "deterministic")) != bool(base_url):
        raise typer.BadParameter("A model as --judge and --base-url go together.", param_hint="--judge")
    env = judge and {"judge": {"model": judge, "base_url": base_url} if base_url else judge}
    given = runs.changes(sets, env=env, reward=reward, tasks=tasks, workers=workers, address=address)
    with runs.watching() as listener:
        summary = evaluation.rescore(Run(run), given, out, listener)
    runs.show(summary)
    runs.conclude(out, summary.errors)


def experiment(
    config: Annotated[
        Path, typer.Argument(help="Such as configs/snowballing.yaml.", exists=True, dir_okay=False)
    ],
    out: runs.Out,
    policy: Annotated[str | None, typer.Option(help="oracle, noop, random, or a model's name.")] = None,
    base_url: runs.BaseUrl = None,
    tasks: runs.Tasks = None,
    episodes: runs.Episodes = None,
    workers: runs.Workers = None,
    address: runs.Address = None,
    labels: Labels = None,
    sets: runs.Sets = None,
) -> None:
    """Play each arm of an experiment, and write a report that compares them."""
    from web2code_gym.tools.evaluation import run_experiment
    from web2code_gym.tools.report.pages import write_report

    given = runs.changes(
        sets,
        policy=policy,
        base_url=base_url,
        tasks=tasks,
        episodes=episodes,
        workers=workers,
        address=address,
    )
    out, arms = out.expanduser(), []
    with runs.watching() as listener:
        for name, summary in run_experiment(config, given, out, listener):
            runs.show(summary, name)
            arms.append(Run(out / name))
    runs.conclude(out, sum(each.errors for each in write_report(arms, out, labels)))


def export(
    run: Annotated[Path, typer.Argument(help="A run's folder.")],
    out: Annotated[Path, typer.Option(help="A new or empty folder for the data set.", file_okay=False)],
    min_reward: Annotated[float, typer.Option(help="Leave out answers that earned less.")] = 0.99,
) -> None:
    """Write a run's good answers as a data set for supervised fine-tuning."""
    done = export_sft(Run(run), out, min_reward)
    for line in f"Wrote {done.written} examples to {typer.format_filename(out)}", *done.notes():
        console().print(line)
