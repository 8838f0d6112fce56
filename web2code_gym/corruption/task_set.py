"""A task set on disk: a folder that holds all it needs and can be moved. docs/task-sets.md has the format."""

import copy
import io
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import orjson
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    StringConstraints,
    ValidationError,
    model_serializer,
    model_validator,
)

from web2code_gym.corruption.task import Kind, Step
from web2code_gym.errors import TaskSetError
from web2code_gym.limits import MAX_TURNS
from web2code_gym.pages.page import Page, Split
from web2code_gym.validation import first_fault
from web2code_gym.workspace import DEFAULT_VIEWPORT, Viewport, Workspace, content_hash

FORMAT_VERSION = 3
"""Only a set of whole pages needs it. Any other is written as 2, which earlier releases read."""
MANIFEST = "manifest.json"
PAGES = "pages"
REVIEW = "review"
_NAMING_A_TASK = {"name", "split", "digest", "trajectories", "views"}
# No part starts with a dot, so no name leads out of the folder.
_FileName = Annotated[str, StringConstraints(pattern=r"^[\w-][\w.-]*(/[\w-][\w.-]*)*$")]
_Trajectory = Annotated[
    tuple[Annotated[Step, Field(min_length=1)], ...], Field(min_length=1, max_length=MAX_TURNS)
]
_Viewport = Annotated[Viewport, AfterValidator(Viewport.checked)]
SetKind = Literal[Kind, "page"]


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid")


class StoredView(_Stored):
    viewport: _Viewport
    screenshot: _FileName | None = None
    """One of the page's assets. None for a page with HTML, which is rendered."""


class StoredPage(_Stored):
    name: _FileName
    domain: str
    split: Split
    digest: str
    viewport: _Viewport = DEFAULT_VIEWPORT
    notes: list[str] = []
    missing: list[str] = []
    """Remote and missing files that it was rendered without."""
    assets: list[_FileName]
    trajectories: list[_Trajectory]
    views: list[StoredView] = []
    """In place of trajectories: the windows in which the whole page is to be written."""

    @model_validator(mode="after")
    def _has_a_task(self) -> Self:
        if bool(self.trajectories) == bool(self.views):
            raise ValueError("a page has either trajectories or views")
        shots = {view.screenshot for view in self.views}
        if shots != {None} and not shots <= set(self.assets):
            raise ValueError("either no view has a screenshot, or each has one among the assets")
        return self

    @model_serializer(mode="wrap")
    def _as_in_version_2(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if value or key != "views"}

    @property
    def file(self) -> str:
        return f"{self.name}.html"

    @property
    def has_html(self) -> bool:
        return not any(view.screenshot for view in self.views)

    @property
    def files(self) -> list[str]:
        return [self.file] * self.has_html + self.assets

    @property
    def tasks(self) -> int:
        return len(self.trajectories) or 1


class Skipped(_Stored):
    name: str
    reason: str
    picture: _FileName | None = None
    notes: list[str] = []
    missing: list[str] = []


class Manifest(_Stored):
    model_config = ConfigDict(serialize_by_alias=True)

    format: Literal["web2code-task-set"] = "web2code-task-set"
    version: Literal[1, 2, 3] = 2
    holds: SetKind = Field(alias="kind")
    turns: int = Field(ge=1, le=MAX_TURNS)
    difficulty: float = Field(ge=0, le=1)
    seed: int
    chromium: str
    pages: list[StoredPage] = []
    skipped: list[Skipped] = []

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if any(bool(page.views) != (self.holds == "page") for page in self.pages):
            raise ValueError("the pages have views if the kind is page, and otherwise trajectories")
        return self

    @property
    def kind(self) -> Kind:
        """Of its defects."""
        if self.holds == "page":
            raise TaskSetError(
                "The task set holds page tasks, which have no defects. Use Web2Code-page-v0, or build it with"
                " --kind micro or --kind macro."
            )
        return self.holds


class TaskSet:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser().absolute()
        self._shared: dict[str, Callable[[], bytes]] = {}
        try:
            stored = orjson.loads((self.folder / MANIFEST).read_text(encoding="utf-8-sig"))
            version = stored.get("version") if isinstance(stored, dict) else None
            if isinstance(version, int) and version > FORMAT_VERSION:
                raise TaskSetError(
                    f"{folder} has task-set format {version}. Upgrade web2code-gym to read it."
                )
            self.manifest = Manifest.model_validate(stored)
        except OSError as error:
            raise TaskSetError(
                f"{folder} is not a task set ({MANIFEST}: {error.strerror}). `web2code build` makes one."
            ) from None
        except ValidationError as error:
            where, fault = first_fault(error)
            raise TaskSetError(f"{folder / MANIFEST} is damaged at '{where}': {fault}.") from None
        except ValueError as error:
            raise TaskSetError(f"{folder / MANIFEST} is not UTF-8 JSON: {error}") from None

    @property
    def has_test_pages(self) -> bool:
        return any(page.split == "test" for page in self.manifest.pages)

    @property
    def digest(self) -> str:
        """The same wherever the folder is moved to."""
        pages = [page.model_dump(include=_NAMING_A_TASK) for page in self.manifest.pages]
        return content_hash([orjson.dumps([self.manifest.seed, pages], default=list)])

    def read(self, path: str) -> bytes:
        return self._shared[path]() if self._shared else (self.folder / PAGES / path).read_bytes()

    def portable(self, share: Callable[[bytes], Callable[[], bytes]]) -> "TaskSet":
        """A copy that needs no disk. `share` stores a file, and gives a function that fetches it."""
        for page in self.manifest.pages:
            self.load(page)
        paths = {path for page in self.manifest.pages for path in page.files}
        portable = copy.copy(self)
        portable._shared = {path: share(self.read(path)) for path in paths}
        return portable

    def load(self, stored: StoredPage) -> Page:
        return load_page(stored, self.folder, self.read)


def load_page(stored: StoredPage, folder: Path, read: Callable[[str], bytes]) -> Page:
    try:
        # Text mode undoes line ends that Git or an editor changed.
        html = io.TextIOWrapper(io.BytesIO(read(stored.file) if stored.has_html else b""), "utf-8-sig").read()
        workspace = Workspace.of_page(html, {path: read(path) for path in stored.assets}).at(stored.viewport)
    except (OSError, UnicodeError) as error:
        raise TaskSetError(f"The task set's page '{stored.name}' can't be read: {error}") from None
    if workspace.digest != stored.digest:
        harm = "it is another task" if stored.views else "its defects no longer fit"
        raise TaskSetError(
            f"{folder / PAGES / stored.files[0]} or one of its assets was changed after the build, so"
            f" {harm}. Restore it, or run `web2code build` on the changed page."
        )
    return Page(stored.name, stored.domain, workspace)
