"""A server that injects faults."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from web2code_gym.models import Endpoint


class ScriptedServer(ThreadingHTTPServer):
    """Plays `script` in order, then repeats its end.

    Text is a model's answer, bytes are a raw body, a number is a status, and None is silence.
    A pair is a status with its message or OpenAI's error, and a function makes any of these from the request.
    """

    request_queue_size = 64

    def __init__(self, cache):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.cache = cache
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.requests, self.keys = [], [], []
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
        elif isinstance(step, tuple):
            status, body = (
                step[0],
                json.dumps({"detail" if isinstance(step[1], str) else "error": step[1]}).encode(),
            )
        elif isinstance(step, str):
            body = json.dumps({"choices": [{"message": {"content": step}, "finish_reason": "stop"}]}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
