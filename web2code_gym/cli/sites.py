"""The commands for Vision2Web's tasks and verifier."""

import json
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from rich.table import Table

from web2code_gym.cli import runs
from web2code_gym.cli.output import console
from web2code_gym.envs.registry import env_config
from web2code_gym.pages.page import Split
from web2code_gym.pages.sites.folders import LEVEL_FOLDERS, read_task, write_task
from web2code_gym.pages.sites.task import LEVELS, as_prototype
from web2code_gym.sandbox import START, read_site
from web2code_gym.validation import assigned, merged
from web2code_gym.workspace import Workspace
from web2code_gym.workspace.folders import check_free

if TYPE_CHECKING:
    from web2code_gym.verifier import Verifier

Site = Annotated[
    Path, typer.Argument(help="A folder with start.sh or index.html.", exists=True, file_okay=False)
]
Model = Annotated[str | None, typer.Option(help="A vision-language model's name.")]
Sets = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="A setting of the verifier, such as sandbox.memory_mb=2048."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
Part = Literal["agent", "validations", "judge"]


def endpoint(model: str | None, base_url: str | None) -> dict[str, str] | None:
    if bool(model) != bool(base_url):
        raise typer.BadParameter("--model and --base-url go together.")
    return {"model": model, "base_url": base_url} if model and base_url else None


def open_verifier(sets: list[str] | None, **given: Any) -> "Verifier":
    from web2code_gym.envs.sites.config import SiteConfig
    from web2code_gym.verifier import Verifier

    arguments = merged({name: value for name, value in given.items() if value}, assigned(sets or []))
    settings = env_config("Vision2Web-L3-v0", arguments)
    assert isinstance(settings, SiteConfig)
    return Verifier(settings.rules(), settings)


def verify(
    task: Annotated[Path, typer.Argument(help="A folder with workflow.json.", exists=True, file_okay=False)],
    site: Site,
    model: Annotated[str | None, typer.Option(help="A model for what rules can't decide.")] = None,
    base_url: runs.BaseUrl = None,
    pictures: Annotated[
        Path | None,
        typer.Option(help="A folder for the screenshots of views and of failed cases.", file_okay=False),
    ] = None,
    sets: Sets = None,
    as_json: Json = False,
) -> None:
    """Score any site against a Vision2Web task."""
    wanted = read_task(task)
    with open_verifier(sets, tasks=task, agent=endpoint(model, base_url)) as verifier:
        evidence = verifier.record(wanted.resources.with_files(read_site(site)), wanted)
        scores = verifier.score(wanted, evidence)
    if pictures:
        views = {f"view-{name}.jpg": as_prototype(shot.pixels) for name, shot in evidence.shots if shot}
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
    elif scores.stopped:
        console().print(
            f"{evidence.log.removesuffix(scores.stopped).rstrip()}\n{scores.stopped}", style="red"
        )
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


def draft(
    site: Site,
    out: Annotated[Path, typer.Option(help="The task folder to write.", file_okay=False)],
    level: Annotated[
        int | None, typer.Option(min=1, max=3, help="Default: 3 with a start.sh, else 2.")
    ] = None,
    outline: Annotated[Path | None, typer.Option(help="Tests of your own, in YAML.", dir_okay=False)] = None,
    model: Annotated[str | None, typer.Option(help="A model that proposes more tests.")] = None,
    base_url: runs.BaseUrl = None,
    sets: Sets = None,
) -> None:
    """Make a Vision2Web task from a working site. Only tests that the site passes are kept."""
    from web2code_gym.tools.sites import drafting
    from web2code_gym.tools.sites.proposals import Outline, read_outline

    check_free(out)
    files, given = Workspace(read_site(site)), read_outline(outline) if outline else Outline()
    chosen = LEVELS[(level or 2 + (START in files)) - 1]
    with open_verifier(sets, agent=endpoint(model, base_url)) as verifier:
        task, dropped = drafting.draft(verifier, out.name, files, chosen, given, verifier.config.agent)
    write_task(task, out)
    for objective, reason in dropped.items():
        console().print(f"Dropped: {objective}. {reason}", style="yellow")
    cases = sum(bool(case.validations) for each in task.workflows for case in each.content)
    console().print(
        f"{cases} cases and {len(task.prototypes)} prototypes are in {typer.format_filename(out)}"
    )


def generate(
    level: Annotated[int, typer.Argument(min=1, max=3)],
    out: Annotated[Path, typer.Option(help="The data set's folder.", file_okay=False)],
    count: Annotated[int, typer.Option(min=1)] = 8,
    split: Split = "test",
    seed: Annotated[int, typer.Option(min=0, help="Draws the test data.")] = 0,
    varied: Annotated[
        bool, typer.Option("--varied", help="Level 2 and 3 tasks with rules of their own.")
    ] = False,
    sets: Sets = None,
) -> None:
    """Write generated Vision2Web tasks as folders, for agents outside Gymnasium."""
    from web2code_gym.envs.sites.config import SiteConfig
    from web2code_gym.envs.sites.dataset import SiteDataset

    chosen = LEVELS[level - 1]
    dataset = SiteDataset(chosen, SiteConfig(split=split, varied=varied))
    with open_verifier(sets) as verifier:
        for index in range(min(count, dataset.count or count)):
            task = dataset.task(index, seed, verifier)
            write_task(task, folder := out / LEVEL_FOLDERS[chosen] / task.name)
            console().print(typer.format_filename(folder))


def calibrate(
    model: Model = None,
    base_url: runs.BaseUrl = None,
    part: Annotated[Part, typer.Option(help="What the model does. Rules do the rest.")] = "agent",
    mutants: Annotated[int, typer.Option(min=1)] = 20,
    level: Annotated[int | None, typer.Option(min=2, max=3, help="Default: both.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    sets: Sets = None,
    as_json: Json = False,
) -> None:
    """Measure how often the verifier's rules, or your model, judge broken and rewritten sites rightly."""
    from web2code_gym.tools.sites.calibration import accuracy, trials

    asked, played = endpoint(model, base_url), []
    roles = (
        {"judge": asked}
        if part == "judge"
        else {"agent": asked, "agent_for": asked and part.replace("agent", "all")}
    )
    with open_verifier(sets, **roles) as verifier:
        levels = [each for each in LEVELS[1:] if level in (None, each)]
        for trial in islice(trials(verifier, levels, seed), mutants):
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
