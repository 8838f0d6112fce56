import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from web2code_gym.models import Endpoint


class ScriptedServer(ThreadingHTTPServer):
    """Plays `script` in order, then repeats its end.

    Text is a model's answer, bytes are a raw body, a number is a status, and None is silence.
    """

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
        server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        server.keys.append(key)
        step = server.script.pop(0) if len(server.script) > 1 else server.script[0]
        status, body = 200, step
        if step is None:
            server.closing.wait()
            return
        if isinstance(step, int):
            status, body = step, json.dumps({"error": {"message": f"Refused for {key}"}}).encode()
        elif isinstance(step, str):
            body = json.dumps({"choices": [{"message": {"content": step}, "finish_reason": "stop"}]}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def _no_key_or_cache_of_the_user(monkeypatch, tmp_path):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / name)


@pytest.fixture
def server(tmp_path):
    with ScriptedServer(tmp_path / "cache") as scripted:
        threading.Thread(target=scripted.serve_forever, args=(0.01,), daemon=True).start()
        yield scripted
        scripted.closing.set()
        scripted.shutdown()
