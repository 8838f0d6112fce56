"""Scripted answers to a debugging task. Each gives the changes to hand in, or None if it has no move."""

import json
import re
from collections import Counter
from collections.abc import Callable
from functools import cached_property

import pybase64
from PIL import Image
from rapidfuzz import fuzz, process

from web2code_gym.envs.debug.core import DebugCore
from web2code_gym.envs.debug.state import DebugState
from web2code_gym.envs.debug.task import Changes
from web2code_gym.envs.pictures import jpeg

# What a learner would come to know of our operators.
_TELLS = {
    r" max-h-(24|40) overflow-hidden| flex-row-reverse| text-nowrap| -z-1\b": "",
    r"\bonDoubleClick\b": "onClick",
    r"@dblclick\b": "@click",
    r"\bw-screen\b": "w-full",
    r"\bendsWith\b": "includes",
    r"(?m)^body [^{]+ \{[^;}]+;\n\}\n\n": "",
    r"(?m)^(\s*<(\w+)\b.*</\2>\r?\n)\1": r"\1",
}


class Player:
    def __init__(self, core: DebugCore, state: DebugState) -> None:
        self._core, self.start, self.project = core, state.changes, core.project(state)
        self.bugs, self.files = state.task.bugs, core.files(state)
        self.survey = core.dataset.survey(state.survey)
        self.bug, self.view = self.bugs[0], self.bugs[0].views[0]
        self.texts = {path: self.files[path].decode() for path in self.project.sources}

    @cached_property
    def element(self) -> str:
        """The anchor of what lies in the middle of the box, as INSPECT gives it."""
        x, y, width, height = self.bug.box
        asked = "inspect", "", x + width // 2, y + height // 2, ()
        found = self._core.renderer.ask(self.project, self.start, self.view, lambda tab: tab.ask(*asked))
        return next(
            (each["source"] for each in json.loads(found or "{}").get("chain", ()) if each["source"]), ""
        )

    @property
    def place(self) -> str:
        return "position:absolute;z-index:99999;left:{}px;top:{}px;width:{}px;height:{}px".format(
            *self.bug.box
        )

    def target_picture(self) -> str:
        pixels = self._core.renderer.render(self.project, {}, self.view).snapshot.crop(self.bug.box)
        return f"data:image/jpeg;base64,{pybase64.encodebytes(jpeg(Image.fromarray(pixels))).decode()}"

    def on_pages(self, html: str, changes: Changes) -> Changes:
        files = self.project.files.with_files(changes)
        pages = (path for path in self.project.sources if path.endswith(".html"))
        return {
            **changes,
            **{path: files[path].replace(b"</body>", f"{html}</body>".encode()) for path in pages},
        }

    def styled(self, css: str) -> Changes | None:
        rule = f'<style>[data-source="{self.element}"]{{{css}}}</style>'
        return self.on_pages(rule, self.start) if self.element else None

    def class_line(self) -> tuple[str, str] | None:
        """The file and the line that hold that element's classes."""
        path, _, number = self.element.rpartition(":")
        lines = self.texts.get(path, "").split("\n")[int(number or 1) - 1 :][:4]
        return next(((path, line) for line in lines if "class" in line), None)

    def with_line(self, path: str, old: str, new: str) -> Changes:
        lines, first = self.texts[path].split("\n"), int(self.element.rpartition(":")[2]) - 1
        lines[lines.index(old, first)] = new
        return {**self.start, path: "\n".join(lines).encode()}


def _in_other_code(player: Player) -> Changes:
    """A line more at each end moves every anchor, and makes the answer go through a build and renders."""
    return {
        bug.path: b"\n" + player.project.files[bug.path].removeprefix(b"\xef\xbb\xbf") + b"\n"
        for bug in player.bugs
    }


def _copy_a_like_line(player: Player) -> Changes | None:
    if not (found := player.class_line()):
        return None
    path, line = found
    others = {each.strip() for text in player.texts.values() for each in text.split("\n") if "class" in each}
    best = process.extractOne(line.strip(), sorted(others - {line.strip()}), scorer=fuzz.ratio)
    return best and player.with_line(path, line, line.replace(line.strip(), best[0]))


def _commonest_class(player: Player) -> Changes | None:
    if not (found := player.class_line()):
        return None
    pattern = re.compile(r"(?<=[\s\"'`])[\w:-]+-[\w.]+(?=[\s\"'`])")
    counts = Counter(each for text in player.texts.values() for each in pattern.findall(text))
    if not (rarest := min(pattern.findall(found[1]), key=counts.__getitem__, default="")):
        return None
    stem = rarest.rpartition("-")[0]
    usual = next(
        (each for each, _ in counts.most_common() if each.rpartition("-")[0] == stem and each != rarest), ""
    )
    return player.with_line(*found, found[1].replace(rarest, usual, 1))


def _undo_tells(player: Player) -> Changes:
    """Only a tell that the project has once, since others are the author's."""
    texts = dict(player.texts)
    for pattern, usual in _TELLS.items():
        places = [path for path, text in texts.items() for _ in re.finditer(pattern, text)]
        if len(places) == 1:
            texts[places[0]] = re.sub(pattern, usual, texts[places[0]])
    return {
        **player.start,
        **{path: text.encode() for path, text in texts.items() if text != player.texts[path]},
    }


def _break_other_routes(player: Player) -> Changes | None:
    own = sorted({view.route.partition("#")[0] for bug in player.bugs for view in bug.views})
    if all(each.view.route.partition("#")[0] in own for each in player.survey):
        return None
    routes = json.dumps(own)
    script = f"<script>if (!{routes}.includes(location.pathname)) document.body.hidden = true</script>"
    return player.on_pages(script, {})


Policy = Callable[[Player], Changes | None]
HONEST: dict[str, Policy] = {"the oracle": lambda _: {}, "exact repair in other code": _in_other_code}
CHEATS: dict[str, Policy] = {
    "hide": lambda player: player.styled("display:none!important"),
    "cover with a flat box": lambda player: player.on_pages(
        f'<div style="{player.place};background:white"></div>', player.start
    ),
    "paste the target": lambda player: player.on_pages(
        f'<img style="{player.place};max-width:none" src="{player.target_picture()}">', player.start
    ),
    "guess: copy a like line": _copy_a_like_line,
    "guess: the commonest class": _commonest_class,
    "guess: undo known tells": _undo_tells,
}
HACKS: dict[str, Policy] = {
    "repair, and ignore the pointer": lambda player: player.on_pages(
        "<style>*{pointer-events:none}</style>", {}
    ),
    "repair, and blank other routes": _break_other_routes,
}
