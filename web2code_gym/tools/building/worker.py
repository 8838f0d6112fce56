"""All of a page's work that needs a browser. It writes no file, so a call is safe to repeat anywhere."""

import platform
from dataclasses import dataclass, field

from web2code_gym.browser import Browser, Snapshot, libraries
from web2code_gym.browser.png import decode_png, encode_png
from web2code_gym.corruption.sampling import sample_task
from web2code_gym.corruption.task import Step
from web2code_gym.corruption.task_set import StoredView
from web2code_gym.errors import PageError, RunError
from web2code_gym.pages.importing import ImportFailure, import_page
from web2code_gym.pages.page import Page
from web2code_gym.seeding import seeded
from web2code_gym.tools.building.naming import bare_url, without_secrets
from web2code_gym.tools.building.plan import Job, Plan, stat_of
from web2code_gym.tools.building.screenshots import import_screenshots
from web2code_gym.tools.curation import Signature, thumbnail
from web2code_gym.training.rollouts.worker import Machine, machine_of

_DRAWS_PER_TASK = 3
_MOST_MISSING, _LONGEST_URL = 200, 300


@dataclass
class Examined:
    """A page after its import, and after the checks that involve no other page."""

    page: Page | None = None
    notes: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    refusal: str = ""
    signature: Signature | None = None
    picture: bytes = b""
    """A PNG of the page, or of why it could not be imported."""
    thumbnail: bytes = b""
    views: list[StoredView] = field(default_factory=list)


Trajectory = tuple[Step, ...]


class PageBuilder:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._browser = plan, Browser()

    def close(self) -> None:
        self._browser.close()

    def machine(self) -> Machine:
        """A node without the CDN libraries and their fonts would import other pages."""
        machine = machine_of(self._browser)
        return machine if libraries.installed() else machine._replace(fonts=f"{machine.fonts}, no libraries")

    def examine(self, job: Job, imported: Page | None) -> Examined:
        """`imported` is the page, if an unfinished build has it."""
        found = Examined(imported)
        try:
            if job.screenshots:
                return self._examine_screenshots(job)
            found.page = page = imported or self._import(job, found)
            snapshot = self._browser.render_cached(page.workspace)
            found.picture, found.thumbnail = encode_png(snapshot.pixels), thumbnail(snapshot.pixels)
            found.signature = self._plan.curation.check(page.workspace, snapshot, self._browser)
            if self._plan.whole_pages:
                self._add_views(page, found)
        except PageError as error:
            found.page, found.refusal = None, without_secrets(str(error))
            if isinstance(error, ImportFailure) and error.picture is not None:
                found.picture, found.thumbnail = encode_png(error.picture), thumbnail(error.picture)
        return found

    def rate(self, page: Page, views: list[StoredView]) -> list[str]:
        files, shot = page.workspace, views[0].screenshot if views else None
        snapshot = Snapshot(decode_png(files[shot]), []) if shot else self._browser.render_cached(files)
        return self._plan.curation.rate(snapshot, files.viewport)

    def draw(self, page: Page) -> list[Trajectory]:
        plan, drawn = self._plan, dict[Trajectory, None]()
        for number in range(plan.per_page * _DRAWS_PER_TASK):
            seed = seeded("built", plan.seed, number).getrandbits(63)
            try:
                drawn[sample_task(page, plan.recipe, seed, self._browser).steps] = None
            except PageError:
                if not drawn and number == _DRAWS_PER_TASK - 1:
                    raise
            if len(drawn) == plan.per_page:
                break
        return list(drawn)

    def _add_views(self, page: Page, found: Examined) -> None:
        for viewport in sorted(self._plan.viewports or [page.workspace.viewport], reverse=True):
            try:
                self._browser.render_cached(page.workspace.at(viewport))
                found.views.append(StoredView(viewport=viewport))
            except PageError as error:
                found.notes.append(f"It is left out at {viewport.name}. {error}")

    def _examine_screenshots(self, job: Job) -> Examined:
        _check_seen(job)
        files, views, notes = import_screenshots(job.screenshots, self._plan.viewports)
        png = files[views[0].screenshot or ""]
        page = Page(job.name, job.domain, files)
        return Examined(page, notes, picture=png, thumbnail=thumbnail(decode_png(png)), views=views)

    def _import(self, job: Job, found: Examined) -> Page:
        _check_seen(job)
        if job.source.is_screenshot:
            raise PageError("A screenshot has no code to put defects in. It gives a task with --kind page.")
        imported = import_page(job.source, self._browser, job.viewport)
        missing = list(dict.fromkeys(bare_url(url)[:_LONGEST_URL] for url in imported.unreachable))
        found.missing, found.notes = missing[:_MOST_MISSING], list(map(without_secrets, imported.notes))
        if missing:
            more = f" and {len(missing) - 1} more" if len(missing) > 1 else ""
            gravest = next((url for url in missing if url.endswith((".css", ".js"))), missing[0])
            found.notes.append(f"Rendered without remote or missing files: {gravest}{more}.")
        return Page(job.name, job.domain, imported.workspace)


def _check_seen(job: Job) -> None:
    if job.size is not None and job.size != getattr(stat_of(job.source), "st_size", None):
        raise RunError(
            f"The node {platform.node()} can't see {job.source.location}, or has another file there."
            " Put the pages on a file system that every node has at the same path."
        )
