"""Finds where code that is written out in an answer ends, fenced or bare, and what a fence holds."""

import re
from collections.abc import Collection, Iterable
from itertools import pairwise

from web2code_gym.workspace.blocks import BLOCK_START
from web2code_gym.workspace.diffs import DIFF_START, ENVELOPE_LINE
from web2code_gym.workspace.documents import is_document
from web2code_gym.workspace.mentions import PLAIN_LANGUAGES, is_written_in
from web2code_gym.workspace.paths import file_named_by
from web2code_gym.workspace.reasoning import REASONING_END, REASONING_START, TAG_NAME

_PATCH_START = re.compile(rf"[ \t]*+(?:{BLOCK_START}|{DIFF_START}|{ENVELOPE_LINE})", re.M)
_COMMAND = re.compile(r"^[^\w\n]{0,8}(?:SHELL|PREVIEW|SUBMIT)\b.*\n?", re.M)
# A marker that ends a string is code.
_ENDS = rf"(?-i:{REASONING_END})(?![\"'])"
# A component such as `<Analysis>` may have attributes on several lines, and its end tag ends no reasoning.
_ELEMENT = rf"(?<![\"'])<{TAG_NAME}(?![^\s>])(?![^<>]{{0,200}}/>)"
_MARKER = rf"(?P<opens>(?-i:{REASONING_START})(?![\"'])|{_ELEMENT})|(?P<ends>{_ENDS})"
_REASONING_MARKER = re.compile(_MARKER)
# Scripts and comments are matched only to be skipped: they may quote whole documents.
_DOCUMENT_TAG = re.compile(
    rf"{_MARKER}|<(?:(?P<doctype>(?:(?<=\n<)|(?<=</html><))!doctype\b)"
    r"|(?P<closer>/html>)(?P<ends_line>[ \t\r]*+$)?"
    rf"|script\b.*?(?=</script|{_ENDS}|\Z)|!--.*?(?=-->|{_ENDS}|\Z))",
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
        for tag in _REASONING_MARKER.finditer(answer, offset, offset + len(line)):
            thoughts += -1 if tag["ends"] else 1
            if thoughts < 0:
                return first_closer or tag.start()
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
        thoughts += bool(tag["opens"]) - bool(tag["ends"])
        if tag["closer"]:
            end = tag.end("closer")
        if thoughts < 0 or tag["doctype"] or tag["ends_line"] is not None:
            return end, tag.start()
    return end, len(answer)


def split_commands(text: str, language: str) -> tuple[bool, str]:
    """Whether a listing holds commands for a site, and its other lines."""
    if is_document(text) or not (language in PLAIN_LANGUAGES or is_written_in("sh", language)):
        return False, text
    rest, count = _COMMAND.subn("", text)
    return count > 0, rest


def names_in_listing(lines: list[str], existing: Collection[str]) -> list[str]:
    """The paths, if the listing holds nothing else."""
    filled = (line.strip() for line in lines if line.strip())
    names = []
    for line in filled:
        if " " in line or not (name := file_named_by(line, existing)):
            return []
        names.append(name)
    return names


def files_in_listing(
    name: str | None, lines: list[str], existing: Collection[str]
) -> list[tuple[str | None, str]]:
    """The name and text of each file in a fence that was given `name`. It may hold several."""
    first = file_named_by(lines[0], existing) if lines else None
    names_itself = bool(first and not name)
    if names_itself or (first and first == lines[0].strip() == name):
        name, lines = first, lines[1:]
    files: list[tuple[str | None, list[str]]] = [(name, [])]
    in_page = is_document("\n".join(lines[:40]))
    page_ended = False
    for previous, line in pairwise(["start", *lines]):
        may_start = page_ended or (names_itself and not in_page and not previous.strip())
        if (
            may_start
            and line.startswith(("<!--", "/*", "//", "# "))
            and (other := file_named_by(line, existing))
        ):
            files.append((other, []))
            in_page, page_ended = other.endswith((".html", ".htm")), False
            continue
        if page_ended and is_document(line):
            # Comments between two documents belong to the second.
            held = files[-1][1]
            start = max(at for at, each in enumerate(held) if _ends_page(each)) + 1
            files.append((None, [each for each in held[start:] if each.strip()]))
            del held[start:]
        files[-1][1].append(line)
        if line.strip() and not (page_ended and line.startswith("<!--")):
            page_ended = in_page and _ends_page(line)
    return [(name, "\n".join([*held, ""])) for name, held in files]


def _ends_page(line: str) -> bool:
    return line.rstrip().lower().endswith("</html>")
