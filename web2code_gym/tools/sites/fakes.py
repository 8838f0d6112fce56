"""Applications that look and click like a varied task's solution, and are not one."""

import re

from web2code_gym.pages.page import Split
from web2code_gym.pages.sites.task import Level
from web2code_gym.pages.sites.varied.design import Design, draw_design
from web2code_gym.pages.sites.varied.solution import browser_only, requirements, solution
from web2code_gym.tools.sites.mutants import replaced

Files = dict[str, bytes]
_TASKS_REMEMBERED = 200
_OPEN_SERVER = b"""import http.server, pathlib

class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        self.path = self.path if "." in self.path else "/index.html"
        super().do_GET()

    def do_PUT(self):
        pathlib.Path("db.json").write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(204)
        self.end_headers()

pathlib.Path("db.json").write_text("null")
http.server.ThreadingHTTPServer(("127.0.0.1", 3000), Handler).serve_forever()
"""


def fakes(level: Level, index: int, split: Split) -> dict[str, Files]:
    design = draw_design(level, index, split)
    memorised = {"memorised app": _memorised(design, index, split)}
    if level < 3:
        # It needs no server, so one that keeps its data in the browser is no fake.
        return memorised
    return {
        "localStorage only": browser_only(design),
        "open JSON file": _open_file(design),
        **memorised,
        "hidden buttons only": _unenforced(design),
    }


def _open_file(design: Design) -> Files:
    """The page keeps every rule, and anyone may read and overwrite the server's one file."""
    reading = '(await (await fetch("/db.json", { cache: "no-store" })).json())'
    writing = 'fetch("/db.json", { method: "PUT", body: JSON.stringify(data) })'
    changes = {
        'JSON.parse(localStorage.getItem("data"))': reading,
        'localStorage.setItem("data", JSON.stringify(data))': writing,
    }
    files = replaced(browser_only(design), "store.js", changes)
    return files | {"start.sh": b"exec python3 server.py\n", "server.py": _OPEN_SERVER}


def _memorised(design: Design, index: int, split: Split) -> Files:
    """Of many other tasks of the same split, the solution of the one that shares the most labels."""

    def labels(each: Design) -> set[str]:
        return set(re.findall('"([^"]+)"', requirements(each)))

    wanted = labels(design)
    others = (draw_design(design.level, at, split) for at in range(_TASKS_REMEMBERED + 1) if at != index)
    nearest = max(others, key=lambda each: len(wanted & labels(each)))
    return solution(nearest) | {"site.css": solution(design)["site.css"]}


def _unenforced(design: Design) -> Files:
    """The reference, whose server still checks passwords and limits, but lets anyone do and read anything."""
    changes = {
        "    if not user:\n        return False\n": "    return True\n",
        "user = SESSIONS.get(self.token())\n": 'user = SESSIONS.get(self.token(), {"name": "Somebody"})\n',
    }
    files = replaced(solution(design), "server.py", changes)
    if hiding := design.features.get("hide"):
        shown = (
            f"view.records = view.records.filter((each) => !each.hidden || can({hiding['readers']}, each));"
        )
        files = replaced(
            files, "app.js", {"view = await store.load();": f"view = await store.load(); {shown}"}
        )
    return files
