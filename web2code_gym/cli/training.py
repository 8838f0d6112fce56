"""The commands that train, or hand tasks to another trainer."""

from pathlib import Path
from typing import Annotated

import typer
from rich.progress import track

from web2code_gym.cli import runs
from web2code_gym.cli.output import console
from web2code_gym.errors import ConfigError
from web2code_gym.extras import require


def train(
    config: Annotated[Path, typer.Argument(help="A file such as configs/smoke-ppo.yaml.", dir_okay=False)],
    out: Annotated[
        Path | None, typer.Option(help="Default: runs/NAME. The same command resumes it.", file_okay=False)
    ] = None,
    sets: runs.Sets = None,
) -> None:
    """Train a policy with SFT, GRPO, PPO or self-play."""
    # Imported here so that `--help` and `doctor` don't wait for Numba.
    from web2code_gym.tools import training
    from web2code_gym.training.train_config import read_train_config

    def show(figures: dict[str, float]) -> None:
        console().print(", ".join(f"{name} {round(value, 3):g}" for name, value in figures.items()))

    out = out or Path("runs", config.stem)
    for policy, each in training.train(read_train_config(config, runs.changes(sets)), out, show).items():
        console().print(f"{policy}: guarded {runs.with_interval(each)} on {each.n} test turns")
    console().print(f"The policy and its TensorBoard logs are in {typer.format_filename(out)}")


def tasks(
    env_id: runs.EnvId,
    out: Annotated[Path, typer.Option(help="The parquet file to write.", dir_okay=False)],
    tasks: Annotated[Path | None, typer.Option(help="A task set. Default: generated tasks.")] = None,
    reward: Annotated[
        str | None,
        typer.Option(
            help="strict (the default for pages), guarded, paper, visual, file.py:name or module:name."
        ),
    ] = None,
    count: Annotated[
        int | None, typer.Option(min=1, help="Rows, one a turn. Default: all, or 100 of endless tasks.")
    ] = None,
    first_turns: Annotated[
        bool, typer.Option("--first-turns", help="Only each task's first turn, to start whole episodes from.")
    ] = False,
    workers: runs.Workers = None,
    address: runs.Address = None,
    sets: runs.Sets = None,
) -> None:
    """Write prompts, pictures and oracle answers as parquet, for any trainer. Each turn is a row."""
    require("pyarrow", "parquet")
    from web2code_gym.tools.parquet import write_parquet
    from web2code_gym.training.any_trainer import task_rows

    given = runs.changes(sets, tasks=tasks, reward=reward, workers=workers, address=address)
    if unknown := given.keys() - {"env", "prompt", "resources", "seed"}:
        raise ConfigError(
            f"--set takes env.KEY, prompt.KEY and seed here, not {min(unknown)!r}. Try env.{min(unknown)}."
        )
    rows, terminal = task_rows(env_id, count=count, first_turns=first_turns, **given), console(stderr=True)
    shown = track(rows, "Writing", count, console=terminal, transient=True, disable=not terminal.is_terminal)
    written = write_parquet(shown, out.expanduser())
    short = ", which are all that there are" if count and written < count else ""
    console().print(f"Wrote {written} rows to {typer.format_filename(out)}{short}")


def openenv(
    env_id: runs.EnvId,
    host: Annotated[str, typer.Option(help="Whoever can reach it can play.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    sessions: Annotated[int, typer.Option(min=1, help="At once, each with a browser.")] = 8,
    sets: runs.Sets = None,
) -> None:
    """Serve an environment to OpenEnv clients."""
    require("openenv", "openenv")
    from web2code_gym.adapters.openenv import serve

    serve(env_id, runs.changes(sets), sessions, host, port)
