"""What a person can do to a page, and what they can see on it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from web2code_gym.browser.devtools import CommandRefused
from web2code_gym.browser.live.input import Control, Input
from web2code_gym.browser.live.survey import is_legible
from web2code_gym.browser.live.window import ORIGIN, Window
from web2code_gym.browser.snapshot import Box

_MOST_SIGHTINGS = 12


class Query(NamedTuple):
    name: str
    role: str = ""
    row: str = ""
    """Text of the row, card or list item that holds it."""
    landmark: str = ""
    section: str = ""
    only: bool = False
    """No other role will do."""
    fresh: bool = False
    """None of those that `remember` was last asked about."""


class Mark(NamedTuple):
    role: str
    name: str
    box: Box


class User(Input):
    window: Window

    def __init__(self, window: Window, folder: Path) -> None:
        """Files to upload are put in `folder`."""
        super().__init__(window)
        self._folder = folder

    def open(self, path: str) -> None:
        self.window.go("Page.navigate", url=f"{ORIGIN}/{path.lstrip('/')}")

    def refresh(self) -> None:
        self.window.go("Page.reload")

    def travel(self, pages: int) -> None:
        history = self.window.call("Page.getNavigationHistory")
        # The first entry is the blank page that the tab began with.
        if 0 < (index := history["currentIndex"] + pages) < len(history["entries"]):
            self.window.go("Page.navigateToHistoryEntry", entryId=history["entries"][index]["id"])

    def find(self, query: Query) -> Control | None:
        found = self.window.ask("locate", query._asdict())
        if not found and query.row and (row := self.find(Query(query.row))):
            # A row's buttons often show only under the pointer.
            self.hover(row)
            found = self.window.ask("locate", query._asdict())
        return Control(**found) if found else None

    def remember(self, name: str) -> None:
        self.window.ask("remember", name)

    def scroll_to(self, text: str) -> bool:
        return bool(
            self.window.ask("sight", Query(text)._asdict())
            and self.window.ask("frame", 0)
            and self.window.ask("stay")
        )

    def sees_control(self, query: Query) -> bool:
        """Its label shows, or is no text of the page, as with an icon or a placeholder."""
        found = self.window.ask("look", query._asdict())
        return bool(found) and (found == "unlettered" or bool(self.sees(query._replace(role=""))))

    def marks(self) -> list[Mark]:
        """The controls in view."""
        return [Mark(each["role"], each["name"], Box(*each["box"])) for each in self.window.ask("mark") or []]

    def surveyed(self, index: int) -> Control | None:
        """A node of the last survey, if a click can reach it."""
        found = self.window.ask("reachSurveyed", index)
        return Control(**found) if found else None

    @contextmanager
    def hands_off(self) -> Iterator[None]:
        """Meanwhile nothing has the focus or lies under the pointer."""
        pointer = self.pointer
        self.window.ask("blur")
        self.hover(Control(self.window.viewport.width - 1, self.window.viewport.height - 1))
        yield
        self.window.ask("refocus")
        if pointer:
            self.hover(pointer)

    def marked(self, index: int) -> Control | None:
        found = self.window.ask("locateMark", index)
        return Control(**found) if found else None

    def fill(self, control: Control | None, text: str) -> None:
        if control and control.picks:
            self.pick(text)
        else:
            super().fill(control, text)

    def pick(self, value: str) -> bool:
        """In the control that was just found."""
        picked = self.window.ask("pick", value)
        self.window.rest()
        return bool(picked)

    def upload(self, control: Control, name: str, content: bytes) -> bool:
        self.window.file_field = None
        self._click(control)
        self.window.wait(1, lambda: self.window.file_field is not None)
        if self.window.file_field is None:
            return False
        (file := Path(tempfile.mkdtemp(dir=self._folder), name)).write_bytes(content)
        with suppress(CommandRefused):
            self.window.call("DOM.setFileInputFiles", files=[str(file)], backendNodeId=self.window.file_field)
        self.window.rest()
        return True

    def scroll(self, screens: float) -> None:
        width, height = self.window.viewport
        wheel = {"deltaX": 0, "deltaY": 0.8 * screens * height}
        self.window.call("Input.dispatchMouseEvent", type="mouseWheel", x=width / 2, y=height / 2, **wheel)
        self.window.wait(0.1)
        self.window.rest()

    def lines(self) -> list[tuple[str, bool]]:
        """The page's pieces of text, each with whether it is a heading."""
        return [(text, heading) for text, heading in self.window.ask("lines") or []]

    def sees(self, query: Query) -> Box | None:
        """Where this text is, if scrolling to it would show it."""
        ask = self.window.ask
        for index in range(min(ask("sight", query._asdict()) or 0, _MOST_SIGHTINGS)):
            try:
                if self._shows(index) and (place := ask("placeOf", index)):
                    x, y, height = map(round, place)
                    return Box(x, y, 1, height)
            finally:
                ask("restore")
        return None

    def _shows(self, index: int) -> bool:
        frame = self.window.ask("frame", index)
        if not frame or min(frame["clip"]["width"], frame["clip"]["height"]) < 1:
            return False
        clip = frame["clip"] | {"scale": 1}
        shown = self.window.capture(clip=clip)
        if frame["veils"]:
            self.window.ask("veil", index)
            ground = self.window.capture(clip=clip)
        else:
            ground = np.median(shown, axis=(0, 1))
        return is_legible(shown, ground, frame["length"])
