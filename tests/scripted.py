"""A server that injects faults."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from web2code_gym.models import Endpoint

TRICKLE = object()


def choice(content, finish="stop", **message):
    return {"message": {"content": content, **message}, "finish_reason": finish}


class ScriptedServer(ThreadingHTTPServer):
    """Plays `script` in order, then repeats its end.

    Text is a model's answer, bytes are a raw body, a number is a status, and None is silence.
    A pair is a status with its message, OpenAI's error or a raw body. A dict is a choice, and a list several.
    `TRICKLE` never ends its body. A function makes any of these from the request.
    """

    request_queue_size = 64

    def __init__(self, cache):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.cache = cache
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.requests, self.keys = [], [], []
        self.reply_headers = {"Retry-After-Ms": "1"}
        self.closing = threading.Event()

    def playing(self, *script, **settings):
        self.script = list(script)
        return Endpoint(**{"model": "scripted", "base_url": self.url, "cache": self.cache, **settings})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, key = self.server, self.headers["Authorization"]
        server.requests.append(request := json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        server.keys.append(key)
        step = server.script.pop(0) if len(server.script) > 1 else server.script[0]
        step = step(request) if callable(step) else step
        status, body = 200, step
        if step is None:
            server.closing.wait()
            return
        if isinstance(step, int):
            status, body = step, json.dumps({"error": {"message": f"Refused for {key}"}}).encode()
        elif isinstance(step, tuple) and isinstance(step[1], bytes):
            status, body = step
        elif isinstance(step, tuple):
            status, body = (
                step[0],
                json.dumps({"detail" if isinstance(step[1], str) else "error": step[1]}).encode(),
            )
        elif isinstance(step, str | dict | list):
            choices = step if isinstance(step, list) else [choice(step) if isinstance(step, str) else step]
            body = json.dumps({"choices": choices}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        for header in server.reply_headers.items():
            self.send_header(*header)
        self.end_headers()
        if step is not TRICKLE:
            self.wfile.write(body)
            return
        with suppress(OSError):
            while not server.closing.wait(0.02):
                self.wfile.write(b" ")

    def log_message(self, *arguments):
        pass
