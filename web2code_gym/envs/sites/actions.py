"""An answer -> a patch and commands."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from web2code_gym.browser.live import Viewport
from web2code_gym.envs.sites.wording import DEVICES, HOW_TO_ANSWER
from web2code_gym.errors import PatchError
from web2code_gym.limits import MAX_PAGE_WIDTH, MAX_PATCH_BYTES
from web2code_gym.workspace.listings import fence_around
from web2code_gym.workspace.reading import read_around_changes

_COMMAND = re.compile(r"^[ \t]*+(?P<wrap>`?|\*\*)(?P<name>SHELL|PREVIEW|SUBMIT)\b:?(?P<rest>[^\n]*)", re.M)
_PREVIEW = re.compile(
    r"(?:(?:http://localhost:3000)?(?P<path>/\S*|[\w./-]+\.html\S*))?"
    r" ?(?:at )?(?:(?P<device>[a-z]+)|(\d{3,4})x(\d{3,4}))?"
)
_MOST_COMMANDS, _LONGEST_COMMAND, _LEAST_SIDE = 8, 20_000, 200


class Preview(NamedTuple):
    path: str | None
    viewport: Viewport | None


class Action(NamedTuple):
    patches: bool
    shell: list[str]
    preview: Preview | None
    submits: bool


def read_action(answer: str, files: Mapping[str, bytes]) -> Action:
    """Only prose holds commands: a line of a file or of a thought is none."""
    if len(answer) > MAX_PATCH_BYTES:
        raise PatchError(f"The answer is over the limit of {MAX_PATCH_BYTES:,} bytes.")
    patches, prose = read_around_changes(answer, files)
    found: dict[str, list[str]] = {"SHELL": [], "PREVIEW": [], "SUBMIT": []}
    for line in _COMMAND.finditer(prose):
        found[line["name"]].append(line["rest"].strip().removesuffix(line["wrap"]).strip())
    # "SUBMIT comes later" is a remark.
    submits = any(each in ("", ".") for each in found["SUBMIT"])
    if not (patches or submits or found["SHELL"] or found["PREVIEW"]):
        raise PatchError(f"The answer holds no file, patch or command.\n{HOW_TO_ANSWER}")
    if len(found["SHELL"]) > _MOST_COMMANDS or not all(map(_can_be_run, found["SHELL"])):
        raise PatchError(
            f"An answer takes up to {_MOST_COMMANDS} SHELL lines, each with a command of plain text and at"
            f" most {_LONGEST_COMMAND:,} characters."
        )
    return Action(
        patches, found["SHELL"], _preview(found["PREVIEW"][-1]) if found["PREVIEW"] else None, submits
    )


def whole_files(files: Mapping[str, str]) -> str:
    """As a policy would write them."""
    listings = []
    for path, text in files.items():
        fence = fence_around(text)
        listings.append(f"File: {path}\n{fence}\n{text.removesuffix(chr(10))}\n{fence}\n")
    return "\n".join(listings)


def _can_be_run(command: str) -> bool:
    return 0 < len(command) <= _LONGEST_COMMAND and not re.search("[\0\ud800-\udfff]", command)


def _preview(words: str) -> Preview:
    if (
        (found := _PREVIEW.fullmatch(" ".join(words.split())))
        and words.isprintable()
        and len(words) < _LONGEST_COMMAND
    ):
        size = (int(found[3]), int(found[4])) if found[3] else DEVICES.get(found["device"])
        if (size or not found["device"]) and all(
            _LEAST_SIDE <= side <= MAX_PAGE_WIDTH for side in size or ()
        ):
            return Preview(found["path"], Viewport(*size) if size else None)
    raise PatchError(
        "PREVIEW takes a path and a size, as in `PREVIEW /about 1280x800`."
        f" A size is {', '.join(DEVICES)}, or has sides from {_LEAST_SIDE} to {MAX_PAGE_WIDTH}."
    )
