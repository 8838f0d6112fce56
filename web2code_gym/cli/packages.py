from typing import Annotated

import typer

from web2code_gym.cli.output import console
from web2code_gym.errors import LibraryError
from web2code_gym.store import install, offer
from web2code_gym.store.contents import MANAGERS, installed


def packages(
    npm: Annotated[list[str] | None, typer.Option(help="Add a package, such as three@0.160.")] = None,
    pip: Annotated[list[str] | None, typer.Option(help="Add a package, such as 'numpy<3'.")] = None,
) -> None:
    """List the packages that a site can install without a network, or add to them."""
    for manager, specs in zip(MANAGERS, (npm, pip), strict=True):
        for spec in specs or ():
            install.add(manager, spec.strip())
    if not installed():
        raise LibraryError("The package store is missing or incomplete. Run: web2code doctor --fix")
    console().print(f"npm: {', '.join(offer.npm_packages())}\npip: {', '.join(offer.pip_packages())}")
