"""The tools that use the running app. The target can only be looked at."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import orjson
from PIL import Image

from web2code_gym.browser import Box, Snapshot
from web2code_gym.browser.views import Step, View
from web2code_gym.envs.debug.rendering import Renderer
from web2code_gym.envs.debug.reports import reports_of
from web2code_gym.envs.debug.task import Changes, DebugTask
from web2code_gym.envs.debug.tools import Click, Hover, Inspect, Open, Press, Screenshot, Tool, Type
from web2code_gym.envs.pictures import scaled_png
from web2code_gym.errors import PageError
from web2code_gym.projects.project import Project, as_source
from web2code_gym.workspace import Viewport

MOST_STEPS = 10
_TALLEST_PICTURE, _ZOOMED_SIDE, _MOST_ZOOM = 2400, 1200, 4
_SHOWN_STYLES = (
    "display position z-index overflow margin padding gap color background-color border border-radius"
    " font-size font-weight line-height text-align"
)
_STYLED = (".css", ".scss", ".less", ".vue", ".html")
_SCOPE = re.compile(r"\[data-v-\w+\]|(?<=\.)_|_[a-z0-9]{5}_\d+\b")


class PageTools:
    """For one answer's commands. `view` follows them."""

    def __init__(
        self, renderer: Renderer, project: Project, task: DebugTask, changes: Changes, view: View
    ) -> None:
        self._renderer, self._project, self._changes = renderer, project, changes
        self._reports = reports_of(task)
        self.view, self.pictures = view, list[tuple[str, bytes]]()

    def run(self, tool: Tool) -> str:
        try:
            match tool:
                case Open() if tool.report <= len(self._reports):
                    self.view = self._reports[tool.report - 1].view
                    return f"Now at {self.view}."
                case Screenshot():
                    return self._screenshot(tool)
                case Click() | Hover() | Type() | Press():
                    return self._take(tool.step())
                case Inspect():
                    return self._inspect(tool)
        except PageError as error:
            return str(error)
        return "There is no such report."

    def _take(self, step: Step) -> str:
        if len(self.view.steps) >= MOST_STEPS:
            return f"A page takes {MOST_STEPS} steps. Load it afresh with SCREENSHOT and its route."
        own = self._renderer.render(self._project, self._changes, self.view.then(step))
        if step in own.missed:
            names = self._renderer.ask(
                self._project, self._changes, self.view, lambda tab: tab.ask("controls")
            )
            listed = ", ".join(
                f'"{name}"'
                for name in list(dict.fromkeys(each["name"] for each in names if each["name"]))[:40]
            )
            return f"No such control shows. There are: {listed}."
        before, self.view = (
            self._renderer.render(self._project, self._changes, self.view),
            self.view.then(step),
        )
        outcome = (
            "Your page looks the same."
            if own.snapshot.looks_like(before.snapshot)
            else "Your page has changed."
        )
        return "\n".join([outcome, *own.errors])

    def _screenshot(self, tool: Screenshot) -> str:
        view = self.view._replace(viewport=Viewport.parse(tool.size)) if tool.size else self.view
        self.view = view = View(tool.route, view.viewport) if tool.route else view
        lines = [f"Now at {view}."]
        for whose, changes in ("target", {}), ("own", self._changes):
            if tool.of in (whose, "both"):
                render = self._renderer.render(self._project, changes, view)
                page = render.snapshot.page
                area = (
                    Box(*tool.zoom).overlap(page)
                    if tool.zoom
                    else page._replace(height=min(page.height, _TALLEST_PICTURE))
                )
                name = "The target" if whose == "target" else "Your page"
                lines.append(f"{name} is {page.width}x{page.height} px.")
                lines += [f"The picture ends at y={area.height}."] * (not tool.zoom and area != page)
                lines += render.errors if whose == "own" else ()
                if area.area:
                    self.pictures.append(_picture(name, render.snapshot, area, zooms=bool(tool.zoom)))
                else:
                    lines.append("The zoomed area lies outside it.")
        return "\n".join(lines)

    def _inspect(self, tool: Inspect) -> str:
        arguments = tool.name, tool.x, tool.y, _SHOWN_STYLES.split()
        found = self._renderer.ask(
            self._project, self._changes, self.view, lambda tab: tab.ask("inspect", *arguments)
        )
        if not found:
            return "No such element shows."
        return "\n".join(_described(orjson.loads(found), self._project.files.with_files(self._changes)))


def _picture(name: str, page: Snapshot, area: Box, *, zooms: bool) -> tuple[str, bytes]:
    scale = max(1, min(_MOST_ZOOM, round(_ZOOMED_SIDE / max(area.width, area.height), 1))) if zooms else 1
    part = f" from x={area.x} y={area.y}, enlarged {scale:g}x" if zooms else ""
    return name + part, scaled_png(Image.fromarray(page.crop(area)), scale)


def _described(found: dict[str, Any], files: Mapping[str, bytes]) -> Iterator[str]:
    for depth, each in enumerate(found["chain"]):
        classes = f' class="{each["classes"]}"' * bool(each["classes"])
        place = "x={} y={} {}x{}".format(*each["box"])
        source = each["source"] or "from a library"
        yield f"{'inside ' * bool(depth)}<{each['tag']}{classes}> {place}, {source}"
        if not depth:
            yield f"  text: {found['text']}"
            yield "  computed: " + "; ".join(f"{name}: {value}" for name, value in found["styles"].items())
    sheets = {path: as_source(data) or "" for path, data in files.items() if path.endswith(_STYLED)}
    yield "Rules that match, in the order in which they were loaded:"
    for rule in found["rules"]:
        conditions = "".join(f"@media {each} " for each in rule["conditions"])
        yield f"{conditions}{rule['selector']} {{ {rule['body']} }}{_written_at(rule['selector'], sheets)}"


def _written_at(selector: str, sheets: Mapping[str, str]) -> str:
    """The lines that begin a rule with this selector. A utility class that a framework makes has none."""
    plain = _SCOPE.sub("", selector.removeprefix(":is(").partition(",")[0]).strip()
    spelled = r"\s*".join(map(re.escape, plain.split()))
    pattern = re.compile(rf"^[ \t]*(?:{spelled}|@utility {re.escape(plain[1:])})\s*[,{{]", re.M)
    places = [
        f"{path}:{text.count(chr(10), 0, each.start()) + 1}"
        for path, text in sheets.items()
        for each in pattern.finditer(text)
    ]
    return f"  /* {', '.join(places[:4])} */" if places else ""
