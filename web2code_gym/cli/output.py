"""How commands talk to the terminal."""

import functools
from collections.abc import Callable
from typing import ParamSpec

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from web2code_gym.errors import Web2CodeError

P = ParamSpec("P")


def console(*, stderr: bool = False) -> Console:
    """File names and reasons are printed as they are, never read as Rich's markup."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def progress_bar(terminal: Console) -> Progress:
    """Shown only on a terminal, and only while it runs."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=terminal, transient=True, disable=not terminal.is_terminal)


def with_plain_errors(command: Callable[P, None]) -> Callable[P, None]:
    @functools.wraps(command)
    def run(*arguments: P.args, **options: P.kwargs) -> None:
        try:
            command(*arguments, **options)
        except (Web2CodeError, OSError) as error:
            console(stderr=True).print(f"Error: {error}", style="red")
            raise typer.Exit(1) from None

    return run
