"""A design's requirements and reference solution."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from web2code_gym.pages.sites.varied.design import Design
from web2code_gym.pages.sites.varied.features import ANYONE, AUTHOR, HOLDER, OTHERS, OWNER

# Nothing is escaped: every word is our own, and holds no double quote, backtick or angle bracket.
_JINJA = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def requirements(design: Design) -> str:
    return _render(design, "requirements.md")


def solution(design: Design) -> dict[str, bytes]:
    if design.level == 2:
        return browser_only(design)
    files = {
        "start.sh": "#!/bin/bash\nexec python3 server.py\n",
        "server.py": _render(design, "server.py"),
        "store.js": _render(design, "server_store.js"),
    }
    return _interface(design) | {path: text.encode() for path, text in files.items()}


def browser_only(design: Design) -> dict[str, bytes]:
    """The same pages, with the data and the rules in the browser."""
    return _interface(design) | {"store.js": _render(design, "browser_store.js").encode()}


def _interface(design: Design) -> dict[str, bytes]:
    return {name: _render(design, name).encode() for name in ("index.html", "site.css", "app.js")}


def _render(design: Design, name: str) -> str:
    one = design.words["one"]
    named = {
        ANYONE: "anyone who is signed in",
        OTHERS: f"anyone who is signed in, except the {one}'s owner",
        OWNER: f"the {one}'s owner",
        AUTHOR: "its author",
        HOLDER: "the person who holds it",
    }

    def in_words(who: list[str]) -> str:
        return " and ".join(named.get(each, f"the {each} role") for each in who)

    return _JINJA.get_template(f"{name}.jinja").render(
        design=design,
        w=design.words,
        f=design.features,
        widgets=design.widgets,
        layout=design.layout,
        fields=design.fields,
        accounts=design.level == 3,
        who=in_words,
    )
