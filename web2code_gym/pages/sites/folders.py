"""Task folders in the layout of the official data set. docs/vision2web-tasks.md describes it."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from web2code_gym.errors import PatchError, TaskSetError
from web2code_gym.pages.sites.slips import find_slip
from web2code_gym.pages.sites.task import RESOURCES, Level, SiteTask
from web2code_gym.pages.sites.translations import TRANSLATIONS
from web2code_gym.pages.sites.workflows import Spelled, read_workflows, write_workflows
from web2code_gym.workspace import Workspace, content_hash
from web2code_gym.workspace.folders import atomic_folder, is_clutter, read_folder

WORKFLOW = "workflow.json"
LEVEL_FOLDERS: dict[Level, str] = {1: "webpage", 2: "frontend", 3: "website"}
_REQUIREMENTS: dict[Level, str] = {3: "prd.md", 2: "prompt.txt"}
_ABOUT, _PROTOTYPES, _SOLUTION = "task.json", "prototypes/", "solution/"
_PICTURES = ".jpg", ".jpeg", ".png", ".webp"
# `prompt.md` is a slip too, unlike `resources.zip`.
_ANY_SUFFIX = WORKFLOW, *_REQUIREMENTS.values()
_PARTS = WORKFLOW, _ABOUT, TRANSLATIONS, *(each.rstrip("/") for each in (_PROTOTYPES, _SOLUTION, RESOURCES))


class _About(Spelled, frozen=True):
    version: Literal[1] = 1
    category: str = "unknown"


def task_folders(root: Path, level: Level) -> list[Path]:
    """`root` is the data set, one level's folder, or one task."""
    root = root.expanduser().absolute()
    if not root.is_dir():
        raise TaskSetError(f"{root} is not a folder.")
    if not (tasks := [each for each in _tasks_in(root) if level_of(each) == level]):
        raise TaskSetError(
            f"{root} holds no Level {level} task. That is a folder with {WORKFLOW}, {_PROTOTYPES} and"
            f" {_REQUIREMENTS.get(level, 'no requirements')}."
        )
    for each in tasks:
        _check_names(each, _PARTS)
    return tasks


def levels_in(root: Path) -> list[Level]:
    return sorted(set(map(level_of, _tasks_in(root.expanduser()))))


def _tasks_in(root: Path) -> list[Path]:
    """A slip must not take a task out of its data set unnoticed."""
    places = "", "*/", *(f"{name}/*/" for name in LEVEL_FOLDERS.values())
    tasks = sorted(file.parent for place in places for file in root.glob(place + WORKFLOW))
    if root in tasks:
        return tasks
    inside = {folder for place in places[1:] for folder in root.glob(place) if folder.is_dir()}
    for folder in sorted({root, *inside} - set(tasks)):
        if any(folder.glob("[Pp]rototype*")):
            _check_names(folder, [WORKFLOW])
            warnings.warn(f"{folder} has no {WORKFLOW}, so it is not among the tasks.", stacklevel=2)
    holders = {file.parents[1].name for file in root.glob(f"*/*/{WORKFLOW}")}
    if slip := find_slip(holders, LEVEL_FOLDERS.values()):
        raise TaskSetError("In {}, {!r} should be named {!r}.".format(root, *slip))
    return tasks


def _check_names(folder: Path, known: Sequence[str]) -> None:
    """Names are listed, not looked up, so that a disk which ignores case gives the same answer."""
    names = sorted(each.name for each in folder.iterdir() if not is_clutter(each.name))
    suffixed = (
        (name, meant)
        for meant in known
        for name in names
        if meant in _ANY_SUFFIX and meant not in names and _stem(name) == _stem(meant)
    )
    if slip := find_slip(names, known) or next(suffixed, None):
        raise TaskSetError("In {}, {!r} should be named {!r}.".format(folder, *slip))


def _stem(name: str) -> str:
    return name.partition(".")[0].casefold()


def digest_of(folders: list[Path]) -> str:
    return content_hash(
        part
        for each in folders
        for part in (each.name.encode(), (each / WORKFLOW).read_bytes() + _translations(each))
    )


def _translations(folder: Path) -> bytes:
    return (folder / TRANSLATIONS).read_bytes() if (folder / TRANSLATIONS).exists() else b""


def level_of(folder: Path) -> Level:
    named = (level for level, name in LEVEL_FOLDERS.items() if folder.absolute().parent.name == name)
    written = (level for level, name in _REQUIREMENTS.items() if (folder / name).is_file())
    if level := next(named, None) or next(written, None):
        return level
    _check_names(folder, list(_REQUIREMENTS.values()))
    return 1


def read_task(folder: Path) -> SiteTask:
    folder = folder.expanduser().resolve()
    try:
        level = level_of(folder)
        _check_names(folder, [*_PARTS, _REQUIREMENTS[level]] if level > 1 else _PARTS)
        workflows = read_workflows((folder / WORKFLOW).read_bytes(), str(folder / WORKFLOW))
        pictures = {
            file.stem: file.read_bytes()
            for file in sorted((folder / _PROTOTYPES).glob("*"))
            if file.suffix.lower() in _PICTURES and not is_clutter(file.name)
        }
        about = _About.model_validate_json(_text(folder / _ABOUT)) if (folder / _ABOUT).exists() else _About()
        requirements = _text(folder / _REQUIREMENTS[level]) if level > 1 else ""
        # A download from the Hugging Face Hub is a tree of links.
        resources = read_folder(folder / RESOURCES, RESOURCES, trusted=True)
        solution = read_folder(folder / _SOLUTION, trusted=True)
    except (OSError, ValueError, PatchError) as error:
        raise TaskSetError(f"{folder} can't be read as a task: {error}") from None
    shots = {name for each in workflows for name in each.prototype}
    if missing := shots - pictures.keys():
        near = find_slip(pictures.keys() - shots, [min(missing)])
        raise TaskSetError(
            f"{folder / WORKFLOW} names the prototype {min(missing)!r}, which {_PROTOTYPES} lacks."
            + (f" It has {near[0]!r}." if near else "")
        )
    if not shots and not any(case.validations for each in workflows for case in each.content):
        raise TaskSetError(
            f"{folder / WORKFLOW} has no validation and no prototype, so nothing can be scored."
        )
    return SiteTask(
        *(folder.name, level, about.category, requirements, Workspace(resources), pictures, workflows),
        solution,
        translations=_translations(folder),
    )


def write_task(task: SiteTask, out: Path) -> None:
    """`out` appears whole, or not at all."""
    files = {
        WORKFLOW: write_workflows(task.workflows),
        _ABOUT: _About(category=task.category).model_dump_json().encode(),
        **({_REQUIREMENTS[task.level]: task.requirements.encode()} if task.level > 1 else {}),
        **{f"{_PROTOTYPES}{name}.jpg": picture for name, picture in task.prototypes.items()},
        **{_SOLUTION + path: data for path, data in task.solution.items()},
        **({TRANSLATIONS: task.translations} if task.translations else {}),
        **task.resources,
    }
    with atomic_folder(out) as draft:
        Workspace(files).write_to(draft)


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise ValueError(f"{file.name} is not in UTF-8.") from None
