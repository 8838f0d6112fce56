"""One tab with a browser session of its own, and what goes on in it."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import orjson
import pybase64

from web2code_gym.browser.devtools import CommandRefused, Connection, Json, RendererCrash
from web2code_gym.browser.live.cdn import INTERCEPTED, Cdn
from web2code_gym.browser.paint import STYLES
from web2code_gym.browser.png import Pixels, decode_png
from web2code_gym.browser.size import FrameCount, TooLarge
from web2code_gym.browser.snapshot import Recording, Snapshot, collector_paused
from web2code_gym.browser.tab import AWAITED, SAME_EVERYWHERE, script
from web2code_gym.limits import MAX_ELEMENTS, MAX_PAGE_HEIGHT
from web2code_gym.sandbox import PORT

ORIGIN = f"http://localhost:{PORT}"
PATIENCE = 3.0
_HANG_SECONDS, _LOAD_SECONDS = 15.0, 10.0
# Pages often save or search after exactly half a second, which has to be clearly within this.
_TIMER_SECONDS = 0.6
_LINES_KEPT, _LONGEST_LINE = 40, 300
_WORLD = "sight"
_TIMERS = script("live/timers.js")
_SIGHT = script("trees.js", "settle.js", "live/reading.js", "live/controls.js", "live/survey.js")


class Viewport(NamedTuple):
    width: int = 1920
    height: int = 1080


class Window:
    def __init__(self, connection: Connection, proxy: str, viewport: Viewport) -> None:
        self.connection, self.proxy, self.viewport = connection, proxy, viewport
        self.console: deque[str] = deque(maxlen=_LINES_KEPT)
        self.alerts: deque[str] = deque(maxlen=_LINES_KEPT)
        self.file_field: int | None = None
        """The one that is waiting for a file."""
        self.url, self._restless = "", False
        self._navigating, self._world, self._wanted = False, 0, ""
        self._loading: set[str] = set()
        self._listening = self._answered = False
        self._cdn, self._frames = Cdn(), FrameCount()
        self._session = ""
        # Chromium would otherwise go around the proxy for the machine's own addresses.
        self._context = self.call(
            "Target.createBrowserContext", proxyServer=proxy, proxyBypassList="<-loopback>"
        )
        self.call("Browser.setDownloadBehavior", behavior="deny", **self._context)
        self.target = self.call(
            "Target.createTarget", url="about:blank", **viewport._asdict(), **self._context
        )["targetId"]
        self._session = self.call("Target.attachToTarget", targetId=self.target, flatten=True)["sessionId"]
        connection.listeners[self._session] = self._on_event
        setup: list[tuple[str, Json]] = [
            *((f"{domain}.enable", {}) for domain in ("Page", "Inspector", "Runtime", "Log")),
            ("Network.enable", {"maxTotalBufferSize": 1, "maxResourceBufferSize": 1}),
            (
                "Emulation.setDeviceMetricsOverride",
                {**viewport._asdict(), "deviceScaleFactor": 1, "mobile": False},
            ),
            *SAME_EVERYWHERE.items(),
            ("Fetch.enable", INTERCEPTED),
            ("Page.setInterceptFileChooserDialog", {"enabled": True}),
            ("Page.addScriptToEvaluateOnNewDocument", {"source": _TIMERS}),
            ("Page.addScriptToEvaluateOnNewDocument", {"source": _SIGHT, "worldName": _WORLD}),
        ]
        for started in [connection.start(method, params, self._session) for method, params in setup]:
            connection.result(started)

    def close(self) -> None:
        del self.connection.listeners[self._session]
        self._session = ""
        self.call("Target.disposeBrowserContext", **self._context)

    def call(self, method: str, **params: object) -> Json:
        self.connection.deadline = time.monotonic() + _HANG_SECONDS
        return self.connection.call(method, params, self._session)

    def go(self, method: str, **params: object) -> None:
        """Any command that leads to another document."""
        self._navigating = True
        self.connection.post(method, params, self._session)
        self.rest(_LOAD_SECONDS)

    def ask(self, function: str, *arguments: object) -> Any:
        """Calls a function of the scripts in this folder. None if the document went away meanwhile."""
        try:
            return self._evaluate(
                f"({function})(...{orjson.dumps(arguments).decode()})", contextId=self._world
            )
        except CommandRefused:
            self._restless = True
            return None

    def rest(self, seconds: float = PATIENCE) -> None:
        """Waits for loads and for timers that are about due."""
        began = time.monotonic()
        while True:
            if self._wanted:
                # What would open in another tab opens in this one.
                url, self._wanted, self._navigating = self._wanted, "", True
                self.connection.post("Page.navigate", {"url": url}, self._session)
            self.wait(began + seconds - time.monotonic(), lambda: not (self._navigating or self._loading))
            if self._navigating:
                self._navigating = False
                self.call("Page.stopLoading")
            timer, self._answered = 0.0, False
            with suppress(CommandRefused):
                soonest = self._evaluate("__nextTimer()")
                timer = max(0.0, soonest / 1000) if isinstance(soonest, int | float) else PATIENCE
            # A reply that has come meanwhile may have set off more than the page knew of.
            timer = 0.0 if self._answered else timer
            spent, busy = time.monotonic() - began, bool(self._navigating or self._loading or self._wanted)
            if spent >= seconds or not (busy or spent + timer < _TIMER_SECONDS):
                break
            self.wait(0 if busy else timer)
        # A request that has outlasted the patience is a long poll, and is not waited for again.
        self._listening |= bool(self._loading)
        self._loading.clear()
        self._restless = self._listening or timer < PATIENCE
        if (self.ask("calm", MAX_ELEMENTS) or 0) > MAX_ELEMENTS:
            raise TooLarge(MAX_ELEMENTS, "elements")

    def may_change(self) -> bool:
        return self._restless or self._navigating or bool(self._loading)

    def wait(self, seconds: float, until: Callable[[], bool] = lambda: False) -> None:
        end = time.monotonic() + seconds
        self.connection.deadline = end + _HANG_SECONDS
        self.connection.wait_until(lambda: until() or time.monotonic() >= end, when_quiet=lambda: None)

    def capture(self, **how: object) -> Pixels:
        return decode_png(self._png(**how))

    def screenshot(self, *, whole: bool) -> Pixels:
        """With animations ended and no caret. A page past the limit is cut off there."""
        return decode_png(self._record(whole, dom=False).picture)

    def snapshot(self, *, whole: bool) -> Snapshot:
        """The same picture, and what the page says it paints."""
        return Snapshot.of(self._record(whole, dom=True))

    def _record(self, whole: bool, dom: bool) -> Recording:
        scroll = self.ask("() => ({left: scrollX, top: scrollY})") or {}
        height = min((self.ask("settle", MAX_ELEMENTS) or {}).get("height", 0), MAX_PAGE_HEIGHT)
        png = b""
        if whole and height > self.viewport.height:
            page = {"x": 0, "y": 0, "width": self.viewport.width, "height": height, "scale": 1}
            png = self._png(clip=page, captureBeyondViewport=True)
        listing = self._listing() if dom and png else None
        self.ask("(to) => scrollTo({...to, behavior: 'instant'})", scroll)
        if dom and not png:
            listing = self._listing()
        return Recording(png or self._png(), orjson.dumps(listing))

    def _listing(self) -> Json:
        """With boxes measured from the window's corner, as its screenshot is."""
        with collector_paused():
            listing = self.call("DOMSnapshot.captureSnapshot", computedStyles=STYLES, includePaintOrder=True)
        document = listing["documents"][0]
        for box in *document["layout"]["bounds"], *document["textBoxes"]["bounds"]:
            box[0] -= document["scrollOffsetX"]
            box[1] -= document["scrollOffsetY"]
        return listing

    def _png(self, **how: object) -> bytes:
        answer = self.call("Page.captureScreenshot", format="png", optimizeForSpeed=True, **how)
        return pybase64.b64decode(answer["data"])

    def _evaluate(self, expression: str, **where: int) -> Any:
        answer = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True, **where
        )
        if "exceptionDetails" in answer:
            self._note(f"The page could not be read: {answer['result'].get('description', '')}")
            return None
        return answer["result"].get("value")

    def _note(self, line: str) -> None:
        self.console.append(line[:_LONGEST_LINE])

    def _on_event(self, method: str, event: Json) -> None:
        self._frames.note(method, event)
        in_main_frame = event.get("frameId") == self.target
        match method:
            case "Runtime.executionContextCreated":
                context = event["context"]
                if context["name"] == _WORLD and context["auxData"]["frameId"] == self.target:
                    self._world = context["id"]
            case "Page.frameRequestedNavigation" if in_main_frame and event["disposition"] == "currentTab":
                self._navigating = event["url"].startswith("http")
            case "Page.frameStartedLoading" if in_main_frame:
                self._navigating = True
            case "Page.frameStoppedLoading" if in_main_frame:
                self._navigating = False
            case "Page.navigatedWithinDocument" if in_main_frame:
                self.url = event["url"]
            case "Page.frameNavigated" if event["frame"]["id"] == self.target:
                self.url, self._listening = (
                    event["frame"]["url"] + event["frame"].get("urlFragment", ""),
                    False,
                )
                self._loading.clear()
                self._cdn = Cdn()
            case "Page.windowOpen" if event["url"].startswith(f"{ORIGIN}/"):
                self._wanted = event["url"]
            case "Fetch.requestPaused":
                self.connection.post(*self._cdn.reply(event), self._session)
            case "Network.requestWillBeSent" if event.get("type") in AWAITED and event["loaderId"]:
                self._loading.add(event["requestId"])
            case "Network.loadingFinished" | "Network.loadingFailed":
                self._answered |= event["requestId"] in self._loading
                self._loading.discard(event["requestId"])
            case "Network.webSocketCreated" | "Network.eventSourceMessageReceived":
                self._listening = True
            case "Page.fileChooserOpened":
                self.file_field = event.get("backendNodeId")
            case "Page.javascriptDialogOpening":
                self.alerts.append(event["message"][:_LONGEST_LINE])
                answer = {"accept": True, "promptText": event.get("defaultPrompt", "")}
                self.connection.post("Page.handleJavaScriptDialog", answer, self._session)
            case "Runtime.consoleAPICalled":
                words = (str(each.get("value", each.get("description", ""))) for each in event["args"])
                self._note(f"{event['type']}: {' '.join(words)}")
            case "Runtime.exceptionThrown":
                details = event["exceptionDetails"]
                self._note(f"{details['text']} {details.get('exception', {}).get('description', '')}")
            case "Log.entryAdded" if event["entry"]["level"] == "error":
                self._note(f"{event['entry']['text']} {event['entry'].get('url', '')}")
            case "Inspector.targetCrashed":
                raise RendererCrash
