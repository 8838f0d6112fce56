"""Takes a tab's pictures: from its frame buffer where that can be read, or else as screenshots."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import pybase64

from web2code_gym.browser.devtools import Json
from web2code_gym.browser.launch import Chromium
from web2code_gym.browser.pixel_budget import make_room_for
from web2code_gym.browser.png import Pixels, decode_png, png_size
from web2code_gym.workspace import Viewport

if TYPE_CHECKING:
    from web2code_gym.browser.frame_buffer import FrameBuffer

Size = tuple[int, int]
_FRAME = "HeadlessExperimental.beginFrame"
_PNG = {"format": "png", "optimizeForSpeed": True}
_MOST_FRAMES, _COPIES_IN_A_SCREENSHOT = 4, 2
# In a row. The buffer of a tab that has just been closed can be in the way of the first.
_TRIES = 3
_WINDOW_STEPS, _MOST_SPARE_ROWS = (64, 512), 1024
# Chromium's other pictures have the page's width or a multiple of 64, so none has the window's size.
_WINDOW_MARGIN = 24
# Chromium's heap has mappings of every size up to 2 MiB, and a pixel takes four bytes.
_LEAST_PIXELS = 1 << 19


class Camera:
    def __init__(self, chromium: Chromium, session: str, target: str, *, direct: bool) -> None:
        """The first picture is a screenshot anyway, so `direct` is for a tab that is kept."""
        self._connection, self._session, self._target = chromium.connection, session, target
        self._frame_control = chromium.frame_control
        self._tries = _TRIES if direct and chromium.frame_control else 0
        self._buffer: FrameBuffer | None = None
        self._window, self._checked = (0, 0), False

    def resize(self, viewport: Viewport) -> None:
        """Chromium passes on one new size for each frame, so after several its frames lag behind."""
        self._viewport, self._checked = viewport, False
        self._emulate_screen(viewport)

    def navigated(self) -> None:
        """A new document's first frames can be blank."""
        self._checked = False

    def start(self, size: Size) -> Callable[[], Pixels]:
        """Has Chromium draw the page, which is of this size. The function waits for the picture."""
        if self._tries:
            self._fit_window(size)
        make_room_for(math.prod(size), copies=1 if self._checked else _COPIES_IN_A_SCREENSHOT)
        if not self._checked:
            screenshot = self._start_screenshot(size)
            return lambda: self._check(self._finish_screenshot(screenshot, size))
        self._draw_only(size)
        frame = self._connection.start(_FRAME, {}, self._session)

        def finish() -> Pixels:
            if self._connection.result(frame)["hasDamage"] and self._buffer and self._comes_to_rest():
                try:
                    return self._buffer.read(*size)
                except OSError:
                    self._checked = False
            return self._finish_screenshot(self._start_screenshot(size), size)

        return finish

    def _fit_window(self, size: Size) -> None:
        """The frame buffer has the size of the tab's window, of which the page takes the top left."""
        least = size[0], max(size[1], _LEAST_PIXELS // size[0])
        width, height = (
            step * math.ceil(side / step) for side, step in zip(least, _WINDOW_STEPS, strict=True)
        )
        width += _WINDOW_MARGIN
        if self._window[0] == width and 0 <= self._window[1] - height <= _MOST_SPARE_ROWS:
            return
        call = self._connection.call
        window = call("Browser.getWindowForTarget", {"targetId": self._target})["windowId"]
        call("Browser.setWindowBounds", {"windowId": window, "bounds": {"width": width, "height": height}})
        self._emulate_screen(self._viewport)
        self._window, self._buffer, self._checked = (width, height), None, False

    def _check(self, screenshot: Pixels) -> Pixels:
        """Notes whether the buffer holds this screenshot, and hands it on.

        A strip would be quicker, but Chromium can then leave a picture out of the next, larger frame.
        """
        if not self._tries:
            return screenshot
        try:
            buffer = self._buffer or self._find_buffer()
            self._buffer = buffer if buffer and buffer.shows(screenshot) else None
        except OSError:
            self._buffer = None
        self._checked = self._buffer is not None
        self._tries = _TRIES if self._checked else self._tries - 1
        return screenshot

    def _find_buffer(self) -> "FrameBuffer | None":
        # Imported here so that `--help` doesn't wait for Numba.
        from web2code_gym.browser.frame_buffer import FrameBuffer

        processes = self._connection.call("SystemInfo.getProcessInfo")["processInfo"]
        process = next(each["id"] for each in processes if each["type"] == "browser")
        return FrameBuffer.find(process, *self._window)

    def _comes_to_rest(self) -> bool:
        """Only a frame that changes nothing shows that the one before it was the last."""
        frames = (self._connection.call(_FRAME, {}, self._session) for _ in range(_MOST_FRAMES))
        return not all(frame["hasDamage"] for frame in frames)

    def _start_screenshot(self, size: Size) -> int:
        if not self._frame_control:
            wanted = {"clip": _clip(size), **_PNG}
            return self._connection.start("Page.captureScreenshot", wanted, self._session)
        self._draw_only(size)
        return self._connection.start(_FRAME, {"screenshot": _PNG}, self._session)

    def _finish_screenshot(self, screenshot: int, size: Size) -> Pixels:
        while True:
            answer = self._connection.result(screenshot)
            # The first frames after a navigation or a resize can come without a picture.
            if encoded := answer.get("screenshotData") or answer.get("data"):
                png = pybase64.b64decode(encoded, validate=True)
                if png_size(png) == size:
                    return decode_png(png)
            screenshot = self._start_screenshot(size)

    def _draw_only(self, size: Size) -> None:
        """This sets what is drawn, and leaves the page's own window as it is."""
        if self._drawn != size:
            self._emulate_screen(size, viewport=_clip(size))

    def _emulate_screen(self, drawn: Size, **more: Json) -> None:
        width, height = self._viewport
        screen = {"width": width, "height": height, "screenWidth": width, "screenHeight": height}
        settings = {**screen, "deviceScaleFactor": 1, "mobile": False, **more}
        self._connection.call("Emulation.setDeviceMetricsOverride", settings, self._session)
        self._drawn = drawn


def _clip(size: Size) -> Json:
    return {"x": 0, "y": 0, "width": size[0], "height": size[1], "scale": 1}
