"""Renders and scores one reference's predictions. It writes no file, so a call is safe to repeat anywhere."""

from dataclasses import dataclass, field
from glob import escape
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from web2code_gym.browser import Browser, Pixels, Snapshot
from web2code_gym.browser.site import Fetch, Resource, hosted, url_of
from web2code_gym.envs.page.notes import listed
from web2code_gym.envs.page.rendering import visit
from web2code_gym.envs.page.reporting import side_by_side, why_zero
from web2code_gym.envs.page.scoring import visual_info
from web2code_gym.envs.timing import Stopwatch
from web2code_gym.errors import PageError
from web2code_gym.pages.importing import Source
from web2code_gym.pages.importing.local_site import LocalSite
from web2code_gym.pages.importing.opening import OpenedPage, open_source
from web2code_gym.pages.importing.screenshots import is_screenshot, page_of, read_screenshots
from web2code_gym.rewards.visual.judge import Reference
from web2code_gym.training.rollouts.worker import Machine, machine_of
from web2code_gym.workspace import DEFAULT_VIEWPORT, Viewport, content_hash
from web2code_gym.workspace.media_types import media_type_of

_LONGEST_NAME = 60


class Document(NamedTuple):
    file: Path
    html: str | None = None
    """The page, if it comes from a table. It is shown as if it lay at `file`."""

    def open(self) -> OpenedPage:
        if self.html is None:
            return open_source(Source(str(self.file)))
        site = LocalSite(self.file, self.html)
        page = Resource(self.html.encode(errors="replace"), "text/html")
        return OpenedPage(url_of("live", site.page_path), page, hosted(site, "live"))


class Prediction(NamedTuple):
    name: str
    document: Document | None
    """None if it is missing."""


class Job(NamedTuple):
    name: str
    reference: Document | tuple[Path | bytes, ...]
    """A page, or its screenshots."""
    predictions: tuple[Prediction, ...]
    viewports: tuple[Viewport, ...] = ()


@dataclass(frozen=True)
class Scored:
    name: str
    info: dict[str, Any]
    """As Web2Code-page-v0 gives it."""
    problem: str = ""
    """Why it could not be rendered."""
    pictures: dict[str, bytes] = field(default_factory=dict)
    timings: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """On what it lacked, and on the errors of its scripts."""
    lacking: set[str] = field(default_factory=set)
    """The pictures that were found nowhere."""

    @property
    def score(self) -> float:
        return float(self.info["score"])

    @property
    def why_zero(self) -> str:
        return self.problem or why_zero(self.info)


@dataclass(frozen=True)
class Result:
    scored: list[Scored]
    digest: str = ""
    """Of how the reference looks."""
    notes: list[str] = field(default_factory=list)
    error: str = ""
    """Why the reference can't be used. That is no score."""


class _Target(NamedTuple):
    pixels: dict[Viewport, Pixels]
    references: dict[Viewport, Reference]
    notes: list[str]
    fetches: list[Fetch]
    """Give the files that go with it."""
    secrets: set[bytes]
    """Its own files, which no prediction may load."""


class PageScorer:
    def __init__(self, with_pictures: bool) -> None:
        self._with_pictures, self._browser = with_pictures, Browser()

    def close(self) -> None:
        self._browser.close()

    def machine(self) -> Machine:
        return machine_of(self._browser)

    def score(self, job: Job) -> Result:
        try:
            target = self._target(job)
        except PageError as error:
            return Result([], error=str(error))
        digest = content_hash(each.tobytes() for each in target.pixels.values())
        scored = [self._score(each, target) for each in job.predictions]
        lacking = {name for each in scored for name in each.lacking}
        missed = f"Pictures for {job.name} were not found, such as {min(lacking, default='')}."
        return Result(scored, digest, target.notes + [missed] * bool(lacking))

    def _target(self, job: Job) -> _Target:
        if isinstance(job.reference, Document):
            opened = job.reference.open()
            renders, _ = self._renders(opened, opened.fetch, job.viewports or (DEFAULT_VIEWPORT,))
            references = {size: Reference.of_render(each) for size, each in renders.items()}
            pixels = {size: each.pixels for size, each in renders.items()}
            return _Target(pixels, references, [], [opened.fetch], {opened.page.body})
        shots = read_screenshots(job.reference, job.viewports)
        files = [each for each in job.reference if isinstance(each, Path)]
        beside = [place for each in files[:1] for place in (each, Path(f"{page_of(each)}_files/index.html"))]
        # The source may lie beside its screenshot.
        own = [*files, *(other for each in files for other in each.parent.glob(f"{escape(each.stem)}.*"))]
        return _Target(
            {each.viewport: each.pixels for each in shots},
            {each.viewport: Reference.of_picture(each.pixels, each.viewport.width) for each in shots},
            [each.note for each in shots if each.note],
            [hosted(LocalSite(each, ""), "live") for each in beside],
            {each.read_bytes() for each in own if each.is_file()},
        )

    def _score(self, prediction: Prediction, target: _Target) -> Scored:
        watch, problem, lacking = Stopwatch({"render": 0, "score": 0}), "", set[str]()
        renders, notes = dict[Viewport, Snapshot](), list[str]()
        try:
            with watch.phase("render"):
                opened = _opened(prediction.document)
                fetch = _files_for(opened, target, lacking)
                renders, notes = self._renders(opened, fetch, tuple(target.pixels))
        except PageError as error:
            problem = str(error)
        with watch.phase("score"):
            scores = {size: target.references[size].score(each) for size, each in renders.items()}
        info = {"applied": not problem, **visual_info(scores)}
        answers = {size: each.pixels for size, each in renders.items()}
        pictures = side_by_side(target.pixels, answers, info) if self._with_pictures else {}
        notes += [f"Pictures were not found: {listed(sorted(lacking))}."] * bool(lacking)
        return Scored(prediction.name, info, problem, pictures, dict(watch.timings), notes, lacking)

    def _renders(
        self, opened: OpenedPage, fetch: Fetch, viewports: tuple[Viewport, ...]
    ) -> tuple[dict[Viewport, Snapshot], list[str]]:
        """With the notes on the widest."""
        visits = {
            size: visit(self._browser, fetch, opened.url, opened.page, size)
            for size in sorted(viewports, reverse=True)
        }
        renders, widest = {size: each.snapshot for size, each in visits.items()}, visits[max(visits)]
        if all((each.pixels == each.pixels[0, 0]).all() for each in renders.values()):
            raise PageError(" ".join(["The page renders blank.", *widest.notes[:1]]))
        return renders, widest.notes


def _opened(document: Document | None) -> OpenedPage:
    if document is None or (document.html is None and not document.file.exists()):
        raise PageError("There is no prediction.")
    if is_screenshot(document.file):
        raise PageError("The prediction is a picture. Give its HTML: words count only as text.")
    return document.open()


def _files_for(prediction: OpenedPage, target: _Target, lacking: set[str]) -> Fetch:
    """Its own files, and else the reference's pictures and fonts, which the model was told to use.

    Pictures that neither has are added to `lacking`.
    """

    def fetch(url: str) -> Resource | None:
        found = prediction.fetch(url)
        for theirs in (other(url) for other in target.fetches):
            if not found and theirs and theirs.media_type.startswith(("image/", "font/")):
                found = theirs
        if not found and media_type_of(path := urlsplit(url).path).startswith("image/"):
            lacking.add(path.rpartition("/")[2][:_LONGEST_NAME])
        return None if found and found.body in target.secrets else found

    return fetch
