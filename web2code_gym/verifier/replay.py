"""Tests that a server enforces its rules. docs/varied-sites.md explains the sentences.

A forged request is judged by what can be seen afterwards, never by its status.
"""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from http import HTTPStatus
from typing import NamedTuple

from web2code_gym.browser.live import ORIGIN, Query, User
from web2code_gym.browser.live.input import Input
from web2code_gym.browser.live.requests import (
    MOST_RECORDED,
    Answer,
    Holder,
    Recorder,
    Request,
    cookies_of,
    renew_cookies,
    send,
)
from web2code_gym.browser.live.window import Window
from web2code_gym.verifier import credentials
from web2code_gym.verifier.credentials import Identity, Tokens
from web2code_gym.verifier.executor import first_failure
from web2code_gym.verifier.replay_parser import (
    FIRST_BROWSER,
    Forger,
    GuardedClick,
    GuardedRead,
    Record,
    ReplayStep,
    Switch,
    Watch,
    read_replay,
)
from web2code_gym.verifier.step_parser import Check

_MOST_BROWSERS, _MOST_HELD, _MOST_SEEN, _STEP_SECONDS = 8, 12, 4 << 20, 60
_READING = "GET", "HEAD"
_HOLDINGS = """() => {
  const entries = (kind) => { try { return Object.entries(window[kind]); } catch { return []; } };
  const stored = [...entries("localStorage"), ...entries("sessionStorage")].slice(0, 200);
  const fields = [...document.querySelectorAll("input[type=hidden], meta[name]")];
  const lines = fields.map((each) => `${each.name}=${each.value ?? each.content}`);
  const scripts = [...document.scripts].map((each) => each.text);
  const page = [...scripts, ...lines].join("\\n").slice(-3e5);
  return [stored.map(([key, text]) => [key, text.slice(0, 1e5)]), page];
}"""


class _Page(NamedTuple):
    window: Window
    path: str


class _Failed(Exception):
    """The site is at fault, and the message says how."""


class Browsers:
    """The browser sessions of one workflow, by name. `user` works in one of them at a time."""

    def __init__(self, user: User) -> None:
        self._user, self._windows = user, {FIRST_BROWSER: user.window}
        self._learned: dict[Window, Identity] = {}
        self._recorder: Recorder | None = None
        self._watched: _Page | None = None
        self._deadline = 0.0

    def close(self) -> None:
        """All but the first."""
        self._stop_recording()
        self._user.window, *others = self._windows.values()
        for window in others:
            window.close()

    def perform(self, sentence: str) -> str | None:
        """What went wrong, or nothing if it was done. None for a sentence of another kind."""
        if (step := read_replay(sentence)) is None:
            return None
        self._deadline = time.monotonic() + _STEP_SECONDS
        try:
            self._perform(step)
        except _Failed as failure:
            return str(failure)
        return ""

    def _perform(self, step: ReplayStep) -> None:
        match step:
            case Switch():
                self._user.window = self._window(step.browser)
                self._user.window.alerts.clear()
                self._learned.pop(self._user.window, None)
            case Watch():
                self._watched = _Page(self._window(step.browser), self._user.window.url.removeprefix(ORIGIN))
            case Record():
                self._stop_recording()
                self._recorder = Recorder(self._user.window)
            case GuardedClick():
                self._click(step)
            case GuardedRead():
                self._read(step)

    def _window(self, name: str) -> Window:
        if name not in self._windows:
            if len(self._windows) == _MOST_BROWSERS:
                raise _Failed(f"A workflow can have {_MOST_BROWSERS} browsers at most.")
            first = self._windows[FIRST_BROWSER]
            self._windows[name] = Window(first.connection, first.proxy, first.viewport)
            with self._in(self._windows[name]) as user:
                user.open("/")
        return self._windows[name]

    @contextmanager
    def _in(self, window: Window) -> Iterator[User]:
        before, self._user.window = self._user.window, window
        try:
            yield self._user
        finally:
            self._user.window = before

    def _stop_recording(self) -> Recorder | None:
        recorder, self._recorder = self._recorder, None
        if recorder:
            recorder.close()
        return recorder

    def _click(self, step: GuardedClick) -> None:
        window, button = self._user.window, Query(step.button, "button")
        self._stop_recording()
        if not self._watched:
            raise _Failed("No page is being watched.")
        for forger in step.forgers:
            if window in (self._window(forger.browser), self._watched.window):
                raise _Failed("The browser that clicks can neither watch nor replay.")
        if not (control := self._user.find(button)):
            first_failure(self._user, [Check("control", button)])
            if not (control := self._user.find(button)):
                raise _Failed(f'No button "{step.button}" can be reached.')
        # A page that waits for its next document can't be asked.
        tokens = self._tokens(window)
        try:
            with closing(Holder(window)) as holder:
                Input(holder).click(control)
                self._let_through(holder, step, tokens, self._watched)
        except _Failed:
            window.rest()
            raise
        window.rest()

    def _let_through(self, holder: Holder, step: GuardedClick, tokens: Tokens, page: _Page) -> None:
        """Each request is forged before the site has seen it, so no one-time value has been used up."""
        effect, wrote, count = f'"{step.text}" {"appear" if step.appears else "disappear"}', False, 0
        while count < _MOST_HELD and (request := holder.first()):
            # After a change, the page only fetches its result.
            if (writes := request.method not in _READING) or not wrote:
                for forger in step.forgers:
                    for answer in self._forge(request, tokens, forger):
                        # Two that succeed might undo each other, so it is worth a glance between them.
                        suspect = answer.status < HTTPStatus.BAD_REQUEST
                        if suspect and self._took_effect(step, page, glance=True):
                            raise _Failed(f"{_describe(request, forger)} made {effect}.")
                if self._took_effect(step, page):
                    raise _Failed(f"A replay of {_describe(request)} made {effect}.")
                # By the same way as its copies, or a server could tell them apart by their form.
                holder.answer(self._send(request, holder.window))
            else:
                holder.release()
            wrote, count = wrote or writes, count + 1
            if self._took_effect(step, page):
                return
        if not count:
            raise _Failed(f'"{step.button}" sent no request to the server.')
        raise _Failed(f'"{step.button}" did not make {effect} in another browser.')

    def _took_effect(self, step: GuardedClick, page: _Page, *, glance: bool = False) -> bool:
        with self._in(page.window) as user:
            user.open(page.path)
            if "#" in page.path:
                # Going to a fragment may load nothing.
                user.refresh()
            if glance and step.appears:
                return bool(user.sees(Query(step.text)))
            return (first_failure(user, [Check("text", Query(step.text))]) is None) == step.appears

    def _read(self, step: GuardedRead) -> None:
        if not (recorder := self._stop_recording()) or not recorder.requests:
            raise _Failed("No request to the server was recorded.")
        if len(recorder.requests) > MOST_RECORDED:
            raise _Failed(f"The page made over {MOST_RECORDED} requests.")
        window, secret = recorder.window, step.secret.lower()
        tokens = self._tokens(window)
        for forger in step.forgers:
            for request in recorder.requests:
                if any(secret in each.text.lower() for each in self._forge(request, tokens, forger)):
                    raise _Failed(f'{_describe(request, forger)} was answered with "{step.secret}".')
        # Without this, a site would pass whose secret travels in a form that we can't read.
        again = (credentials.with_cookies(each, cookies_of(window, each.url)) for each in recorder.requests)
        carrier = next((each for each in again if secret in self._send(each, window).text.lower()), None)
        if carrier and not step.for_the_original:
            raise _Failed(f'{_describe(carrier)} was answered with "{step.secret}".')
        if not carrier and step.for_the_original:
            raise _Failed(f'The server\'s answers to the page do not hold "{step.secret}".')

    def _forge(self, request: Request, tokens: Tokens, forger: Forger) -> Iterator[Answer]:
        """None is sent if the request does not hold the value that the forger would change."""
        if not (changed := credentials.with_value(request, *forger[1:]) if forger.old else request):
            return
        window, secrets = self._window(forger.browser), credentials.secrets_of(request, tokens)
        may_name_its_user = bool(credentials.plain_headers(request))
        identity = self._identity(window) if secrets or may_name_its_user else Identity()
        lacks_a_token = any(identity.in_place_of(*each) is None for each in secrets.items())
        if window not in self._learned and (lacks_a_token or may_name_its_user):
            self._learn(window)
            identity = self._identity(window)
        cookies = cookies_of(window, request.url)
        copies = credentials.forgeries(changed, tokens, identity, cookies)
        maker = next(name for name, each in self._windows.items() if each is self._user.window)
        frank = credentials.in_own_name(copies[0], maker, forger.browser, identity, cookies)
        for each in copies + [frank] * (frank not in copies):
            yield self._send(each, window)

    def _identity(self, window: Window) -> Identity:
        learned = self._learned.get(window, Identity())
        return replace(learned, tokens=learned.tokens | self._tokens(window))

    def _learn(self, window: Window) -> None:
        """Some tokens are only in a script's memory. They show in what the page sends and is sent."""
        recorder = Recorder(window)
        with self._in(window) as user:
            user.refresh()
        recorder.close()
        learned = self._learned[window] = Identity()
        for request in recorder.requests:
            learned.tokens |= credentials.tokens_in_request(request)
            learned.headers |= credentials.plain_headers(request)
            if request.method == "GET" and len(learned.seen) < _MOST_SEEN:
                learned.seen += self._send(request, window).text
        learned.tokens = credentials.tokens_in_text(learned.seen) | learned.tokens

    def _tokens(self, window: Window) -> Tokens:
        stored, page = window.ask(_HOLDINGS) or ([], "")
        return credentials.tokens_in_browser(cookies_of(window, ORIGIN), dict(stored), page)

    def _send(self, request: Request, window: Window) -> Answer:
        if time.monotonic() > self._deadline:
            raise _Failed(f"The server took over {_STEP_SECONDS} s to answer the replays.")
        if (answer := send(request, window.proxy)) is None:
            raise _Failed(f"The server took no connection for a replay of {_describe(request)}.")
        if HTTPStatus.OK <= answer.status < HTTPStatus.MULTIPLE_CHOICES:
            # A server that renews a token with each use would otherwise sign this browser out.
            renew_cookies(window, request.url, answer.cookies)
        return answer


def _describe(request: Request, forger: Forger | None = None) -> str:
    named = f"{request.method} {request.url.removeprefix(ORIGIN)[:80]}"
    if not forger:
        return named
    return f'{named}, replayed as "{forger.browser}"' + f' with "{forger.new}"' * bool(forger.old) + ","
