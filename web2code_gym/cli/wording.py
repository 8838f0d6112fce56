"""The commands for the wording of Vision2Web's tests."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from web2code_gym.cli.output import console
from web2code_gym.cli.sites import Json, Sets, endpoint, open_verifier
from web2code_gym.pages.sites.folders import read_task
from web2code_gym.pages.sites.translations import TRANSLATIONS

Tasks = Annotated[
    Path, typer.Argument(help="The folder of a task, a level or a data set.", exists=True, file_okay=False)
]


def coverage(tasks: Tasks, as_json: Json = False) -> None:
    """Say what share of a data set's test cases the rules can decide, and list the unread sentences."""
    from web2code_gym.tools.sites.coverage import all_task_folders, coverage_of

    found = [coverage_of(read_task(folder)) for folder in all_task_folders(tasks)]
    cases, decided = sum(each.cases for each in found), sum(each.decided for each in found)
    if as_json:
        figures = {
            "version": 1,
            "cases": cases,
            "decided": decided,
            "tasks": [each._asdict() for each in found],
        }
        typer.echo(json.dumps(figures, indent=1))
        return
    for each in (each for each in found if each.cases):
        console().print(f"{each.task}: {each.decided} of {each.cases}")
        for kind, sentences in ("action", each.unread_actions), ("validation", each.unread_validations):
            for sentence in sentences:
                console().print(f"  unread {kind}: {sentence}", style="yellow")
    share = f" ({decided / cases:.1%})" if cases else ""
    console().print(f"The rules can decide {decided} of {cases} cases{share}.")


def translate(
    tasks: Tasks,
    model: Annotated[str, typer.Option(help="A language model's name.")],
    base_url: Annotated[str, typer.Option(help="The model's OpenAI-compatible server.")],
    sets: Sets = None,
) -> None:
    """Have a model put unread test sentences into rule sentences, in each task's translations.json."""
    from web2code_gym.tools.sites import translating
    from web2code_gym.tools.sites.coverage import all_task_folders, coverage_of

    folders = list(all_task_folders(tasks))
    with open_verifier(sets, tasks=tasks, agent=endpoint(model, base_url)) as verifier:
        if not verifier.config.agent:
            raise typer.BadParameter("--model and --base-url can't be empty.")
        for folder in folders:
            before = coverage_of(task := read_task(folder))
            if not (before.unread_actions or before.unread_validations):
                continue
            found = translating.translate(verifier, task, verifier.config.agent)
            # A dot hides a draft that a crash leaves behind.
            (draft := folder / f".{TRANSLATIONS}.part").write_bytes(data := found.as_bytes())
            draft.replace(folder / TRANSLATIONS)
            for sentence, rejection in found.rejected.items():
                console().print(f"Rejected: {sentence}\n  {rejection.reason}", style="yellow")
            after = coverage_of(replace(task, translations=data))
            console().print(
                f"{task.name}: the rules can decide {after.decided} of {after.cases} cases, and"
                f" {before.decided} before. Review {typer.format_filename(folder / TRANSLATIONS)}"
            )
    console().print(f"Went through {len(folders)} tasks.")
