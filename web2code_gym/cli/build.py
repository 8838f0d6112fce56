import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, cast, get_args

import typer
from pydantic import SecretStr, ValidationError

from web2code_gym.cli.output import console, progress_bar
from web2code_gym.cli.viewports import Viewports, parsed_viewports
from web2code_gym.corruption.difficulty import Difficulty
from web2code_gym.corruption.sampling import DEFAULT_TURNS, CorruptionConfig
from web2code_gym.corruption.task_set import REVIEW, SetKind
from web2code_gym.limits import MAX_TURNS
from web2code_gym.models import Endpoint
from web2code_gym.pages.importing import find_sources
from web2code_gym.tools.build import PageReport, Plan, build_task_set
from web2code_gym.tools.building.plan import jobs_of
from web2code_gym.tools.curation import DEFAULT_MIN_QUALITY, Curation
from web2code_gym.training.run_config import Resources
from web2code_gym.validation import first_fault
from web2code_gym.workspace import Viewport


def build(
    pages: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...",
            help="Pages' files, folders to search for them, or URLs. For --kind page, also screenshots."
            " For --kind debug, a project's folder.",
        ),
    ],
    out: Annotated[Path, typer.Option(help="A new or empty folder for the task set.")],
    route: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="A route of a single-page app. Repeat it for more."),
    ] = None,
    viewport: Viewports = None,
    kind: Annotated[
        Literal[SetKind, "debug"],
        typer.Option(help="Small defects, missing regions, the whole page to write, or bugs in a project."),
    ] = "micro",
    turns: Annotated[int, typer.Option(min=1, max=MAX_TURNS, help="Turns in a task.")] = DEFAULT_TURNS,
    per_page: Annotated[int, typer.Option(min=1, help="Tasks from each page.")] = 1,
    count: Annotated[
        int | None, typer.Option(min=1, help="Tasks from a project, for --kind debug.", show_default="100")
    ] = None,
    difficulty: Annotated[
        str,
        typer.Option(help="easy, medium, hard, or 0 to 1. For --kind debug, one or more names: easy,hard."),
    ] = "medium",
    test_share: Annotated[float, typer.Option(min=0, max=1, help="Share of pages for split='test'.")] = 0.0,
    seed: int = 0,
    curate: Annotated[bool, typer.Option(help="Drop near-duplicate, empty and unstyled pages.")] = True,
    judge: Annotated[str | None, typer.Option(metavar="MODEL", help="A VLM that scores each page.")] = None,
    base_url: Annotated[str | None, typer.Option(help="The judge's OpenAI-compatible server.")] = None,
    min_quality: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=1,
            help="Drop pages that the judge scores lower.",
            show_default=str(DEFAULT_MIN_QUALITY),
        ),
    ] = None,
    workers: Annotated[int, typer.Option(min=0, help="Ray actors with a browser each. 0 needs no Ray.")] = 0,
    address: Annotated[str | None, typer.Option(help="A Ray cluster to run the workers on.")] = None,
) -> None:
    """Turn your own pages, or a project, into a task set."""
    if math.isnan(test_share):
        raise typer.BadParameter("It must be a number from 0 to 1.", param_hint="--test-share")
    viewports = parsed_viewports(viewport)
    if kind == "debug":
        unused = turns != DEFAULT_TURNS, per_page != 1, judge, base_url, min_quality, workers, address
        if len(pages) > 1 or any(unused):
            raise typer.BadParameter(
                "It takes one folder, and --count, --difficulty, --route, --viewport, --test-share, --seed.",
                param_hint="--kind debug",
            )
        _build_project(Path(pages[0]), out, count, difficulty, route or (), viewports, test_share, seed)
        return
    if count:
        raise typer.BadParameter("It is for --kind debug. Pages take --per-page.", param_hint="--count")
    curation = _curation(curate, judge, base_url, min_quality)
    try:
        recipe = CorruptionConfig(
            turns, Difficulty.parse(difficulty), kind="micro" if kind == "page" else kind
        )
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--difficulty") from None
    if kind == "page" and (turns, per_page, difficulty) != (DEFAULT_TURNS, 1, "medium"):
        raise typer.BadParameter(
            "A page is one task without defects, so it takes no --turns, --per-page or --difficulty.",
            param_hint="--kind",
        )
    if address and not workers:
        raise typer.BadParameter("Say how many workers to run on the cluster.", param_hint="--workers")
    plan = Plan(recipe, per_page, test_share, seed, curation, viewports, whole_pages=kind == "page")
    sources = find_sources(pages, route or (), or_screenshots=plan.whole_pages)
    if route and any(each.is_screenshot for each in sources):
        raise typer.BadParameter("A screenshot can't be opened at a route.", param_hint="--route")
    total = sum(1 for _ in jobs_of(sources, plan))
    terminal = console()
    with progress_bar(terminal) as progress:
        bar = progress.add_task("Building", total=total)

        def report(page: PageReport) -> None:
            progress.advance(bar)
            count = f"[{progress.tasks[bar].completed:.0f}/{total}]"
            verdict = _counted(page.tasks, "task") if page.tasks else "skipped"
            line = " ".join([f"{count} {typer.format_filename(page.source)}: {verdict}.", *page.notes])
            terminal.print(line, style=None if page.tasks else "yellow")

        try:
            built = build_task_set(sources, out, plan, report, Resources(workers=workers, address=address))
        except KeyboardInterrupt:
            terminal.print("Interrupted. Finished pages are kept, and the same command goes on from them.")
            raise typer.Exit(130) from None
    terminal.print(
        f"Wrote {_counted(built.tasks, 'task')} from {_counted(built.pages, 'page')}"
        f" ({built.test_pages} for test) to {typer.format_filename(out)}; skipped {built.skipped}."
        f" Contact sheets are in {typer.format_filename(out / REVIEW)}."
    )


def _build_project(
    folder: Path,
    out: Path,
    count: int | None,
    difficulty: str,
    routes: Sequence[str],
    viewports: Sequence[Viewport],
    test_share: float,
    seed: int,
) -> None:
    # Imported here so that `--help` and `doctor` don't wait for Numba.
    from web2code_gym.envs.debug.task import Level
    from web2code_gym.tools.projects.building import DEFAULT_COUNT, ProjectPlan, build_project_tasks

    names = difficulty.lower().replace(",", " ").split()
    if not names or set(names) - set(get_args(Level)):
        raise typer.BadParameter(
            "It must be easy, medium, hard or a list of them.", param_hint="--difficulty"
        )
    levels = [cast(Level, each) for each in names]
    routes = ["/" + each.lstrip("/") for each in routes]
    plan = ProjectPlan(count or DEFAULT_COUNT, levels, routes, viewports, test_share, seed)
    terminal = console()
    built = build_project_tasks(folder, out, plan, terminal.print)
    terminal.print(
        f"Wrote {_counted(len(built.tasks), 'task')} on {_counted(len(built.survey), 'view')} to"
        f" {typer.format_filename(out)}. Pictures of the bugs are in {typer.format_filename(out / REVIEW)}."
    )


def _curation(curate: bool, judge: str | None, base_url: str | None, min_quality: float | None) -> Curation:
    if judge is None:
        if base_url is not None or min_quality is not None:
            raise typer.BadParameter("--base-url and --min-quality need a model.", param_hint="--judge")
        return Curation(curate)
    if base_url is None:
        raise typer.BadParameter("--judge needs its server's address.", param_hint="--base-url")
    least = DEFAULT_MIN_QUALITY if min_quality is None else min_quality
    if math.isnan(least):
        raise typer.BadParameter("It must be a number from 0 to 1.", param_hint="--min-quality")
    try:
        # Other nodes don't have this process's variables.
        endpoint = Endpoint(
            model=judge, base_url=base_url, api_key=SecretStr(os.getenv("OPENAI_API_KEY", ""))
        )
        return Curation(curate, endpoint, least)
    except ValidationError as error:
        where, fault = first_fault(error)
        raise typer.BadParameter(fault, param_hint="--judge" if where == "model" else "--base-url") from None


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
