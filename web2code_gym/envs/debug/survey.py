"""Uses the sound app, to learn its views and which source each of them draws or runs."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from web2code_gym.browser.app import AppTab
from web2code_gym.browser.views import Step, View
from web2code_gym.corruption.bugs.slip import SourceFile
from web2code_gym.envs.debug.rendering import Renderer
from web2code_gym.envs.debug.task import Covered
from web2code_gym.errors import PageError
from web2code_gym.projects.project import Project
from web2code_gym.workspace import Viewport, content_hash

MOST_ROUTES = 24
_MOST_TRIED = {"click": 60, "hover": 20, "type": 10}
_ALIKE = 2
_LEAST_ELEMENTS = 5


@dataclass(frozen=True)
class Marks:
    """Ways to tell that a piece of source is in use."""

    anchors: frozenset[str]
    selectors: frozenset[str]


@dataclass(frozen=True)
class Visit:
    view: View
    picture: str
    used: Marks
    new: Marks
    """What the last step has brought out or run, with the control itself."""
    variables: frozenset[str]
    controls: list[dict[str, Any]]
    links: list[str]
    route: str
    word: str
    """One that the page shows, to type into a filter."""
    fingerprint: str = ""


def coverage(visits: Sequence[Visit]) -> tuple[Covered, ...]:
    known: set[str] = set()
    result = []
    for visit in visits:
        controls = {
            each["source"]: _click(each) for each in visit.controls[::-1] if each["source"] not in known
        }
        known.update(controls)
        anchors = tuple(sorted(visit.used.anchors))
        result.append(
            Covered(view=visit.view, anchors=anchors, controls=controls, fingerprint=visit.fingerprint)
        )
    return tuple(result)


class Surveyor:
    def __init__(self, renderer: Renderer, project: Project) -> None:
        self._renderer, self._project = renderer, project
        self.files = [
            SourceFile(path, text, renderer.builder.outline(project, path))
            for path, text in project.sources.items()
        ]
        self._queries = {
            piece.selector: _in_page(piece.selector, file.path)
            for file in self.files
            for piece in (*file.outline.declarations, *file.outline.rules, *file.outline.strings)
            if piece.selector
        }
        self.notes: list[str] = []

    def visit(self, view: View, before: Visit | None = None) -> Visit | None:
        """None if a step finds no control. `before` is the visit without the last step."""
        site = self._renderer.site(self._project, {})

        def read(tab: AppTab) -> Visit | None:
            if tab.show(site, view, tab.ran):
                return None
            snapshot, ran = tab.snapshot(), frozenset(tab.ran())
            matching = set(tab.ask("matching", sorted(set(self._queries.values()))))
            selectors = frozenset(each for each, query in self._queries.items() if query in matching)
            used = new = Marks(ran | frozenset(tab.ask("sources")), selectors)
            if before:
                acted = ran - before.used.anchors or ran
                new = Marks(
                    used.anchors - before.used.anchors | acted | tab.touched,
                    selectors - before.used.selectors,
                )
            cells = " ".join(
                each.text for each in snapshot.layout if each.box and each.tag in ("td", "li", "h3", "p")
            )
            word = [*re.findall(r"\b[A-Z][a-z]{3,}", cells), "Hello"][0]
            asked = frozenset(tab.ask("variables")), tab.ask("controls"), tab.ask("links")
            return Visit(
                view, content_hash([snapshot.recording.picture]), used, new, *asked, tab.route(), word
            )

        return self._renderer.browser.use(read, len(view.steps))

    def of_views(self, views: Sequence[View]) -> list[Visit]:
        """For an app whose views are known."""
        visits: dict[View, Visit | None] = {}
        for view in dict.fromkeys(step for each in views for step in (*each.earlier(), each)):
            visits[view] = self.visit(view, visits.get(view._replace(steps=view.steps[:-1])))
        return [each for each in visits.values() if each]

    def explore(
        self, routes: Sequence[str], viewports: Sequence[Viewport], report: Callable[[View], object]
    ) -> list[Visit]:
        """Without `routes`, it follows the links from the first page."""
        pages: list[Visit] = []
        waiting = list(routes) or [self._first_route()]
        for route in waiting:
            for viewport in viewports:
                visit = self._steady(View(route, viewport), None)
                if not visit or any(visit.picture == each.picture for each in pages):
                    break
                report(visit.view)
                pages.append(visit)
                if not routes:
                    waiting += [
                        each
                        for each in dict.fromkeys(visit.links)
                        if each not in waiting and self._is_page(each)
                    ]
            if not routes and len({each.view.route for each in pages}) >= MOST_ROUTES:
                break
        found = list(pages)
        for page, step in _first_steps(pages):
            if (visit := self._steady(page.view.then(step), page)) is None:
                continue
            for each in (
                visit,
                *(self._steady(visit.view.then(more), visit) for more in _follow_ups(visit, page)),
            ):
                if each:
                    report(each.view)
                    found.append(each)
        return found

    def _steady(self, view: View, before: Visit | None) -> Visit | None:
        """A step counts if it changes the picture and stays on the page."""
        try:
            visit = self.visit(view, before)
            if not visit or (before and (visit.picture == before.picture or visit.route != before.route)):
                return None
            again = self._renderer.render(self._project, {}, view, tried=True)
        except PageError as error:
            self.notes.append(f"{view} is left out. {error}")
            return None
        if content_hash([again.snapshot.recording.picture]) != visit.picture:
            self.notes.append(f"{view} is left out, since it does not render the same way twice.")
        elif len(again.scene.items) < _LEAST_ELEMENTS:
            self.notes.append(
                f"{view} is left out, since it is nearly blank. {' '.join(again.errors)}".strip()
            )
        else:
            return replace(visit, fingerprint=again.summary.fingerprint)
        return None

    def _first_route(self) -> str:
        pages = [path for path in self._project.files if path.endswith(".html") and "/" not in path]
        return "/" if self._project.uses_vite or "index.html" in pages else f"/{pages[0]}"

    def _is_page(self, route: str) -> bool:
        files, path = self._project.files, route.partition("#")[0].lstrip("/")
        has_file = (path.endswith(".html") and path in files) or f"{path.rstrip('/')}/index.html" in files
        is_route = "." not in path.rpartition("/")[2] and (self._project.uses_vite or "#" in route)
        return has_file or is_route


def _first_steps(pages: Sequence[Visit]) -> Iterator[tuple[Visit, Step]]:
    """Routes take turns. A control that many pages have, or that a loop repeats, is tried once or twice."""
    seen: Counter[object] = Counter()
    for row in zip_longest(*_controls_by_page(pages)):
        for page, control in filter(None, row):
            for step in _steps_on(control, page):
                action, look = step.action, control["look"]
                most = {
                    (action, look, *(control["name"], control["source"]) * (action != "hover"), "same"): 1,
                    (action, look): _ALIKE + 1,
                    (action, page.route, control["source"], "line"): _ALIKE,
                    action: _MOST_TRIED[action],
                }
                if all(seen[key] < count for key, count in most.items()):
                    seen.update(most.keys())
                    yield page, step


def _controls_by_page(pages: Sequence[Visit]) -> Iterator[list[tuple[Visit, dict[str, Any]]]]:
    """A route's further windows add only the controls that its first one lacks."""
    known: set[tuple[str, str, str]] = set()
    for page in pages:
        keys = [(page.route, each["name"], each["look"]) for each in page.controls]
        yield [(page, each) for key, each in zip(keys, page.controls, strict=True) if key not in known]
        known.update(keys)


def _click(control: dict[str, Any]) -> Step:
    return Step("click", control["name"], "", control["x"], control["y"])


def _steps_on(control: dict[str, Any], page: Visit) -> Iterator[Step]:
    step = _click(control)
    if control["kind"] in ("field", "select"):
        yield step._replace(action="type", text=control["option"] or page.word)
        return
    if control["kind"] == "button":
        yield step
    if page.view.can_hover(step):
        yield step._replace(action="hover")


def _follow_ups(visit: Visit, page: Visit) -> list[Step]:
    """After something has opened: one of its buttons, and the same control again."""
    last, known = visit.view.steps[-1], {(each["name"], each["look"]) for each in page.controls}
    new = [each for each in visit.controls if (each["name"], each["look"]) not in known]
    if last.action != "click" or not (new and visit.used.anchors - page.used.anchors):
        return []
    buttons = [_click(each) for each in new if each["kind"] == "button"]
    return list(dict.fromkeys([*buttons[-1:], last]))


def _in_page(selector: str, path: str) -> str:
    """A CSS module's classes have a hash added to their names."""
    return re.sub(r"\.([A-Za-z_][\w-]*)", r'[class*="\1"]', selector) if ".module." in path else selector
