from pathlib import Path
from typing import Annotated

import typer

from web2code_gym.cli import runs

Labels = Annotated[
    Path | None,
    typer.Option(
        help="A CSV file of episode, turn and label, for the first run.", exists=True, dir_okay=False
    ),
]


def report(
    folders: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Finished or still going.")],
    out: Annotated[
        Path | None, typer.Option(help="Default: the folder of a single run.", file_okay=False)
    ] = None,
    labels: Labels = None,
) -> None:
    """Write the report of a run, or compare several with the first."""
    from web2code_gym.tools.report.pages import write_report
    from web2code_gym.training.runs.log import Run

    if out is None and len(folders) > 1:
        raise typer.BadParameter("A comparison needs a folder of its own.", param_hint="--out")
    out = (out or folders[0]).expanduser()
    for folder, summary in zip(folders, write_report(list(map(Run, folders)), out, labels), strict=True):
        runs.show(summary, typer.format_filename(folder))
    runs.conclude(out)
