"""The `web2code` command."""

from collections.abc import Callable

import typer

from web2code_gym.cli.audit import audit
from web2code_gym.cli.build import build
from web2code_gym.cli.demo import demo
from web2code_gym.cli.doctor import doctor
from web2code_gym.cli.evaluation import evaluate, experiment, export, report, rescore
from web2code_gym.cli.output import with_plain_errors
from web2code_gym.cli.packages import packages
from web2code_gym.cli.scoring import score
from web2code_gym.cli.sites import calibrate, draft, generate, verify
from web2code_gym.cli.training import openenv, tasks, train
from web2code_gym.cli.wording import coverage, translate

app = typer.Typer(
    help="Environments that train front-end coding agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Get started": [demo, doctor],
    "Evaluate": [evaluate, score, report, rescore, experiment],
    "Train": [train, tasks, export, openenv],
    "Pages to repair or write": [build, audit],
    "Sites to build": [verify, draft, generate, coverage, translate, calibrate, packages],
}
for _group, _commands in _COMMANDS.items():
    for _command in _commands:
        _name = "eval" if _command is evaluate else None
        app.command(_name, rich_help_panel=_group)(with_plain_errors(_command))
