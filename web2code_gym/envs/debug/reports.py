"""A task's bug reports: one for each view that a bug was found in."""

from typing import NamedTuple

from web2code_gym.browser import Box, Snapshot
from web2code_gym.browser.views import View
from web2code_gym.envs.debug.task import DebugTask
from web2code_gym.seeding import seeded

TALLEST_REPORT = 1800
_MARGIN = 60


class Report(NamedTuple):
    view: View
    boxes: tuple[Box, ...]
    """Around each of its bugs, on the sound page."""
    height: int

    def window(self, sound: Snapshot) -> Box:
        """It holds the symptoms at no particular height, so that it does not stand in for a box."""
        box, page = Box.around(self.boxes).grown(_MARGIN), sound.page
        height = min(self.height, page.height)
        top = box.y - seeded("window", *box).randint(0, max(0, height - box.height))
        top = 0 if box.bottom <= height else max(0, min(top, page.height - height))
        return Box(0, top, self.view.viewport.width, height)

    def frames(self, window: Box) -> list[Box]:
        """The boxes in the window's picture."""
        moved = (each._replace(y=each.y - window.y).overlap(window._replace(y=0)) for each in self.boxes)
        return [each for each in moved if each.area]


def reports_of(task: DebugTask, *, unreported: bool = False) -> list[Report]:
    """A policy without tools is also told of the `unreported` bugs."""
    bugs = [bug for bug in task.bugs if bug.reported or unreported]
    return [
        Report(
            view,
            tuple(bug.box for bug in bugs if bug.views[0] == view),
            TALLEST_REPORT if task.level == "hard" else view.viewport.height,
        )
        for view in dict.fromkeys(bug.views[0] for bug in bugs)
    ]
