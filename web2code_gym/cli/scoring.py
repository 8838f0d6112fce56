"""The command that scores pages which are already written."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from web2code_gym.cli import runs
from web2code_gym.cli.output import console, progress_bar
from web2code_gym.cli.viewports import Viewports, parsed_viewports

if TYPE_CHECKING:
    from web2code_gym.tools.scoring.running import Given
    from web2code_gym.tools.scoring.worker import Job, Result


def score(
    references: Annotated[
        Path | None,
        typer.Argument(help="An HTML file, a screenshot, or a folder of them.", show_default=False),
    ] = None,
    predictions: Annotated[
        Path | None,
        typer.Argument(
            help="An HTML file, or a folder of them with the references' names.", show_default=False
        ),
    ] = None,
    labels: Annotated[
        Path | None,
        typer.Option(
            help="A table of choices between two predictions, to measure agreement with.",
            exists=True,
            dir_okay=False,
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure as JSON.")] = False,
    out: Annotated[
        Path | None, typer.Option(help="A new or empty folder for the report.", file_okay=False)
    ] = None,
    viewport: Viewports = None,
    screenshots: Annotated[
        bool, typer.Option("--screenshots", help="Score against a folder's screenshots, and not its HTML.")
    ] = False,
    workers: Annotated[int, typer.Option(min=0, help="Ray actors with a browser each. 0 needs no Ray.")] = 0,
) -> None:
    """Score written pages against their references, or the judge against pairwise choices."""
    # Imported here so that `--help` and `doctor` don't wait for Numba.
    from web2code_gym.tools.scoring.figures import agreement_figures, score_figures
    from web2code_gym.tools.scoring.labels import Labels
    from web2code_gym.tools.scoring.pairing import pair
    from web2code_gym.tools.scoring.running import Given

    viewports, table, out = parsed_viewports(viewport), None, out and out.expanduser()
    if labels:
        if screenshots:
            raise typer.BadParameter("The labels name each reference themselves.", param_hint="--screenshots")
        if any(each and not each.is_dir() for each in (references, predictions)):
            raise typer.BadParameter(
                "Beside it, REFERENCES and PREDICTIONS are folders.", param_hint="--labels"
            )
        references = references or labels.parent
        predictions = predictions or references
        table = Labels(labels, references, predictions, viewports)
        jobs = table.jobs
    elif references and predictions:
        jobs, notes = pair(references, predictions, viewports, prefer_screenshots=screenshots)
        for note in notes:
            console(stderr=True).print(_printable(note), style="yellow")
    else:
        raise typer.BadParameter("Give REFERENCES and PREDICTIONS, or --labels.")
    given = Given(
        typer.format_filename(references),
        typer.format_filename(predictions),
        typer.format_filename(labels) if labels else None,
        [each.name for each in viewports],
        screenshots,
    )
    results = _watched(jobs, given, out, workers)
    figures = score_figures(jobs, results) | (agreement_figures(table.pairs, jobs, results) if table else {})
    if as_json:
        typer.echo(json.dumps(figures, indent=1))
    else:
        console().print("\n".join(_agreement(figures) if table else _table(figures)))
    if out:
        console(stderr=as_json).print(f"The report is {typer.format_filename(out / 'report.html')}")
    if figures["errors"]:
        raise typer.Exit(1)


def _watched(jobs: "list[Job]", given: "Given", out: Path | None, workers: int) -> "list[Result]":
    """A progress bar, or a line for each tenth where there is no terminal."""
    from web2code_gym.tools.scoring.running import score_jobs

    terminal = console(stderr=True)
    with progress_bar(terminal) as progress:
        bar = progress.add_task("Scoring", total=len(jobs))

        def report(job: "Job", result: "Result") -> None:
            progress.advance(bar)
            lines = [f"The reference {job.name} can't be used. {result.error}"] * bool(result.error)
            lines += (
                f"{each.name}{f' for {job.name}' * (each.name != job.name)} scores 0. {each.why_zero}"
                for each in result.scored
                if each.why_zero
            )
            for line in *result.notes, *lines:
                terminal.print(_printable(line), style="yellow")
            done = int(progress.tasks[bar].completed)
            if not terminal.is_terminal and (tenth := len(jobs) // 10) and done % tenth == 0:
                terminal.print(f"[{done}/{len(jobs)}]")

        return score_jobs(jobs, given, out, workers, report)


def _table(figures: dict[str, Any]) -> Iterator[str]:
    if not (pages := figures["pages"]):
        yield "Nothing was scored."
        return
    rows = [*pages, *[{**figures, "name": "mean"}] * (len(pages) > 1)]
    width = max(len(each["name"]) for each in [*rows, {"name": "page"}])
    names = ["score", *figures["dimensions"]]
    yield "  ".join(["page".ljust(width), *(name.ljust(5) for name in names)]).rstrip()
    for each in rows:
        values = (
            f"{value:.3f}".ljust(len(name))
            for name, value in zip(names, [each["score"], *each["dimensions"].values()], strict=True)
        )
        yield _printable("  ".join([each["name"].ljust(width), *values, each.get("problem") or ""]).rstrip())
    if len(pages) > 1:
        failed = sum(bool(each["problem"]) for each in pages)
        yield f"\n{len(pages)} pages, {failed} missing or broken, score {_estimate(figures['interval'])}"


def _agreement(figures: dict[str, Any]) -> Iterator[str]:
    found = figures["agreement_intervals"]
    if not found:
        yield "No pair has a majority for one side, so there is no agreement to measure."
        return
    yield f"Agreement {_estimate(found['all'])} on {found['all']['n']} pairs. Chance is 0.5."
    if "unanimous" in found and found["unanimous"]["n"] < found["all"]["n"]:
        yield f"On the {found['unanimous']['n']} whose votes are all alike: {_estimate(found['unanimous'])}."
    if figures["undecided"]:
        yield f"Left out for a tie or no majority: {figures['undecided']}."


def _estimate(stored: dict[str, Any]) -> str:
    from web2code_gym.tools.report.estimates import Estimate

    return runs.with_interval(Estimate(**stored))


def _printable(line: str) -> str:
    """A name may hold anything, such as a terminal's escape codes, or letters that it can't write."""
    encoding = console().encoding
    line = line.encode(encoding, "replace").decode(encoding)
    return "".join(each if each.isprintable() else "?" for each in line)
