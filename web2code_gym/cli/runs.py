"""What the commands that play or read runs have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from web2code_gym.cli.output import console, progress_bar
from web2code_gym.training.rollouts.runner import RunListener
from web2code_gym.training.runs.records import Episode, Failure
from web2code_gym.validation import assigned, merged

if TYPE_CHECKING:
    from web2code_gym.tools.report.estimates import Estimate
    from web2code_gym.tools.report.summary import Summary

EnvId = Annotated[
    str,
    typer.Argument(
        help="Such as MTWeb2Code-micro-v0.", callback=lambda name: name.removeprefix("web2code_gym:")
    ),
]
Out = Annotated[Path, typer.Option(help="The folder to write. The same command resumes it.", file_okay=False)]
BaseUrl = Annotated[str | None, typer.Option(help="The model's OpenAI-compatible server.")]
Tasks = Annotated[Path | None, typer.Option(help="A task set. Default: the generated test pages.")]
Episodes = Annotated[int | None, typer.Option(min=1, help="Default: each task once, times --group.")]
Workers = Annotated[int | None, typer.Option(min=0, help="Ray actors, each with a browser. 0 needs no Ray.")]
Address = Annotated[str | None, typer.Option(help="A Ray cluster to join. Default: a local one.")]
Sets = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Any key of the config, such as env.excerpt=4000."),
]
_KEYS = {"tasks": "env", "reward": "env", "workers": "resources", "address": "resources"}


def changes(sets: list[str] | None, **options: Any) -> dict[str, Any]:
    """The options that were given, as keys of a run's config."""
    found = assigned(sets or [])
    for name, value in options.items():
        if value is not None:
            found = merged(found, {_KEYS[name]: {name: value}} if name in _KEYS else {name: value})
    return found


@contextmanager
def watching() -> Iterator[RunListener]:
    """A progress bar, or a line for each tenth where there is no terminal."""
    terminal = console(stderr=True)
    progress = progress_bar(terminal)
    bar = progress.add_task("Playing", total=None)

    class Bar(RunListener):
        def begin(self, finished: int, total: int) -> None:
            self.ended_so_far, self.total = finished, total
            progress.reset(bar, total=total, completed=finished)
            if finished:
                terminal.print(f"Resuming: {finished} of {total} episodes are done.")

        def ended(self, record: Episode | Failure) -> None:
            self.ended_so_far += 1
            progress.advance(bar)
            if isinstance(record, Failure):
                terminal.print(f"Episode {record.episode} failed: {record.message}", style="yellow")
            elif not terminal.is_terminal and self.ended_so_far % max(1, self.total // 10) == 0:
                terminal.print(f"[{self.ended_so_far}/{self.total}]")

    try:
        with progress:
            yield Bar()
    except KeyboardInterrupt:
        terminal.print("Interrupted. Finished episodes are kept, and the same command resumes the run.")
        raise typer.Exit(130) from None


def with_interval(each: "Estimate") -> str:
    return f"{each.mean:.3f}" + ("" if each.low is None else f" ({each.low:.3f} to {each.high:.3f})")


def show(summary: "Summary", name: str = "") -> None:
    figures = [f"{summary.episodes} episodes", f"{summary.errors} errors"]
    figures += [f"{measure} {with_interval(each)}" for measure, each in summary.overall.items()]
    if summary.table and summary.table.headline:
        known = {key: value for key, value in summary.table.headline.items() if value is not None}
        figures += [
            *(f"{key.upper()} {value:.3f}" for key, value in known.items()),
            *(f"pooled {key.upper()} {each.mean:.3f}" for key, each in summary.table.pooled.items()),
            f"{summary.table.undecided} undecided",
        ]
    console().print(f"{name}: " * bool(name) + ", ".join(figures))
    for warning in summary.warnings:
        console(stderr=True).print(f"Warning: {warning}", style="yellow")


def conclude(out: Path, errors: int = 0) -> None:
    console().print(f"The report is {typer.format_filename(out / 'report.html')}")
    if errors:
        console(stderr=True).print("The same command plays the failed episodes again.", style="yellow")
        raise typer.Exit(1)
