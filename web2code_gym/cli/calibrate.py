import json
from typing import Annotated, Literal

import typer
from rich.table import Table

from web2code_gym.cli import sites
from web2code_gym.cli.output import console

Part = Literal["agent", "validations", "judge"]


def calibrate(
    model: sites.Model = None,
    base_url: sites.BaseUrl = None,
    part: Annotated[Part, typer.Option(help="What the model does. Rules do the rest.")] = "agent",
    mutants: Annotated[int, typer.Option(min=1)] = 20,
    level: Annotated[int | None, typer.Option(min=2, max=3, help="Default: both.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    sets: sites.Sets = None,
    as_json: sites.Json = False,
) -> None:
    """Measure how often the verifier's rules, or your model, judge broken and rewritten sites rightly."""
    from web2code_gym.pages.sites.task import LEVELS
    from web2code_gym.tools.sites.calibration import accuracy, trials

    asked, played = sites.endpoint(model, base_url), []
    roles = (
        {"judge": asked}
        if part == "judge"
        else {"agent": asked, "agent_for": asked and part.replace("agent", "all")}
    )
    with sites.open_verifier(sets, **roles) as verifier:
        for trial in trials(verifier, [each for each in LEVELS[1:] if level in (None, each)], mutants, seed):
            played.append(trial)
            name = f"[{len(played)}/{mutants}] {trial.site}: {trial.kind} {trial.detail}"
            console(stderr=True).print(name, *(f"\n  wrong: {each}" for each in trial.wrong))
    figures = accuracy(played)
    if as_json:
        typer.echo(json.dumps({"version": 1, **figures}, indent=1))
        return
    table = Table("right verdicts", *figures["all"], box=None, padding=(0, 1, 0, 0))
    for kind, row in figures.items():
        table.add_row(
            kind,
            *("{}/{}".format(*each) if isinstance(each, list) else str(each) for each in row.values()),
        )
    console().print(table, soft_wrap=False)
