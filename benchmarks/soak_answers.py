"""The environments of the soak test, and the ordinary and hostile answers that it gives them."""

from collections.abc import Callable
from typing import NamedTuple

from web2code_gym.workspace.blocks import format_block

ORDINARY = {
    "nothing": "",
    "recoloured": "<style>p, td, a { color: #c03 !important }</style>",
    "moved": "<style>body { padding-top: 17px !important }</style>",
}
HOSTILE = {
    "too many elements": "<i></i>" * 60_000,
    "many elements": f"<p>{'<b>a</b> ' * 5000}",
    "deep": "<div>" * 5000 + "deep" + "</div>" * 5000,
    "too tall": '<div style="position: absolute; width: 9px; height: 1e7px"></div>',
    "costly CSS": "<style>body > * { filter: blur(30px) drop-shadow(0 0 90px red) }</style>",
    "endless motion": "<style>@keyframes a { to { rotate: 9deg } } * { animation: a 1ms infinite }</style>",
    "meta refresh": '<meta http-equiv="refresh" content="0; url=about:blank">',
    "frames": '<iframe src="index.html"></iframe><iframe srcdoc="<iframe srcdoc=inner></iframe>"></iframe>'
    * 10,
    "shadow tree": "<div><template shadowrootmode=closed><p>shown</template><p>left out</div>",
    "script": "<script>for (;;);</script><img src=x onerror='for (;;);'>",
    "invalid Unicode": "<p>\ud800\0\uffff</p>",
    "odd Unicode": "<p>&#xD800;&#0;\u202e" + "e\u0301\u0302\u0303" * 500 + "</p>",
}
HANGING = "<style>.h :has(.h ~ .h ~ .h .x) { color: red } .h { backdrop-filter: blur(500px); position: fixed;"
HANGING += " inset: 0 }</style>" + "<div class=h></div>" * 20_000
HOSTILE["hanging"] = HANGING
ADDED = ORDINARY | HOSTILE
COMMANDS = {
    "a process left behind": "setsid sleep 9999 &",
    "many processes": "for each in $(seq 400); do sleep 99 & done",
    "endless output": "yes | head -c 50000000",
    "a full disk": "head -c 2000000000 /dev/zero > /tmp/full",
    "much memory": "python3 -c 'held = b\"x\" * 4_000_000_000'",
    "a server that dies": "echo 'exit 1' > start.sh",
}


def added(name: str, mark: int) -> str:
    """The comment makes the page one that no cache has seen."""
    return f"{ADDED.get(name, '')}<!--{mark}-->"


def repair(env, mends: bool, name: str, mark: int) -> list[str]:
    return [f"{env.oracle_action() * mends}\n{format_block('</body>', added(name, mark) + '</body>')}"]


def page(env, mends: bool, name: str, mark: int) -> list[str]:
    html = env.oracle_action() if mends else "<!DOCTYPE html><html><body><h1>Soon</h1></body></html>"
    return [html.replace("</body>", added(name, mark) + "</body>")]


def debug(env, mends: bool, name: str, mark: int) -> list[str]:
    block = format_block("</body>", added(name, mark) + "</body>")
    return [
        "SCREENSHOT both\nINSPECT at 300 200",
        f"{env.oracle_action() * mends}\nindex.html\n{block}\nSUBMIT",
    ]


def site(env, mends: bool, name: str, mark: int) -> list[str]:
    files = env.oracle_action().removesuffix("SUBMIT\n") if mends else "index.html\n```\n<h1>Soon</h1>\n```\n"
    everywhere = (
        "for each in $(find . -name '*.html'); do cat added.txt >> $each; done; "
        # Level 3 writes its pages in an f-string.
        "find . -name '*.py' | xargs -r "
        """sed -i 's|</main></body>|</main>{open("added.txt").read()}</body>|'"""
    )
    return [
        files,
        f"added.txt\n```\n{added(name, mark)}\n```\nSHELL {COMMANDS.get(name, everywhere)}\nSUBMIT",
    ]


class Family(NamedTuple):
    env_id: str
    arguments: dict
    answers: Callable[..., list[str]]
    turns: int
    scripts: int
    """Fewer where a step is slow."""
    hostile: tuple[str, ...] = tuple(HOSTILE)
    seconds_for_each_pass: float = 0.4
    """A script that takes longer sits out some passes, or the sites and time limits would take all day."""


_WITH_A_SHELL = *HOSTILE, *COMMANDS
FAMILIES = {
    "micro": Family("MTWeb2Code-micro-v0", {"reward": "guarded"}, repair, 3, 400, seconds_for_each_pass=1),
    "macro": Family("MTWeb2Code-macro-v0", {"reward": "strict", "difficulty": "medium"}, repair, 3, 60),
    "page": Family("Web2Code-page-v0", {"reward": "strict", "attempts": 2}, page, 2, 24),
    "debug": Family("Web2Code-debug-v0", {"steps": 2, "difficulty": "easy"}, debug, 1, 12),
    "level 1": Family("Vision2Web-L1-v0", {"steps": 2}, site, 1, 6, _WITH_A_SHELL),
    "level 2": Family("Vision2Web-L2-v0", {"steps": 2}, site, 1, 4, _WITH_A_SHELL),
    "level 3": Family("Vision2Web-L3-v0", {"steps": 2}, site, 1, 4, _WITH_A_SHELL),
}
