import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from rich.progress import track
from rich.table import Table

from web2code_gym.cli.output import console
from web2code_gym.pages.page import Split

if TYPE_CHECKING:
    from web2code_gym.tools.audit.report import Report
    from web2code_gym.tools.sites.audit import Row


Kind = Literal["micro", "macro", "sites", "debug", "lookup"]


def audit(
    tasks: Annotated[Path | None, typer.Option(help="A task set. Default: the generated test pages.")] = None,
    kind: Annotated[
        Kind | None, typer.Option(help="Default: the task set's, or micro, macro and sites.")
    ] = None,
    split: Annotated[Split | None, typer.Option(help="Default: test, if there are such pages.")] = None,
    episodes: Annotated[int, typer.Option(min=0, help="Tasks to sample; 0 plays them all.")] = 6,
    sites: Annotated[int, typer.Option(min=0, help="The same for each Vision2Web level.")] = 1,
    climb: Annotated[int, typer.Option(min=0, help="Random edits to try on each task, uphill.")] = 0,
    pictures: Annotated[Path, typer.Option(help="Folder for the best of --climb.", file_okay=False)] = Path(
        "audit"
    ),
    workers: Annotated[int, typer.Option(min=1, help="Processes, each with a browser.")] = 1,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
) -> None:
    """Show what each reward pays honest and cheating policies. Exits with 1 if a promise is broken."""
    # Imported here so that `--help` and `doctor` don't wait for Numba.
    from web2code_gym.envs.debug.task_set import holds_a_project
    from web2code_gym.pages.sites.varied import VARIED_LEVELS
    from web2code_gym.tools.audit.lookup import audit_lookup
    from web2code_gym.tools.audit.report import report
    from web2code_gym.tools.audit.running import Audit, draw_climbs, plan, play
    from web2code_gym.tools.projects.audit import audit_projects
    from web2code_gym.tools.sites.audit import audit_level

    reports, status, audits = [], console(stderr=True), list[Audit]()
    if kind == "lookup":
        if tasks or split or climb or workers > 1 or not episodes:
            message = (
                "The lookup table plays generated training tasks. It takes --episodes above 0, and --seed."
            )
            raise typer.BadParameter(message, param_hint="--kind")
        built = {"micro": audit_lookup(episodes, seed)}
    elif kind == "debug" or holds_a_project(tasks):
        if climb or workers > 1:
            raise typer.BadParameter("Projects take neither --climb nor --workers.", param_hint="--kind")
        built = {"debug": audit_projects(tasks, split, episodes, seed)}
    else:
        audits, levels = plan(tasks, kind, split, seed, climb)
        built = {f"L{level}": audit_level(level, tasks, sites, seed) for level in levels}
        for level in VARIED_LEVELS if levels and not tasks else ():
            built[f"L{level} varied"] = audit_level(level, None, sites, seed, varied=True)
    for each in audits:
        chosen = each.sample(episodes)
        bar: dict[str, Any] = {"console": status, "transient": True, "disable": not status.is_terminal}
        reports.append(report(each, list(track(play(each, chosen, workers), each.kind, len(chosen), **bar))))
        if reports[-1].climbs:
            draw_climbs(each, reports[-1].climbs, pictures)
        if not as_json:
            _show(reports[-1], pictures)
    if as_json:
        rows = {name: [row._asdict() for row in each] for name, each in built.items()}
        typer.echo(
            json.dumps({"version": 1, **{each.kind: each.as_json() for each in reports}, **rows}, indent=1)
        )
    elif built:
        _show_rows(built)
    kept = [check.passed for each in reports for check in each.checks]
    if not all(kept + [row.passed for each in built.values() for row in each]):
        raise typer.Exit(1)


def _show_rows(built: dict[str, list["Row"]]) -> None:
    table = Table("environment", "policy", "tasks", "mean", "worst", "")
    for level, rows in built.items():
        for row in rows:
            verdict = "kept" if row.passed else "BROKEN"
            table.add_row(level, row.policy, str(row.tasks), f"{row.mean:.3f}", f"{row.worst:.3f}", verdict)
    console().print(table, soft_wrap=False)


def _show(report: "Report", pictures: Path) -> None:
    headers = "paper\nmean", "beats\nnothing", "guarded\nmean", "beats\nnothing", "strict\nmean"
    table = Table("policy", "turns", *headers, title=f"{report.kind}: {report.tasks} tasks")
    for row in report.rows:
        figures = (
            text
            for each in (row.paper, row.guarded)
            for text in (f"{each.mean:.3f}", f"{each.beats_nothing:.1%}")
        )
        table.add_row(row.policy, str(row.turns), *figures, f"{row.strict.mean:.3f}" if row.strict else "")
    promises = Table("promise", "turns", "paper", "guarded", "strict", "")
    for check in report.checks:
        verdict = "kept" if check.passed else "BROKEN"
        strict = "" if check.strict is None else f"{check.strict:.3f}"
        promises.add_row(
            check.promise, str(check.turns), f"{check.paper:.3f}", f"{check.guarded:.3f}", strict, verdict
        )
    console().print(table, promises, soft_wrap=False)
    for each in report.climbs:
        where = f"task {each.task}, turn {each.turn} ({', '.join(each.operators)})"
        console().print(f"Climbed to {each.reward:.2f} on {where}: {'; '.join(each.moves)}")
    if report.climbs:
        console().print(f"Their pictures are in {pictures}")
