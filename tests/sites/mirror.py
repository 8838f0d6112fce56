"""A package mirror and a proxy on loopback. The mirror has one package, `teapot`, for npm and for pip."""

import base64
import hashlib
import io
import json
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from zipfile import ZipFile

WHEEL = "teapot-1.0.0-py3-none-any.whl"
MANIFEST = {"name": "teapot", "version": "1.0.0"}


def tarball(manifest):
    files = {"package.json": json.dumps(manifest), "index.js": 'module.exports = "steeped in npm"'}
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            (member := tarfile.TarInfo(f"package/{name}")).size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


def wheel():
    with ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("teapot.py", "import flask\ndef main(): print('steeped in pip')")
        for name, text in {
            "METADATA": "Metadata-Version: 2.1\nName: teapot\nVersion: 1.0.0\nRequires-Dist: flask",
            "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
            "entry_points.txt": "[console_scripts]\nteapot = teapot:main",
            "RECORD": "",
        }.items():
            archive.writestr(f"teapot-1.0.0.dist-info/{name}", text)
    return packed.getvalue()


def contents(origin, manifest):
    packed = tarball(manifest)
    integrity = f"sha512-{base64.b64encode(hashlib.sha512(packed).digest()).decode()}"
    version = manifest | {"dist": {"tarball": f"{origin}/teapot/-/teapot-1.0.0.tgz", "integrity": integrity}}
    listing = {"name": "teapot", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}}
    return {
        "/teapot": json.dumps(listing).encode(),
        "/teapot/-/teapot-1.0.0.tgz": packed,
        "/simple/teapot/": f'<a href="/{WHEEL}">{WHEEL}</a>'.encode(),
        f"/{WHEEL}": wheel(),
    }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.server.files.get(self.path)
        self.send_response(200 if body else 404)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        self.wfile.write(body or b"")

    def do_CONNECT(self):
        """As a proxy, it leads every tunnel to itself."""
        self.server.tunnels.append((self.path, self.headers["Proxy-Authorization"]))
        self.send_response(200)
        self.end_headers()
        self.close_connection = False

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.origin, server.tunnels = f"http://127.0.0.1:{server.server_port}", []
        server.files = contents(server.origin, MANIFEST)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
