"""Refuses a page that has grown too large while it runs."""

from web2code_gym.browser.devtools import Json, PageFailure
from web2code_gym.limits import MAX_FRAMES


class TooLarge(PageFailure):
    """No fault of the machine's looks like this, so once is enough."""

    evidence = 1.0

    def __init__(self, limit: int, things: str) -> None:
        super().__init__(f"has more than {limit:,} {things}, which is the limit")


class FrameCount:
    """A page that frames itself grows until Chromium's own limit, and takes minutes."""

    def __init__(self) -> None:
        self._frames: set[str] = set()

    def note(self, method: str, event: Json) -> None:
        """Takes every event of a tab."""
        match method:
            case "Page.frameAttached":
                self._frames.add(event["frameId"])
                if len(self._frames) > MAX_FRAMES:
                    raise TooLarge(MAX_FRAMES, "frames")
            case "Page.frameDetached":
                self._frames.discard(event["frameId"])
            case "Page.frameNavigated" if "parentId" not in event["frame"]:
                self._frames.clear()
