"""The server of single.html: it keeps one document."""

import sqlite3
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

DATABASE = sqlite3.connect("state.db", check_same_thread=False, isolation_level=None)


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path == "/state":
            self.answer(DATABASE.execute("SELECT body FROM state").fetchone()[0])
        else:
            super().do_GET()

    def do_PUT(self) -> None:
        DATABASE.execute("UPDATE state SET body = ?", [self.rfile.read(int(self.headers["Content-Length"]))])
        self.answer(b"")

    def answer(self, body: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    DATABASE.execute("CREATE TABLE state AS SELECT ? AS body", [b"null"])
    ThreadingHTTPServer(("0.0.0.0", 3000), Handler).serve_forever()
