"""The requests that a page makes to its site: recorded, held back, and sent again."""

import http.client
import socket
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Mapping
from contextlib import closing, suppress
from http.cookies import CookieError, SimpleCookie
from typing import NamedTuple
from urllib.parse import urlsplit

import pybase64

from web2code_gym.browser.devtools import CommandRefused, Json
from web2code_gym.browser.live.window import ORIGIN, PATIENCE, Window
from web2code_gym.sandbox import PORT
from web2code_gym.sandbox.gateways import hang_up

MOST_RECORDED = 400
_ORIGINS = ORIGIN, f"http://127.0.0.1:{PORT}"
_HELD = {"Document", "XHR", "Fetch", "Ping"}
# Data may also come as a script.
_RECORDED = {*_HELD, "Script"}
# These would change how an answer is packed, or whether it has a body.
_NOT_SENT = {"accept-encoding", "connection", "content-length", "host", "if-modified-since", "if-none-match"}
_CONNECT_SECONDS, _ANSWER_SECONDS, _MOST_READ = 15.0, 5.0, 4 << 20
_SOCKS_HELLO, _SOCKS_AGREED = b"\5\1\0", b"\5\0"
_SOCKS_TO_THE_SITE = b"\5\1\0\3\x09localhost" + PORT.to_bytes(2)


class Request(NamedTuple):
    method: str
    url: str
    headers: Mapping[str, str]
    """With names in lower case."""
    body: str = ""
    """One character for each byte."""


class Answer(NamedTuple):
    status: int = 0
    """0 if there was none."""
    headers: tuple[tuple[str, str], ...] = ()
    body: bytes = b""

    @property
    def text(self) -> str:
        return "\n".join([*map(": ".join, self.headers), self.body.decode(errors="replace")])

    @property
    def cookies(self) -> dict[str, str]:
        jar = SimpleCookie()
        for each in (value for name, value in self.headers if name.lower() == "set-cookie"):
            with suppress(CookieError):
                jar.load(each.partition(";")[0])
        return {name: each.coded_value for name, each in jar.items()}


class Tap(ABC):
    """A second DevTools session on a window, so a window that is not tapped pays nothing."""

    def __init__(self, window: Window) -> None:
        self.window, self._connection = window, window.connection
        self._connection.deadline = time.monotonic() + _CONNECT_SECONDS
        attached = self._connection.call(
            "Target.attachToTarget", {"targetId": window.target, "flatten": True}
        )
        self._session: str = attached["sessionId"]
        self._connection.listeners[self._session] = self._on_event
        patterns = [{"urlPattern": f"{origin}/*"} for origin in _ORIGINS]
        self._connection.call("Fetch.enable", {"patterns": patterns}, self._session)
        # Chromium answers before the page has been told, and a click could overtake that message.
        window.ask("() => 0")

    def close(self) -> None:
        """What is still held goes on to the site."""
        self._connection.post("Target.detachFromTarget", {"sessionId": self._session})
        del self._connection.listeners[self._session]

    def call(self, method: str, **params: object) -> Json:
        """Does not wait for the answer, since a page that waits for a held request gives none."""
        self._connection.post(method, params, self._session)
        return {}

    def rest(self) -> None:  # noqa: B027
        """With `call`, this lets `Input` click without waiting for what the click loads."""

    def _on_event(self, method: str, event: Json) -> None:
        if method == "Fetch.requestPaused" and not self._takes(event):
            self.call("Fetch.continueRequest", requestId=event["requestId"])

    @abstractmethod
    def _takes(self, paused: Json) -> bool:
        """Whether the request stays paused."""


class Recorder(Tap):
    def __init__(self, window: Window) -> None:
        self.requests: list[Request] = []
        """Without repeats. There is one more than `MOST_RECORDED` if some are missing."""
        window.call("Network.setCacheDisabled", cacheDisabled=True)
        super().__init__(window)

    def close(self) -> None:
        super().close()
        self.window.call("Network.setCacheDisabled", cacheDisabled=False)

    def _takes(self, paused: Json) -> bool:
        wanted = paused["resourceType"] in _RECORDED and len(self.requests) <= MOST_RECORDED
        if wanted and (request := _request(paused)) not in self.requests:
            self.requests.append(request)
        return False


class Holder(Tap):
    """Lets a page's requests through one at a time."""

    def __init__(self, window: Window) -> None:
        self._held: deque[Json] = deque()
        self._awaited = ""
        super().__init__(window)

    def first(self) -> Request | None:
        """The one that `release` lets through. None if the page makes none."""
        self.window.wait(PATIENCE, lambda: bool(self._held))
        return _request(self._held[0]) if self._held else None

    def release(self) -> None:
        """Waits until the site has answered it."""
        self._awaited = self._held.popleft()["requestId"]
        self.call("Fetch.continueRequest", requestId=self._awaited, interceptResponse=True)
        self.window.wait(PATIENCE, lambda: not self._awaited)

    def answer(self, answer: Answer) -> None:
        """In place of `release`, with what the site has said to the same request."""
        held = self._held.popleft()["requestId"]
        headers = [{"name": name, "value": value} for name, value in answer.headers]
        body = pybase64.b64encode_as_string(answer.body)
        # Chromium refuses a status or a header that is malformed, and the request then has to end otherwise.
        self.call(
            "Fetch.fulfillRequest",
            requestId=held,
            responseCode=answer.status,
            responseHeaders=headers,
            responsePhrase="Replayed",
            body=body,
        )
        self.call("Fetch.failRequest", requestId=held, errorReason="Failed")

    def _takes(self, paused: Json) -> bool:
        if "responseStatusCode" in paused or "responseErrorReason" in paused:
            if paused["requestId"] == self._awaited:
                self._awaited = ""
            return False
        wanted = paused["resourceType"] in _HELD and paused["request"]["method"] != "OPTIONS"
        if held := wanted and len(self._held) < MOST_RECORDED:
            self._held.append(paused)
        return held


def _request(paused: Json) -> Request:
    sent = paused["request"]
    body = b"".join(pybase64.b64decode(each.get("bytes", "")) for each in sent.get("postDataEntries", ()))
    headers = {name.lower(): value for name, value in sent["headers"].items()}
    return Request(sent["method"], sent["url"], headers, body.decode("latin-1"))


def cookies_of(window: Window, url: str) -> dict[str, str]:
    return {each["name"]: each["value"] for each in _cookies(window, url)}


def renew_cookies(window: Window, url: str, values: Mapping[str, str]) -> None:
    """Gives new values to cookies that the window has."""
    for cookie in _cookies(window, url) if values else ():
        if value := values.get(cookie["name"]):
            kept = {key: cookie[key] for key in ("name", "path", "httpOnly", "secure")}
            with suppress(CommandRefused):
                window.call("Network.setCookie", url=url, value=value, **kept)


def _cookies(window: Window, url: str) -> list[Json]:
    return list(window.call("Network.getCookies", urls=[url])["cookies"])


def send(request: Request, proxy: str) -> Answer | None:
    """Through the site's proxy and to the site, whatever host the request names. No redirect is followed.

    None if the site can't be reached.
    """
    url = urlsplit(request.url)
    headers = {name: value for name, value in request.headers.items() if name not in _NOT_SENT}
    with socket.socket() as line, closing(http.client.HTTPConnection(url.hostname or "", PORT)) as client:
        if not _dial(line, proxy):
            return None
        # A timeout starts anew with each byte, so it can't end an answer that trickles.
        (alarm := threading.Timer(_ANSWER_SECONDS, hang_up, [line])).start()
        try:
            client.sock = line.dup()
            path = url.path + f"?{url.query}" * bool(url.query)
            client.request(request.method, path, request.body.encode("latin-1") or None, headers)
            return _answer(client.getresponse())
        except (OSError, ValueError, http.client.HTTPException):
            return Answer()
        finally:
            alarm.cancel()


def _dial(line: socket.socket, proxy: str) -> bool:
    way_in = urlsplit(proxy)
    line.settimeout(_CONNECT_SECONDS)
    try:
        line.connect((way_in.hostname, way_in.port))
        with line.makefile("rb") as replies:
            for said, length in (_SOCKS_HELLO, 2), (_SOCKS_TO_THE_SITE, 10):
                line.sendall(said)
                if not replies.read(length).startswith(_SOCKS_AGREED):
                    return False
    except OSError:
        return False
    return True


def _answer(response: http.client.HTTPResponse) -> Answer:
    body = bytearray()
    with response, suppress(OSError, ValueError, http.client.HTTPException):
        while len(body) < _MOST_READ and (more := response.read1(1 << 16)):
            body += more
    headers = (each for each in response.getheaders() if each[0].lower() != "transfer-encoding")
    return Answer(response.status, tuple(headers), bytes(body))
