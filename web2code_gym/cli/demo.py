from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

from web2code_gym.cli.output import console


def demo(
    out: Annotated[Path, typer.Option(help="Folder for the pictures.", file_okay=False)] = Path("demo"),
    tasks: Annotated[Path | None, typer.Option(help="A task set. Default: generated tasks.")] = None,
    episodes: Annotated[int, typer.Option(min=1)] = 2,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Play episodes with built-in policies, print their scores and write before / target / after pictures."""
    # Imported here so that `--help` and `doctor` don't wait for Numba.
    from web2code_gym.tools.demo import POLICIES, play

    table = Table("page", "turn", "defects", *POLICIES, title="Paper score of each policy")
    with console(stderr=True).status("Playing"):
        for played in play(out, tasks, episodes, seed):
            scores = (f"{score:.3f}" for score in played.scores.values())
            table.add_row(played.page, str(played.turn), ", ".join(played.operators), *scores)
    console().print(table, soft_wrap=False)
    console().print(f"Before / target / after pictures are in {out}")
