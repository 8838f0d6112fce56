"""Serves a workspace's files as they are. No code of the site's runs, so it needs no sandbox."""

import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import quote, unquote

from web2code_gym.workspace import ENTRY, Workspace
from web2code_gym.workspace.media_types import media_type_of


def connect_to_files(files: Workspace) -> socket.socket:
    ours, theirs = socket.socketpair()

    def serve() -> None:
        with suppress(OSError), ours:
            _Handler(ours, ("", 0), files)  # type: ignore[arg-type]

    threading.Thread(target=serve, daemon=True).start()
    return theirs


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Any

    def do_GET(self) -> None:
        files: Workspace = self.server
        path = unquote(self.path.partition("?")[0]).removeprefix("/")
        if f"{path}/{ENTRY}" in files:
            self._answer(301, b"", Location=f"/{quote(path)}/")
            return
        # A route of a single-page application has no file and no suffix, and is asked for as a page.
        is_route = "." not in path.rpartition("/")[2] and "text/html" in self.headers.get("Accept", "")
        names = path, path + ENTRY, f"{path}.html", *[ENTRY] * is_route
        if name := next((each for each in names if each in files), None):
            self._answer(200, files[name], **{"Content-Type": f"{media_type_of(name)}; charset=utf-8"})
        else:
            self._answer(404, b"Not found")

    def _answer(self, status: int, body: bytes, **headers: str) -> None:
        self.send_response_only(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass
