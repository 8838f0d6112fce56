from pathlib import Path
from typing import Annotated

import typer

from web2code_gym.cli.output import console


def export(
    run: Annotated[Path, typer.Argument(help="A run's folder.")],
    out: Annotated[Path, typer.Option(help="A new or empty folder for the data set.", file_okay=False)],
    min_reward: Annotated[float, typer.Option(help="Leave out answers that earned less.")] = 0.99,
) -> None:
    """Write a run's good answers as a data set for supervised fine-tuning."""
    from web2code_gym.training.runs.log import Run
    from web2code_gym.training.runs.sft import export_sft

    done = export_sft(Run(run), out, min_reward)
    for line in f"Wrote {done.written} examples to {typer.format_filename(out)}", *done.notes():
        console().print(line)
