"""A tab in which an app runs on the still clock and is used, so that the same steps give the same picture."""

from collections import deque
from collections.abc import Callable
from typing import Any, Protocol
from urllib.parse import urlsplit

from web2code_gym.browser.behaviour import Behaviour, read_behaviour
from web2code_gym.browser.devtools import Json, thrown_error
from web2code_gym.browser.launch import Chromium
from web2code_gym.browser.live.input import Control, Input
from web2code_gym.browser.site import Resource, url_of
from web2code_gym.browser.size import FrameCount
from web2code_gym.browser.tab import Tab, script
from web2code_gym.browser.views import Step, View

ORIGIN = url_of("app", "")
_QUERIES = script("app.js")
# Entrances, such as a chart's, take about a second and a half.
_LOAD_MILLISECONDS, _STEP_MILLISECONDS, _SLICE_MILLISECONDS = 3000, 1500, 750
_ERRORS_KEPT = 5
_PRELUDE = """{
  const ran = new Set();
  const noteOrTake = (name) => (name ? ran.add(name) : [[...ran], ran.clear()][0]);
  Object.defineProperty(window, "__ran", { value: noteOrTake });
  window.open = () => null;
  window.alert = window.print = () => {};
  window.confirm = () => true;
  window.prompt = () => "";
}"""
_PASS_MESSAGES = """async () => {
  const { port1, port2 } = new MessageChannel();
  const pass = () => new Promise((done) => ((port1.onmessage = done), port2.postMessage(0)));
  for (let round = 0; round < 8; round++) await pass();
  port1.close();
}"""


class App(Protocol):
    def fetch(self, url: str) -> Resource | None: ...

    def page(self, route: str) -> Resource: ...


class AppTab(Tab):
    _load_milliseconds, _slice_milliseconds = 0, _SLICE_MILLISECONDS

    def __init__(self, chromium: Chromium) -> None:
        self.errors: deque[str] = deque(maxlen=_ERRORS_KEPT)
        self._wanted, self.views, self._frames = "", 0, FrameCount()
        self.touched: frozenset[str] = frozenset()
        """The anchors of the element that the last step pointed at, and of those around it."""
        super().__init__(chromium, scripts=True)
        self._call("Input.setIgnoreInputEvents", ignore=False)
        self._call("Runtime.enable")
        self._call("Page.setInterceptFileChooserDialog", enabled=True)
        self._call("Page.addScriptToEvaluateOnNewDocument", source=_PRELUDE)
        self._input = Input(self)

    def show(self, app: App, view: View, before_last: Callable[[], object] = lambda: None) -> list[Step]:
        """Leaves the page at rest, and returns the steps whose control was not found."""
        self._forget()
        self._app, self.views = app, self.views + 1
        self.resize(view.viewport)
        self._go(view.route)
        missed = []
        for number, step in enumerate(view.steps, 1):
            if number == len(view.steps):
                before_last()
            missed += [] if self._take(step) else [step]
        self.settle()
        return missed

    def ask(self, function: str, *arguments: object) -> Any:
        """Calls a function of app.js."""
        return self.evaluate(f"app.{function}", *arguments)

    def ran(self) -> list[str]:
        """The anchors of the functions that have run since this was last asked."""
        return list(self._evaluate("__ran()"))

    def route(self) -> str:
        return str(self.evaluate("() => location.pathname + (location.hash[1] === '/' ? location.hash : '')"))

    def behaviour(self) -> Behaviour:
        """It comes last, since it stops the app."""
        self.stop_scripts()
        return read_behaviour(self)

    def call(self, method: str, **params: object) -> Json:
        """Chromium hands input to the page with a frame."""
        started = self._connection.start(method, params, self._session)
        self._run_frame()
        self._connection.wait_until(lambda: self._connection.is_answered(started), when_quiet=self._run_frame)
        return self._connection.result(started)

    def play(self, milliseconds: int, *, scrolling: bool = False) -> None:
        """React renders in messages to itself, which our own commands would overtake or not by chance."""
        for _ in range(0, milliseconds, _SLICE_MILLISECONDS):
            self.evaluate(_PASS_MESSAGES)
            super().play(_SLICE_MILLISECONDS, scrolling=scrolling)
        if milliseconds:
            self.evaluate(_PASS_MESSAGES)

    def rest(self) -> None:
        self.play(_STEP_MILLISECONDS)

    def _forget(self) -> None:
        """Nothing that one page has stored may reach the next, which may be another's."""
        self.stop_scripts()
        self.open(lambda url: None, ORIGIN, Resource(b"", "text/html"))
        self.evaluate("() => { sessionStorage.clear(); window.name = ''; }")
        self._call("Storage.clearDataForOrigin", origin=ORIGIN.rstrip("/"), storageTypes="all")
        self._call("Page.resetNavigationHistory")
        self._leave()
        self._call("Emulation.setScriptExecutionDisabled", value=False)
        self.errors.clear()

    def _go(self, route: str) -> None:
        path, _, fragment = route.lstrip("/").partition("#")
        # From the same address, Chromium would only move to the fragment.
        if fragment:
            self.open(lambda url: None, f"{ORIGIN}blank", Resource(b"", "text/html"))
        self.open(self._app.fetch, f"{ORIGIN}{path}" + f"#{fragment}" * bool(fragment), self._app.page(route))
        self._evaluate(_QUERIES, contextId=self._world)
        self.play(_LOAD_MILLISECONDS)

    def _take(self, step: Step) -> bool:
        self._wanted, found = "", self.ask("locate", step.action, step.name, step.x, step.y)
        self.touched = frozenset(found.pop("sources") if found else ())
        if step.action == "press":
            self._input.press(step.text)
        elif not found:
            return False
        elif step.action == "hover":
            self._input.hover(Control(**found))
        elif step.action == "type" and found["picks"]:
            self.ask("pick", step.text)
            self.rest()
        elif step.action == "type":
            self._input.fill(Control(**found), step.text)
        else:
            self._input.click(Control(**found))
        if self._wanted.startswith(ORIGIN):
            self._go(urlsplit(self._wanted)._replace(scheme="", netloc="").geturl())
        # A picture is of the unscrolled page, where the pointer would lie on something else.
        if self.evaluate("() => scrollY"):
            self._leave()
            self.evaluate("() => scrollTo({ top: 0, behavior: 'instant' })")
            self.rest()
        return True

    def _leave(self) -> None:
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=-1, y=-1)

    def _on_event(self, method: str, event: Json) -> None:
        self._frames.note(method, event)
        if method == "Page.frameRequestedNavigation" and event["frameId"] == self._frame:
            self._wanted = event["url"]
        elif method == "Runtime.exceptionThrown":
            self.errors.append(thrown_error(event))
        elif method == "Page.javascriptDialogOpening":
            self._connection.post("Page.handleJavaScriptDialog", {"accept": True}, self._session)
        super()._on_event(method, event)
