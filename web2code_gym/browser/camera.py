"""Takes a tab's pictures: from its frame buffer where that can be read, or else as screenshots."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
import pybase64

from web2code_gym.browser.devtools import Json
from web2code_gym.browser.launch import Chromium
from web2code_gym.browser.png import Pixels, decode_png, png_size
from web2code_gym.workspace import Viewport

if TYPE_CHECKING:
    from web2code_gym.browser.frame_buffer import FrameBuffer

Size = tuple[int, int]
_FRAME = "HeadlessExperimental.beginFrame"
_PNG = {"format": "png", "optimizeForSpeed": True}
_SAMPLE_ROWS = 96
_MOST_FRAMES = 4
# In a row. The buffer of a tab that has just been closed can be in the way of the first.
_TRIES = 3
_WINDOW_STEPS, _MOST_SPARE_ROWS = (64, 512), 1024
# Chromium's other pictures have the page's width or a multiple of 64, so none has the window's size.
_WINDOW_MARGIN = 24
# Chromium's heap has mappings of every size up to 2 MiB, and a pixel takes four bytes.
_LEAST_PIXELS = 1 << 19


class Camera:
    def __init__(self, chromium: Chromium, session: str, target: str, *, direct: bool) -> None:
        """Finding the frame buffer takes a few frames, so `direct` is for a tab that is kept."""
        self._connection, self._session, self._target = chromium.connection, session, target
        self._frame_control = chromium.frame_control
        self._tries = _TRIES if direct and chromium.frame_control else 0
        self._buffer: FrameBuffer | None = None
        self._checked = False

    def resize(self, viewport: Viewport) -> None:
        """Chromium passes on one new size for each frame, so after several its frames lag behind."""
        self._viewport, self._checked = viewport, False
        self._emulate_screen(viewport)

    def navigated(self) -> None:
        """A new document's first frames can be blank."""
        self._checked = False

    def start(self, size: Size) -> Callable[[], Pixels]:
        """Has Chromium draw the page, which is of this size. The function waits for the picture."""
        if self._tries and self._open_window(size) and self._check(size[0]):
            self._tries = _TRIES
        else:
            self._tries, self._buffer = max(0, self._tries - 1), None
            screenshot = self._start_screenshot(size)
            return lambda: self._finish_screenshot(screenshot, size)
        self._draw_only(size)
        frame = self._connection.start(_FRAME, {}, self._session)

        def finish() -> Pixels:
            if self._connection.result(frame)["hasDamage"] and self._buffer and self._comes_to_rest():
                try:
                    return self._buffer.read(*size)
                except OSError:
                    self._buffer = None
            return self._screenshot(size)

        return finish

    def _open_window(self, size: Size) -> bool:
        """The frame buffer has the size of the tab's window, of which the page takes the top left."""
        # Imported here so that `--help` doesn't wait for Numba.
        from web2code_gym.browser.frame_buffer import FrameBuffer

        least = size[0], max(size[1], _LEAST_PIXELS // size[0])
        width, height = (
            step * math.ceil(side / step) for side, step in zip(least, _WINDOW_STEPS, strict=True)
        )
        width, old = width + _WINDOW_MARGIN, self._buffer
        if old and old.width == width and 0 <= old.height - height <= _MOST_SPARE_ROWS:
            return True
        call = self._connection.call
        window = call("Browser.getWindowForTarget", {"targetId": self._target})["windowId"]
        call("Browser.setWindowBounds", {"windowId": window, "bounds": {"width": width, "height": height}})
        self._emulate_screen(self._viewport)
        self._buffer, self._checked = None, False
        self._screenshot((size[0], _SAMPLE_ROWS))  # The buffer is made when it is first drawn into.
        processes = call("SystemInfo.getProcessInfo")["processInfo"]
        with suppress(OSError):
            process = next(each["id"] for each in processes if each["type"] == "browser")
            self._buffer = FrameBuffer.find(process, width, height)
        return self._buffer is not None

    def _check(self, width: int) -> bool:
        """Whether the buffer holds what a screenshot of the page's top shows."""
        if self._buffer and not self._checked:
            sample = self._screenshot((width, _SAMPLE_ROWS))
            with suppress(OSError):
                self._checked = np.array_equal(sample, self._buffer.read(width, _SAMPLE_ROWS))
        return self._checked

    def _comes_to_rest(self) -> bool:
        """Only a frame that changes nothing shows that the one before it was the last."""
        frames = (self._connection.call(_FRAME, {}, self._session) for _ in range(_MOST_FRAMES))
        return not all(frame["hasDamage"] for frame in frames)

    def _screenshot(self, size: Size) -> Pixels:
        return self._finish_screenshot(self._start_screenshot(size), size)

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
