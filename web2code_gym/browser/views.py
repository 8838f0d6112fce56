"""A state of an app that can be reached again: a route, a window and what the user then does."""

import json
from typing import Literal, NamedTuple

from web2code_gym.workspace import DEFAULT_VIEWPORT, Viewport

_WIDEST_PHONE = 600


class Step(NamedTuple):
    action: Literal["click", "hover", "type", "press"]
    name: str = ""
    """The control's accessible name."""
    text: str = ""
    """What is typed, or the key that is pressed."""
    x: int | None = None
    y: int | None = None
    """On the whole page. Of several controls with the name, the nearest is meant."""

    def __str__(self) -> str:
        """As the command that does it."""
        name, text = (json.dumps(each, ensure_ascii=False) for each in (self.name, self.text))
        place = f"at {self.x} {self.y}" * (self.x is not None)
        typed = {"type": text, "press": self.text}.get(self.action, "")
        return " ".join(filter(None, [self.action.upper(), name * bool(self.name), place, typed]))


class View(NamedTuple):
    route: str = "/"
    viewport: Viewport = DEFAULT_VIEWPORT
    steps: tuple[Step, ...] = ()

    def __str__(self) -> str:
        return ", then ".join([f"{self.route} at {self.viewport.name}", *map(str, self.steps)])

    def then(self, step: Step) -> "View":
        return self._replace(steps=(*self.steps, step))

    def can_hover(self, step: Step) -> bool:
        """A picture is of the unscrolled page, and a phone has no pointer."""
        return (step.y or 0) < self.viewport.height and self.viewport.width > _WIDEST_PHONE

    def earlier(self) -> list["View"]:
        """The views on the way to this one."""
        return [self._replace(steps=self.steps[:count]) for count in range(len(self.steps))]
