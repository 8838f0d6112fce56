import io
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from PIL import Image
from sites.small import PAGES, WORKFLOWS

from web2code_gym.pages.sites.folders import read_task
from web2code_gym.rewards.visual import ocr
from web2code_gym.verifier import Verifier
from web2code_gym.workspace import Workspace


@pytest.fixture(scope="session")
def verifier():
    with Verifier() as shared:
        yield shared


@pytest.fixture(scope="session")
def data_set(tmp_path_factory, verifier):
    """One small task for each level, laid out as the official data set is."""
    root, picture = tmp_path_factory.mktemp("data"), io.BytesIO()
    Image.new("RGB", (9, 9)).save(picture, "JPEG")
    files = {
        "workflow.json": json.dumps(WORKFLOWS).encode(),
        "prototypes/home.jpg": picture.getvalue(),
        "resources/note.txt": b"Open daily",
        **{f"solution/{path}": data for path, data in PAGES.items()},
    }
    Workspace(files).write_to(root / "webpage/tea")
    files["prototypes/home.jpg"] = verifier.with_prototypes(read_task(root / "webpage/tea")).prototypes[
        "home"
    ]
    for folder, more in (
        ("webpage", {}),
        ("frontend", {"prompt.txt": b"Tea"}),
        ("website", {"prd.md": b"Tea"}),
    ):
        Workspace(files | more).write_to(root / folder / "tea")
    return root


@pytest.fixture
def no_ocr(monkeypatch):
    monkeypatch.setattr("web2code_gym.extras.find_spec", lambda name: None)
    monkeypatch.setattr(ocr, "_engine", ocr._engine.__wrapped__)


@pytest.fixture
def neighbour():
    """A server on loopback that no site may reach. `asked` lists the requests that it got."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"the neighbour's answer")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
