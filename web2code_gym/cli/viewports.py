"""The option `--viewport` of `build` and `score`."""

from typing import Annotated

import typer

from web2code_gym.workspace import DEFAULT_VIEWPORT, Viewport

Viewports = Annotated[
    list[str] | None,
    typer.Option(
        metavar="SIZE",
        help="mobile, tablet, desktop or WIDTHxHEIGHT. Repeat it for more.",
        show_default=f"{DEFAULT_VIEWPORT.name}, or a screenshot's own",
    ),
]


def parsed_viewports(given: list[str] | None) -> tuple[Viewport, ...]:
    try:
        return tuple(dict.fromkeys(map(Viewport.parse, given or ())))
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--viewport") from None
