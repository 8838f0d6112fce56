"""Builds versions of a project and renders their views, each once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from cachetools import LRUCache

from web2code_gym.browser import Browser, Snapshot
from web2code_gym.browser.app import AppTab
from web2code_gym.browser.behaviour import Behaviour
from web2code_gym.browser.views import Step, View
from web2code_gym.envs.debug.task import Changes
from web2code_gym.projects.builder import Builder, Site
from web2code_gym.projects.project import Project
from web2code_gym.rewards.appearance.scene import Scene, scene_of
from web2code_gym.workspace import content_hash

T = TypeVar("T")
_SITES_KEPT, _RENDERS_KEPT, _SOUND_VIEWS_KEPT = 8, 48, 256


@dataclass(frozen=True)
class Render:
    snapshot: Snapshot
    errors: tuple[str, ...]
    missed: tuple[Step, ...]
    behaviour: Behaviour | None

    @property
    def scene(self) -> Scene:
        return scene_of(self.snapshot)

    @property
    def summary(self) -> "ViewSummary":
        assert self.behaviour
        return ViewSummary(self.scene.digest, self.behaviour)


class ViewSummary(NamedTuple):
    """Enough to tell that an answer leaves a view as it should be, and small enough to keep for all views."""

    digest: str
    behaviour: Behaviour

    @property
    def fingerprint(self) -> str:
        return content_hash([self.digest.encode(), self.behaviour.digest.encode()])


class Renderer:
    """Methods raise `BuildError` or `PageError` where the source is to blame."""

    def __init__(self, browser: Browser) -> None:
        self.browser, self.builder = browser, Builder()
        self._sites: LRUCache[str, Site] = LRUCache(_SITES_KEPT)
        self._renders: LRUCache[tuple[str, View], Render] = LRUCache(_RENDERS_KEPT)
        self._sound: LRUCache[tuple[str, View], ViewSummary] = LRUCache(_SOUND_VIEWS_KEPT)

    def close(self) -> None:
        self.builder.close()
        self.browser.close()

    def site(self, project: Project, changes: Changes) -> Site:
        if (key := version(project, changes)) not in self._sites:
            files = project.files.with_files(changes) if changes else project.files
            self._sites[key] = self.builder.build(project, files)
        return self._sites[key]

    def render(self, project: Project, changes: Changes, view: View, *, tried: bool = False) -> Render:
        """With `tried`, it has its behaviour too."""
        key = version(project, changes), view
        if key not in self._renders or (tried and not self._renders[key].behaviour):
            self._renders[key] = self.fresh(project, changes, view, tried=tried)
        return self._renders[key]

    def sound(self, project: Project, view: View) -> ViewSummary:
        if (key := (project.files.digest, view)) not in self._sound:
            self._sound[key] = self.render(project, {}, view, tried=True).summary
        return self._sound[key]

    def fresh(self, project: Project, changes: Changes, view: View, *, tried: bool = False) -> Render:
        site = self.site(project, changes)

        def capture(tab: AppTab) -> Render:
            missed = tab.show(site, view)
            return Render(
                tab.snapshot(), tuple(tab.errors), tuple(missed), tab.behaviour() if tried else None
            )

        return self.browser.use(capture, len(view.steps))

    def ask(self, project: Project, changes: Changes, view: View, question: Callable[[AppTab], T]) -> T:
        site = self.site(project, changes)

        def shown(tab: AppTab) -> T:
            tab.show(site, view)
            return question(tab)

        return self.browser.use(shown, len(view.steps))


def version(project: Project, changes: Changes) -> str:
    parts = (
        part
        for path, data in sorted(changes.items())
        for part in (b"%a %d" % (path, data is None), data or b"")
    )
    return content_hash([project.files.digest.encode(), *parts])
