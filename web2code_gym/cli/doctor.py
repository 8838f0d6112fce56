from typing import Annotated

import typer

from web2code_gym.cli.output import console
from web2code_gym.tools import doctor as checks


def doctor(
    fix: Annotated[bool, typer.Option("--fix", help="Install what is missing.")] = False,
) -> None:
    """Say what is missing on this machine, and the command that mends it."""
    if fix:
        checks.fix()
    results = checks.run_checks()
    for check in results:
        console().print(
            f"{'ok' if check.ok else 'FAILED' if check.needed else 'note':6} {check.name}: {check.detail}"
        )
        if not check.ok:
            console().print(f"       To mend it: {check.remedy}")
    if not all(check.ok for check in results if check.needed):
        raise typer.Exit(1)
