"""Writes a task set page by page, so that a build that is cut short goes on where it stopped."""

import fcntl
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from web2code_gym.corruption.task import Task
from web2code_gym.corruption.task_set import MANIFEST, PAGES, Manifest, StoredPage, load_page
from web2code_gym.errors import TaskSetError
from web2code_gym.pages.page import Page
from web2code_gym.workspace import Workspace
from web2code_gym.workspace.folders import check_free


class _Finished(BaseModel):
    page: StoredPage
    notes: list[str]


class TaskSetWriter:
    """A `key` names all that a page's tasks were made from."""

    def __init__(self, scratch: Path, manifest: Manifest) -> None:
        self.manifest, self.draft, self._finished = manifest, scratch / "draft", scratch / "finished"
        for folder in self.draft / PAGES, self._finished:
            folder.mkdir(parents=True, exist_ok=True)

    def add(self, key: str, page: Page, tasks: list[Task], notes: list[str]) -> StoredPage:
        """Assets are named by their content, so pages share them."""
        workspace = page.workspace
        stored = StoredPage(
            name=page.name,
            domain=page.domain,
            split="train",
            digest=workspace.digest,
            assets=list(workspace.assets),
            trajectories=[task.steps for task in tasks],
        )
        Workspace({**workspace.assets, stored.file: workspace.html.encode()}).write_to(self.draft / PAGES)
        (self._finished / key).write_text(_Finished(page=stored, notes=notes).model_dump_json(), "utf-8")
        return stored

    def finished(self, key: str) -> tuple[Page, StoredPage, list[str]] | None:
        """What an earlier try added under `key`, if all of it reached the disk."""
        with suppress(FileNotFoundError, ValidationError, TaskSetError):
            done = _Finished.model_validate_json((self._finished / key).read_bytes())
            page = load_page(done.page, self.draft, lambda path: (self.draft / PAGES / path).read_bytes())
            return page, done.page, done.notes
        return None

    def close(self) -> None:
        used = {
            self.draft / PAGES / path for each in self.manifest.pages for path in (each.file, *each.assets)
        }
        for file in set(filter(Path.is_file, (self.draft / PAGES).rglob("*"))) - used:
            file.unlink()
        (self.draft / MANIFEST).write_text(self.manifest.model_dump_json(indent=1), encoding="utf-8")


@contextmanager
def writing_task_set(out: Path, manifest: Manifest) -> Iterator[TaskSetWriter]:
    """`out` appears whole when the block ends. Until then, its pages lie in a hidden folder beside it."""
    out = out.resolve()
    scratch = out.with_name(f".{out.name}.unfinished")
    try:
        check_free(out)
        writer = TaskSetWriter(scratch, manifest)
        with (scratch / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            try:
                yield writer
                writer.close()
                writer.draft.replace(out)
            finally:
                if not any((writer.draft / PAGES).glob("*")):
                    shutil.rmtree(scratch)
    except BlockingIOError:
        raise TaskSetError(f"Another process is building {out}.") from None
    except OSError as error:
        kept = " Finished pages are kept, and the same command goes on from them." * scratch.is_dir()
        raise TaskSetError(f"{out} can't be written: {error.strerror}.{kept}") from None
