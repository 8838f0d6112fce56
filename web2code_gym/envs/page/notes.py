"""What a page asks for in vain, and what its scripts throw. None of it counts toward a score."""

import re
from collections.abc import Sequence
from contextlib import suppress

from web2code_gym.browser import Snapshot, libraries
from web2code_gym.browser.devtools import Json, PageFailure, thrown_error
from web2code_gym.browser.libraries.catalog import FONTS
from web2code_gym.browser.tab import Tab
from web2code_gym.workspace import Workspace

_MOST_NAMED, _LONGEST_NAME = 3, 100
_LOADS = {"img": "src", "script": "src", "link": "href"}
_NO_FONTS = "The page asks for fonts that are not available, and gets others instead"
# What Chromium keeps of a page's console.
_MOST_MESSAGES = 1000
# Only the first font of a list is asked for. Lists that begin with the system's own are met anywhere.
_MISSING_FONTS = r"""(longest) => {
  const unquoted = (name) => name.replace(/^"|"$/g, "");
  const generic = /^(-|ui-|(serif|sans-serif|monospace|cursive|fantasy|system-ui|math|emoji|blinkmac\w+)$)/i;
  const asked = new Set();
  const texts = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { data, parentElement } = texts.currentNode;
    if (!data.trim() || !parentElement.checkVisibility()) continue;
    const first = getComputedStyle(parentElement).fontFamily.match(/^("(\\.|[^"])*"|[^,]*)/)[0];
    if (first && !generic.test(first)) asked.add(first);
  }
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  const width = (fonts) => ((pen.font = `99px ${fonts}`), pen.measureText("Wilm 10 quays").width);
  const missing = (name) => {
    const same = (face) => unquoted(face.family).toLowerCase() === unquoted(name).toLowerCase();
    const states = [...document.fonts].filter(same).map((face) => face.status);
    if (states.length) return states.includes("error") && !states.includes("loaded");
    return ["serif", "monospace"].every((next) => width(`${name}, ${next}`) === width(next));
  };
  const names = [...asked].slice(0, 100).filter(missing);
  return names.map((name) => unquoted(name).slice(0, longest).toWellFormed());
}"""


def file_notes(files: Workspace, snapshot: Snapshot) -> list[str]:
    """On the pictures, scripts and stylesheets that are not there."""
    asked = dict.fromkeys(
        each.attributes.get(_LOADS[each.tag], "").strip()
        for each in snapshot.layout
        if each.tag in _LOADS and (each.tag != "link" or "stylesheet" in each.attributes.get("rel", ""))
    )
    lacking = [
        url[:_LONGEST_NAME]
        for url in asked
        if url
        and not url.startswith(("data:", "blob:"))
        and not libraries.knows(url)
        and re.split("[?#]", url)[0].removeprefix("./").lstrip("/") not in files
    ]
    return [f"The page asks for files that are not there: {listed(lacking)}."] * bool(lacking)


def font_notes(tab: Tab) -> list[str]:
    missing = tab.evaluate(_MISSING_FONTS, _LONGEST_NAME)
    return [f"{_NO_FONTS}: {listed(missing)}."] * bool(missing)


def with_advice(notes: list[str]) -> list[str]:
    """For a policy, which can still choose another font."""
    offered = ", ".join(sorted(name.replace("-", " ").title() for name in FONTS))
    advice = f"A <link> to Google Fonts can load {offered}."
    return notes + [advice] * any(each.startswith(_NO_FONTS) for each in notes)


def script_notes(tab: Tab) -> list[str]:
    """Chromium repeats uncaught errors to a late listener, so nothing has to watch while the page runs."""
    connection, session, errors = tab._connection, tab._session, dict[str, None]()
    usual = connection.listeners[session]

    def listen(method: str, event: Json) -> None:
        if method == "Runtime.exceptionThrown":
            errors[thrown_error(event)] = None
        usual(method, event)

    connection.listeners[session] = listen
    connection.post("Runtime.enable", session=session)
    for _ in range(_MOST_MESSAGES + 1):
        # A logged text that is not valid Unicode must not cost the page its score.
        with suppress(PageFailure):
            connection.call("Runtime.disable", session=session)
            break
    connection.listeners[session] = usual
    return [f"A script threw an error: {each}" for each in list(errors)[:_MOST_NAMED]]


def listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more} more" * (more > 0)
