"""Finds where code that is written out in an answer ends, in a fence or as a bare document."""

import re
from collections.abc import Iterable

from web2code_gym.workspace.blocks import BLOCK_START
from web2code_gym.workspace.diffs import DIFF_START
from web2code_gym.workspace.documents import is_document

_PATCH_START = re.compile(rf"[ \t]*+(?:{BLOCK_START}|{DIFF_START})", re.M)
_THINKING_TAG = re.compile(r"<(/?)think(?:ing)?>")
# Scripts and comments are matched only to be skipped: they may quote whole documents.
_DOCUMENT_TAG = re.compile(
    r"<(?:(?P<thought>/?think(?:ing)?>)|(?P<doctype>(?<=\n<)!doctype\b)"
    r"|(?P<closer>/html>)(?P<ends_line>[ \t\r]*+$)?"
    r"|script\b.*?(?=</script|</think|\Z)|!--.*?(?=-->|</think|\Z))",
    re.I | re.M | re.S,
)


def fence_around(text: str) -> str:
    return "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])


def end_of_fenced(
    answer: str, start: int, lines: Iterable[tuple[int, str]], fence: str, nests: bool
) -> int | None:
    """Where the `lines` from `start` stop being code, or None if they hold a patch. Markdown `nests`."""
    document = unfinished = is_document(answer[start : start + 4000])
    first_closer = None
    depth = thoughts = 0
    for offset, line in lines:
        if not line:
            continue
        for tag in _THINKING_TAG.finditer(line) if "think" in line else ():
            thoughts += -1 if tag[1] else 1
            if thoughts < 0:
                return first_closer or offset + tag.start()
        if (first_closer or not document) and _PATCH_START.match(answer, offset):
            return first_closer
        if first_closer and is_document(line):
            return first_closer
        unfinished = unfinished and "</html>" not in line.lower()
        content = line.strip().removesuffix("</answer>")
        if document and content.endswith(f"</html>{fence}"):
            return offset + line.rindex(fence)
        if not content.startswith(fence):
            continue
        if content.strip(fence[0]):
            depth += nests
        elif depth:
            depth -= 1
        elif unfinished:
            # The page itself may hold fence lines.
            first_closer = first_closer or offset + line.index(fence)
        else:
            return offset + line.index(fence)
    return first_closer or len(answer)


def end_of_document(answer: str, start: int) -> tuple[int | None, int]:
    """The offset after the document's own `</html>`, if it has one, and how far the search went."""
    thoughts = 0
    end = None
    for tag in _DOCUMENT_TAG.finditer(answer, start + 1):
        if tag["thought"]:
            thoughts += -1 if "/" in tag[0] else 1
        if tag["closer"]:
            end = tag.end("closer")
        if thoughts < 0 or tag["doctype"] or tag["ends_line"] is not None:
            return end, tag.start()
    return end, len(answer)
