"""Starts Chromium with the settings that make it repeatable and keep it off the network."""

import logging
import os
import sys
import time
from pathlib import Path

from web2code_gym.browser.devtools import BrowserFailure, Connection, PageFailure
from web2code_gym.browser.locate import find_chromium

_START_SECONDS = 60
_BLINK_SETTINGS = (
    # A desktop with a mouse, as Playwright declares it.
    "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
    "imageAnimationPolicy=2",  # GIFs and SVG animations stay on their first frame.
    "lazyLoadEnabled=false",
)
_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--hide-scrollbars",
    "--mute-audio",
    "--lang=en-US",
    "--force-color-profile=srgb",
    "--disable-field-trial-config",
    "--disable-checker-imaging",
    "--disable-threaded-animation",
    "--disable-partial-raster",
    "--num-raster-threads=1",  # Several race to shrink a picture, and the first one's copy serves the rest.
    "--run-all-compositor-stages-before-draw",  # Or a busy machine captures tiles that are still blank.
    "--disable-site-isolation-trials",
    "--disable-back-forward-cache",
    "--disable-features=RenderDocument",  # A new document keeps the compositor of the last.
    "--disable-renderer-backgrounding",
    "--disable-backgrounding-occluded-windows",
    "--disable-dev-shm-usage",
    "--disable-breakpad",
    "--no-first-run",
    "--disable-extensions",
    "--disable-sync",
    "--disable-component-update",
    "--disable-background-networking",
    "--disable-quic",
    # Interception answers a page's requests. These stop what goes around it: preconnects, sockets, WebRTC.
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--enable-features=NetworkServiceInProcess2",
    "--in-process-gpu",
)
_STILL_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    # Paints below the viewport without making the viewport taller.
    f"--blink-settings={','.join(_BLINK_SETTINGS)},mainFrameClipsContent=false",
)
_LIVE_FLAGS = (
    # Every tab goes through a proxy of ours at this address, which lets it reach its own site alone.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    f"--blink-settings={','.join(_BLINK_SETTINGS)}",
    "--block-new-web-contents",
    "--disable-smooth-scrolling",
)
_FRAME_CONTROL_FLAGS = (
    "--enable-begin-frame-control",
    "--ui-disable-partial-swap",  # Nothing of an earlier frame stays in the frame buffer.
    "--disable-new-content-rendering-timeout",
)
_NO_SANDBOX_FLAGS = ("--no-sandbox", "--no-zygote")

_log = logging.getLogger(__name__)


class Chromium:
    """A running browser. With `frame_control` it draws when told to, instead of on a 60 Hz clock."""

    def __init__(self, *, live: bool = False) -> None:
        """A `live` one is for using sites, in real time."""
        self._executable, self._live = find_chromium(), live
        self._headless_shell = "headless" in Path(self._executable).name
        self.frame_control = self._headless_shell and sys.platform == "linux" and not live
        self.sandboxed = os.geteuid() != 0  # Chromium refuses to sandbox for root.
        try:
            self._start()
        except BrowserFailure as failure:
            if not (self.sandboxed and "sandbox" in str(failure).lower()):
                raise
            _log.warning("This system does not let Chromium use its sandbox, so it runs without one.")
            self.sandboxed = False
            self._start()

    def _start(self) -> None:
        flags = [*_FLAGS, *(_LIVE_FLAGS if self._live else _STILL_FLAGS)]
        if self.frame_control:
            flags += _FRAME_CONTROL_FLAGS
        if not self.sandboxed:
            flags += _NO_SANDBOX_FLAGS
        if not self._headless_shell:
            flags.append("--no-startup-window")
        self.connection = Connection(self._executable, flags, needs_profile=not self._headless_shell)
        self.connection.deadline = time.monotonic() + _START_SECONDS
        try:
            self.version: str = self.connection.call("Browser.getVersion")["product"].partition("/")[2]
        except BaseException as failure:
            self.connection.close()
            if isinstance(failure, PageFailure):
                raise BrowserFailure(f"{self._executable} did not answer in {_START_SECONDS} s.") from None
            raise
