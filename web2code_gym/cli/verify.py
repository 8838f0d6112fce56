import json
from pathlib import Path
from typing import Annotated

import typer

from web2code_gym.cli import sites
from web2code_gym.cli.output import console


def verify(
    task: Annotated[Path, typer.Argument(help="A folder with workflow.json.", exists=True, file_okay=False)],
    site: sites.Site,
    model: Annotated[str | None, typer.Option(help="A model for what rules can't decide.")] = None,
    base_url: sites.BaseUrl = None,
    pictures: Annotated[
        Path | None,
        typer.Option(help="A folder for the screenshots of views and of failed cases.", file_okay=False),
    ] = None,
    sets: sites.Sets = None,
    as_json: sites.Json = False,
) -> None:
    """Score any site against a Vision2Web task."""
    from web2code_gym.pages.sites.folders import read_task
    from web2code_gym.pages.sites.task import as_prototype
    from web2code_gym.workspace import Workspace

    wanted = read_task(task)
    with sites.open_verifier(sets, tasks=task, agent=sites.endpoint(model, base_url)) as verifier:
        evidence = verifier.record(wanted.resources.with_files(sites.read_site(site)), wanted.workflows)
        scores = verifier.score(wanted, evidence)
    if pictures:
        views = {f"view-{name}.jpg": as_prototype(shot) for name, shot in evidence.shots if shot is not None}
        failures = {
            f"case-{at}.jpg": each.screenshot for at, each in enumerate(scores.cases) if each.screenshot
        }
        Workspace(views | failures).write_to(pictures)
    figures = scores.as_json()
    if as_json:
        typer.echo(json.dumps({"version": 1, **figures, "log": evidence.log}, indent=1))
        return
    if not scores.deployed:
        console().print(f"The site did not deploy.\n{evidence.log}", style="red")
    for name, score in scores.visual:
        console().print(f"{score:<9.3f} {name}")
    for at, each in enumerate(scores.cases if scores.deployed else ()):
        console().print(
            f"{each.verdict:9} {at}. {each.case.objective}" + f": {each.reason}" * bool(each.reason)
        )
    shown = (
        f"{name} {figures[name.lower()]:.3f}"
        for name in ("Score", "VS", "FS")
        if figures[name.lower()] is not None
    )
    console().print(f"{', '.join(shown)}, {figures['undecided']} undecided")
