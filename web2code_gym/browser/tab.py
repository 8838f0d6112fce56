"""One tab: loads a page from a site, brings it to rest and captures it."""

import math
import time
from collections.abc import Callable
from importlib.resources import files
from typing import Any

import orjson
import pybase64

from web2code_gym.browser.camera import Camera
from web2code_gym.browser.devtools import BrowserFailure, Json, RendererCrash
from web2code_gym.browser.launch import Chromium
from web2code_gym.browser.paint import STYLES, read_paint
from web2code_gym.browser.png import Pixels
from web2code_gym.browser.site import Fetch, Resource
from web2code_gym.browser.snapshot import Snapshot, collector_paused, read_layout
from web2code_gym.errors import PageError
from web2code_gym.limits import MAX_ELEMENTS, MAX_PAGE_HEIGHT, MAX_PAGE_WIDTH
from web2code_gym.workspace import DEFAULT_VIEWPORT, Viewport


def script(*paths: str) -> str:
    """Files of this package, one after another."""
    return "".join(files(__package__).joinpath(path).read_text(encoding="utf-8") for path in paths)


_SETTLE = f"(...given) => {{{script('trees.js', 'settle.js')} return settle(...given)}}"
_PRELUDE = script("clock.js", "stay.js")
_NEXT_FRAME = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
_TYPE_OF_UNKNOWN_FILES = {"Stylesheet": "text/css", "Script": "text/javascript"}
_REWRITES_BETWEEN_SWEEPS = 8
_ELEMENTS_BETWEEN_COLLECTIONS = 5000

_OWN_FILES = "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'"
# Without allow-scripts, the sandbox also stops meta refresh and autoplay.
_POLICY_WITHOUT_SCRIPTS = _OWN_FILES + "; media-src 'none'; object-src 'none'; sandbox allow-same-origin"
# Other hosts are let through to `fetch`, which may have a copy, and notes what the page lacks.
_POLICY_WITH_SCRIPTS = _OWN_FILES + " https: http:; sandbox allow-same-origin allow-scripts allow-forms"
# Playwright's choices on Linux. Fontconfig maps them to the installed fonts.
_GENERIC_FONTS = {
    "standard": "Times New Roman",
    "fixed": "Monospace",
    "serif": "Times New Roman",
    "sansSerif": "Arial",
    "cursive": "Comic Sans MS",
    "fantasy": "Impact",
}
SAME_EVERYWHERE: dict[str, Json] = {
    "Page.setFontFamilies": {"fontFamilies": _GENERIC_FONTS},
    "Emulation.setFocusEmulationEnabled": {"enabled": True},
    "Emulation.setTimezoneOverride": {"timezoneId": "UTC"},
    "Emulation.setLocaleOverride": {"locale": "en-US"},
    "Emulation.setEmulatedMedia": {"features": [{"name": "prefers-color-scheme", "value": "light"}]},
}
AWAITED = {"Image", "Font", "Stylesheet", "Script", "XHR", "Fetch"}


class Tab:
    _load_milliseconds, _slice_milliseconds = 5000, 250

    def __init__(self, chromium: Chromium, *, scripts: bool, viewport: Viewport = DEFAULT_VIEWPORT) -> None:
        self._connection = connection = chromium.connection
        self._frame_control = chromium.frame_control
        self._scripts = scripts
        self._fetch: Fetch = lambda url: None
        self.sites: set[str] = set()
        self._entry: Resource | None = None
        self._loaded = False
        self._loading: set[str] = set()
        self._world = self._rewrites = self._elements_dropped = 0
        self.document_settings: str | None = None
        """What the last page has set on the document for good. None if no page may follow it there."""

        self._context = connection.call("Target.createBrowserContext")
        target = {"url": "about:blank", "enableBeginFrameControl": self._frame_control, **self._context}
        self._frame = connection.call("Target.createTarget", target)["targetId"]
        attached = connection.call("Target.attachToTarget", {"targetId": self._frame, "flatten": True})
        self._session = attached["sessionId"]
        connection.listeners[self._session] = self._on_event
        self.camera = Camera(chromium, self._session, self._frame, direct=not scripts)
        # Otherwise a phantom pointer hovers over the page's top left corner.
        self._call("Input.setIgnoreInputEvents", ignore=True)
        self._call("Page.enable")
        self._call("Inspector.enable")
        self._call("Fetch.enable")
        self._call("Network.enable", maxTotalBufferSize=1, maxResourceBufferSize=1)
        self.resize(viewport)
        for method, params in SAME_EVERYWHERE.items():
            self._call(method, **params)
        self._call("Emulation.setScriptExecutionDisabled", value=not scripts)
        # Holds still the animations that settle.js can't reach, in frames and closed shadow trees.
        self._call("Animation.setPlaybackRate", playbackRate=0)
        if scripts:
            self._call("Page.addScriptToEvaluateOnNewDocument", source=_PRELUDE)

    def close(self) -> None:
        del self._connection.listeners[self._session]
        self._connection.call("Target.disposeBrowserContext", self._context)

    def resize(self, viewport: Viewport) -> None:
        self.viewport = viewport
        self._size: tuple[int, int] = viewport
        self.camera.resize(viewport)

    def open(self, fetch: Fetch, url: str, page: Resource) -> None:
        """Shows `page` as a new document at `url`."""
        self._fetch, self._entry = fetch, page
        self._loaded = False
        self._loading.clear()
        self.camera.navigated()
        if error := self._call("Page.navigate", url=url).get("errorText"):
            raise BrowserFailure(f"Chromium did not open the page: {error}")
        self._wait_for_load()
        # Chromium would keep earlier documents by the 100 MB.
        if self._rewrites >= _REWRITES_BETWEEN_SWEEPS:
            self._rewrites = 0
            self._collect_garbage()
        # A world of our own, where the page's names and scripts can't shadow the DOM's.
        self._world = self._call("Page.createIsolatedWorld", frameId=self._frame)["executionContextId"]
        if self._scripts:
            self.play(self._load_milliseconds)

    def rewrite(self, html: str) -> None:
        """Replaces the open document's content, which keeps its files loaded."""
        self._drop_decoded_pictures()
        self._signal_memory_pressure("moderate")  # Chromium heeds only a change of level.
        if self._elements_dropped >= _ELEMENTS_BETWEEN_COLLECTIONS:
            self._collect_garbage()
        self._loaded = False
        self._rewrites += 1
        self._call("Page.setDocumentContent", frameId=self._frame, html=html)
        self._wait_for_load()

    def play(self, milliseconds: int, *, scrolling: bool = False) -> None:
        """Moves the clock of clock.js on. While `scrolling`, slow timers are held."""
        for _ in range(math.ceil(milliseconds / self._slice_milliseconds)):
            self._connection.wait_until(lambda: not self._loading)
            self.evaluate(_SETTLE, MAX_ELEMENTS, True)
            if self._frame_control:
                self._run_frame()
            else:
                self.evaluate(_NEXT_FRAME)
            self._evaluate(f"__advanceClock({self._slice_milliseconds}, {int(scrolling)})")

    def allow(self, seconds: float) -> None:
        """Gives the page longer, for work that grows with its size or is not its own."""
        self._connection.deadline += seconds

    def stop_loading(self) -> None:
        self._fetch = lambda url: None

    def stop_scripts(self) -> None:
        self._call("Emulation.setScriptExecutionDisabled", value=True)

    def evaluate(self, function: str, *arguments: object) -> Any:
        return self._evaluate(f"({function})(...{orjson.dumps(arguments).decode()})", contextId=self._world)

    def evaluate_loaded(self, function: str, *arguments: object) -> list[Any]:
        """Calls it again for as long as it makes the page load files. Gives every result."""
        results = [self.evaluate(function, *arguments)]
        while self._loading:
            self._connection.wait_until(lambda: not self._loading)
            results.append(self.evaluate(function, *arguments))
        return results

    def settle(self) -> None:
        """Waits for all that the page loads, ends its animations and checks it against the limits."""
        while True:
            state = self.evaluate(_SETTLE, MAX_ELEMENTS)
            if not self._loading:
                break
            self._connection.wait_until(lambda: not self._loading)
        self.document_settings = None if state["spent"] else state["settings"]
        self._elements_dropped += state["elements"]
        check_element_count(state["elements"])
        self._size = width, height = state["width"], state["height"]
        if height > MAX_PAGE_HEIGHT:
            raise PageError(f"The page is {height:,} px tall; the limit is {MAX_PAGE_HEIGHT:,}.")
        if width > MAX_PAGE_WIDTH:
            raise PageError(f"The page is {width:,} px wide; the limit is {MAX_PAGE_WIDTH:,}.")

    def snapshot(
        self, paint: bool = False, meanwhile: Callable[[], None] | None = None, styles: bool = True
    ) -> Snapshot:
        """The settled page. While the picture is awaited, `paint` is read and `meanwhile` is called."""
        picture, styles = self.camera.start(self._size), styles or paint
        # The renderer lists the layout while the browser process draws.
        wanted = {"computedStyles": STYLES if styles else [], "includePaintOrder": styles}
        listing = self._connection.start("DOMSnapshot.captureSnapshot", wanted, self._session)
        if meanwhile:
            meanwhile()
        with collector_paused():
            dom = self._connection.result(listing)
            layout, painted, stored = read_layout(dom), read_paint(dom) if paint else None, orjson.dumps(dom)
            del dom
        pixels = picture()
        self._drop_decoded_pictures()  # Nothing says when that is done, so it gets a head start.
        return Snapshot.recorded(pixels, layout, stored, painted)

    def screenshot(self) -> Pixels:
        return self.camera.start(self._size)()

    def _drop_decoded_pictures(self) -> None:
        """Chromium shrinks a picture from any shrunken copy it has, so one page's would tint the next."""
        self._signal_memory_pressure("critical")

    def _signal_memory_pressure(self, level: str) -> None:
        self._connection.call("Memory.simulatePressureNotification", {"level": level})

    def _collect_garbage(self) -> None:
        self._elements_dropped = 0
        self._call("HeapProfiler.collectGarbage")

    def _wait_for_load(self) -> None:
        # Some loads, such as that of an external <use>, end only in a frame.
        self._connection.wait_until(lambda: self._loaded, when_quiet=self._run_frame)

    def _run_frame(self) -> None:
        if self._frame_control:
            self._call("HeadlessExperimental.beginFrame", noDisplayUpdates=True)

    def _evaluate(self, expression: str, **where: int) -> Any:
        answer = self._call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True, **where
        )
        if "exceptionDetails" in answer:
            reason = answer["result"].get("description", "").partition("\n")[0]
            raise PageError(f"The page could not be inspected: {reason}")
        return answer["result"].get("value")

    def _call(self, method: str, **params: object) -> Json:
        return self._connection.call(method, params, self._session)

    def _on_event(self, method: str, event: Json) -> None:
        match method:
            case "Fetch.requestPaused":
                self._answer(event)
            # A worker's script has no loader, and its end is reported to the worker alone.
            case "Network.requestWillBeSent" if event.get("type") in AWAITED and event["loaderId"]:
                self._loading.add(event["requestId"])
            case "Network.loadingFinished" | "Network.loadingFailed":
                self._loading.discard(event["requestId"])
            case "Page.frameStoppedLoading" if event["frameId"] == self._frame and self._entry is None:
                self._loaded = True
            case "Page.loadEventFired" if self._entry is None:
                self._loaded = True
            case "Inspector.targetCrashed":
                raise RendererCrash

    def _answer(self, event: Json) -> None:
        request, url = {"requestId": event["requestId"]}, event["request"]["url"]
        if event["resourceType"] == "Document" and event["frameId"] == self._frame:
            # Only our own navigation is answered. An aborted one leaves the page where it is.
            resource, self._entry, refusal = self._entry, None, "Aborted"
        else:
            began = time.monotonic()
            resource, refusal = self._fetch(url) if event["request"]["method"] == "GET" else None, "Failed"
            self.allow(time.monotonic() - began)
        if resource is None:
            self._connection.post("Fetch.failRequest", {**request, "errorReason": refusal}, self._session)
            return
        media_type, policy = resource.media_type, _POLICY_WITHOUT_SCRIPTS
        if self._scripts:
            policy = _POLICY_WITH_SCRIPTS + "; script-src 'none'" * (not resource.runs_scripts)
            # A file on disk may load from http:// hosts, which our https:// origin would refuse.
            policy += "; upgrade-insecure-requests" * url.startswith("https:")
            if media_type == "application/octet-stream":  # "Save page as" changes or drops suffixes.
                media_type = _TYPE_OF_UNKNOWN_FILES.get(event["resourceType"], media_type)
        headers = {
            "Content-Type": media_type + (f"; charset={charset}" if (charset := resource.charset) else ""),
            "Cache-Control": "max-age=31536000, immutable" if resource.lasts else "no-store",
            "Content-Security-Policy": policy,
            "Access-Control-Allow-Origin": "*",
            **({"Location": resource.moved_to} if resource.moved_to else {}),
        }
        response = {
            "responseCode": 302 if resource.moved_to else 200,
            "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
            "body": pybase64.b64encode_as_string(resource.body),
        }
        self._connection.post("Fetch.fulfillRequest", {**request, **response}, self._session)


def check_element_count(count: int) -> None:
    if count > MAX_ELEMENTS:
        raise PageError(f"The page has {count:,} elements; the limit is {MAX_ELEMENTS:,}.")
