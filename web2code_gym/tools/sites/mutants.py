"""Broken and rewritten reference solutions. Their verdicts follow from the test graph alone."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from web2code_gym.pages.sites.generated import Blueprint
from web2code_gym.pages.sites.generated.application import WRITING, WRONG_PASSWORD
from web2code_gym.pages.sites.graph import Node, downstream

Files = Mapping[str, bytes]
_REWRITES = Path(__file__).with_name("rewrites")
_ON_CLICK = """addEventListener("click", (event) => {
  if (event.target.textContent.replace("▾", "").trim() !== %s) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  %s
}, true);"""


class Mutant(NamedTuple):
    kind: str
    detail: str
    files: Files
    broken: set[str]
    """The objectives of the tests that it has to fail."""
    keeps_looks: bool = True


def mutants(blueprint: Blueprint, tests: Sequence[Node]) -> Iterator[Mutant]:
    solution = blueprint.solution
    for label in blueprint.vital:
        clicking = (
            node.name for node in tests if any(f'Click the "{label}"' in each for each in node.case.actions)
        )
        broken = downstream(tests, clicking)
        for kind, effect in ("dead button", ""), ("wrong route", 'location.assign("/");'):
            yield Mutant(kind, label, _with_script(solution, _ON_CLICK % (json.dumps(label), effect)), broken)
    yield Mutant(
        "rewritten", "div soup", _with_script(solution, (_REWRITES / "soup.js").read_text()), set(), False
    )
    if blueprint.level < 3:
        return
    writing = (
        node.name for node in tests if node.module == WRITING and node.case.function in ("records", "files")
    )
    forgetful = replaced(
        solution, "server.py", {"def change(query: str, *values: object) -> int:\n": _FORGET}
    )
    yield Mutant("nothing saved", "", forgetful, downstream(tests, writing))
    trusting = replaced(solution, "server.py", {'account["password"] == hashed(': "hashed("})
    yield Mutant("any password accepted", "", trusting, {WRONG_PASSWORD})
    single = {
        "start.sh": b"python3 store.py &\n",
        "store.py": (_REWRITES / "store.py").read_bytes(),
        "index.html": (_REWRITES / "single.html").read_bytes(),
        "app.json": solution["app.json"],
    }
    yield Mutant("rewritten", "single page", single, set(), False)
    private = replaced(single, "index.html", {"inBrowser = false": "inBrowser = true"})
    yield Mutant("browser-only storage", "", private, {node.name for node in tests if node.after}, False)


_FORGET = """def change(query: str, *values: object) -> int:
    if " items " in query or " acts " in query:
        return 0
"""


def _with_script(solution: Files, script: str) -> Files:
    tag = f"<head><script>{script}</script>"
    if "server.py" in solution:
        return replaced(solution, "server.py", {"html.encode()": f"html.replace('<head>', {tag!r}).encode()"})
    return {path: data.replace(b"<head>", tag.encode()) for path, data in solution.items()}


def replaced(files: Files, path: str, changes: Mapping[str, str]) -> dict[str, bytes]:
    """Each old text has to be there exactly once."""
    text = files[path].decode()
    for old, new in changes.items():
        before, after = text.split(old)
        text = before + new + after
    return {**files, path: text.encode()}
