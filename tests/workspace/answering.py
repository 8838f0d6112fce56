"""Shorthands for writing answers and seeing what becomes of them."""

import pytest

from web2code_gym.errors import PatchError
from web2code_gym.workspace import Workspace, apply_answer
from web2code_gym.workspace.blocks import format_block as block

__all__ = ["block", "document", "fenced", "notes", "refusal", "written"]


def document(title, head=""):
    return (
        f'<!DOCTYPE html>\n<html lang="en">\n<head><title>{title}</title>{head}</head>\n'
        f"<body>\n<nav>Menu</nav>\n<h1>{title}</h1>\n</body>\n</html>\n"
    )


def fenced(code, info=""):
    return f"```{info}\n{code}```\n"


def _workspace(files):
    return Workspace({path: text.encode() for path, text in (files or {}).items()})


def written(answer, files=None, **options):
    before = _workspace(files)
    changes = apply_answer(before, answer, **options).workspace.changes_from(before)
    return {path: None if data is None else data.decode() for path, data in changes.items()}


def notes(answer, files=None, **options):
    return "\n".join(apply_answer(_workspace(files), answer, **options).notes)


def refusal(answer, files=None, **options):
    with pytest.raises(PatchError) as caught:
        apply_answer(_workspace(files), answer, **options)
    return str(caught.value)
