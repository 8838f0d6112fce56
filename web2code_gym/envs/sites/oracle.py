"""A task's reference solution, as the answer that builds it."""

import shlex

from web2code_gym.envs.sites.actions import read_action, whole_files
from web2code_gym.errors import PatchError, TaskSetError
from web2code_gym.pages.sites.task import RESOURCES, SiteTask
from web2code_gym.workspace import apply_patch


def oracle_answer(task: SiteTask) -> str:
    """It is tried out here, since one that builds another site would pass for a low score."""
    copied = [path for path, data in task.solution.items() if task.resources.get(RESOURCES + path) == data]
    copying = f"SHELL cd {RESOURCES} && cp --parents -- {shlex.join(copied)} ..\n" if copied else ""
    try:
        written = {path: _text(path, task.solution[path]) for path in sorted(task.solution.keys() - copied)}
        if not written:
            raise PatchError("It has no reference solution.")
        answer = f"{whole_files(written)}\n{copying}SUBMIT\n"
        read_action(answer, task.resources)
        built = apply_patch(task.resources, answer)
        for path, text in written.items():
            if built.get(path, b"").decode().split() != text.split():
                raise PatchError(f"{path} would be read as a patch, or not as a file.")
    except PatchError as error:
        raise TaskSetError(f"{task.name} has no oracle. {error}") from None
    return answer


def _text(path: str, data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeError:
        raise PatchError(f"{path} is neither UTF-8 text nor among the resources.") from None
