"""The syntax of unified diffs. Hunk counts are often wrong, so a hunk ends where its lines do."""

import re
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from web2code_gym.workspace.changes import Block, Change, Deletion, Malformed, WholeFile
from web2code_gym.workspace.lines import line_end, lines_from
from web2code_gym.workspace.paths import file_named_by, without_prefix
from web2code_gym.workspace.reasoning import REASONING_END

FILE_HEADER = r"--- [^\n>]*+\n[ \t]*+\+\+\+ "
DIFF_START = rf"@@(?=[ \t]*+(?:[-+.@\r]|$)|[ \t])|diff --git |{FILE_HEADER}"
# OpenAI's apply_patch format.
ENVELOPE_LINE = r"\*\*\* (?:(?:Begin|End) Patch|End of File|(?:(?:Add|Delete|Update) File|Move to):[^\r\n]*+)"

_NO_FILE = "/dev/null"
_FILE_HEADER = re.compile(r"[ \t]*+--- ([^\t\r\n]*+)[^\n]*+\n[ \t]*+\+\+\+ ([^\t\r\n]*+)[^\n]*+\n?")
_GIT_HEADER = re.compile(
    r"diff --git (?:\S++ (\S++))?[^\n]*+\n?"
    r"((?:[ \t]*+(?:index|new|old|deleted|similarity|rename|copy|Binary|GIT) [^\n]*+\n?)*+)"
)
_TIMESTAMP = re.compile(r" \d{4}-\d\d-\d\d .*| \([\w ]+\)$")
_NUMBERS = re.compile(r"@@ *-(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))?")
_ANCHOR = re.compile(r"[ \t]*+@@(?:[ .]*+@@)?+[ \t]++(?![ .]*+@@|-\d)(\S[^\n]*+)")
_HUNK_END = re.compile(
    rf"@@|diff --git |```|~~~|\*\*\* |<{{3,}}+ *SEARCH|(?![-+ ]).*?(?:</answer>|{REASONING_END})"
)
_PROSE = re.compile(r"[^-+ <].*[^{};> ]")
_START_TAG = re.compile(r"<(?!(?:br|hr|img|input|link|meta|source)\b)[a-z][^<>]*+(?<!/)>")
_END_TAG = re.compile(r"</[a-z][^<>]*+>")
CUT_OFF = "The diff is cut off: {}. Send a shorter, complete one."


class Target(NamedTuple):
    """The file that the hunks after a header belong to."""

    path: str
    created: bool = False
    deleted: bool = False
    mentioned: tuple[str, ...] = ()
    named: bool = True


def read_header(
    answer: str, start: int, existing: Collection[str]
) -> tuple[Target | None, list[Change | Malformed], int]:
    """The target, the changes that the header makes by itself, and the offset at which to read on."""
    old = new = notes = ""
    if git := _GIT_HEADER.match(answer, start):
        notes, start = git[2], git.end()
        old = _NO_FILE if "new file" in notes else git[1] or ""
        new = _NO_FILE if "deleted file" in notes else git[1] or ""
    if header := _FILE_HEADER.match(answer, start):
        old, new = (_TIMESTAMP.sub("", name).strip().strip('"') for name in header.groups())
        start = header.end()
    if re.search(r"rename |copy |Binary |GIT ", notes):
        return None, [Malformed("A diff can't rename or copy files, or change binary ones.")], start

    old_path, path = without_prefix(old, existing), without_prefix(new, existing)
    if new == _NO_FILE:
        return Target(old_path, deleted=True), [Deletion(old_path)], start
    if old == _NO_FILE:
        return Target(path, created=True), [] if header else [WholeFile(path, "")], start
    if path not in existing and old_path in existing:
        # As in `--- index.html` and `+++ index.html.new`.
        path = old_path
    # Headers such as `--- before` and `+++ after` name no file.
    return Target(path) if "." in path or file_named_by(path, existing) else None, [], start


def read_envelope_line(
    line: str, existing: Collection[str]
) -> tuple[Target | None, list[Change | Malformed]]:
    """The target that a line such as `*** Add File: a.css` sets, and the changes that it makes by itself."""
    verb, _, name = line.removeprefix("*** ").partition(":")
    path = without_prefix(name.strip(" \t`"), existing)
    if verb == "Move to":
        return None, [Malformed("A patch can't move files. Write the new one and delete the old.")]
    if verb == "Delete File":
        return Target(path, deleted=True), [Deletion(path)]
    return Target(path, created=verb == "Add File") if name else None, []


def starts_bare_hunk(answer: str, start: int, indent: str) -> bool:
    """Whether hunk lines follow that have no `@@` line."""
    prefixed = answer.startswith((f"{indent} ", f"{indent}+", f"{indent}-"), start)
    return prefixed and not _FILE_HEADER.match(answer, start)


def read_hunk(
    answer: str, start: int, indent: str, target: Target, fenced: bool
) -> tuple[list[Change | Malformed], int]:
    """The hunk at `start`, with or without its `@@` line, and the offset at which to read on."""
    numbers = _NUMBERS.match(answer, start)
    counts = (int(numbers[2] or 1), int(numbers[3] or 1)) if numbers else None
    anchors = []
    if answer.startswith("@@", start):
        while not numbers and (anchor := _ANCHOR.match(answer, start)):
            anchors.append(anchor[1].rstrip(" \t\r@"))
            if not _ANCHOR.match(answer, anchor.end() + 1):
                break
            start = anchor.end() + 1
        start = line_end(answer, start) + 1
    lines, end = _body(answer, start, indent, fenced, counts)
    old, new = _side(lines, without="+"), _side(lines, without="-")
    if fenced and end >= len(answer) and counts != (len(old), len(new)):
        return [Malformed(CUT_OFF.format("its fence or its `*** Begin Patch` is never closed"))], end
    if end >= len(answer) and lines and _stops_short(answer, lines, counts):
        return [Malformed(CUT_OFF.format("it stops in the middle of a change"))], end
    if target.deleted or not lines:
        return [], end

    marked = {line[:1] for line, after in pairwise(lines) if after.startswith("\\ ")}
    if target.created:
        return [WholeFile(target.path, "\n".join(new) + ("" if marked else "\n"))], end
    line = int(numbers[1]) if numbers else None
    if line is not None and not old:
        # An empty range is numbered by the line before it.
        line = line + 1 if counts and counts[0] == 0 else None
    final_newline = "-" in marked if marked in ({"-"}, {"+"}) else None
    block = Block(target.path, old, new, line=line, final_newline=final_newline, is_hunk=True)
    return [block._replace(mentioned=target.mentioned, named=target.named, anchors=tuple(anchors))], end


def _stops_short(answer: str, lines: list[str], counts: tuple[int, int] | None) -> bool:
    """For a hunk that runs to the answer's end: lines that it announced are missing, or its last is half."""
    last = lines[-1]
    if not last.startswith(("+", "-")) or not answer.rstrip("\r\n").endswith(last):
        return False
    old, new = _side(lines, without="+"), _side(lines, without="-")
    if counts and counts[1] > len(new) and counts[1] - counts[0] > len(new) - len(old):
        return True
    ends_mid_line = last.startswith("+") and answer.endswith(last)
    return ends_mid_line and _left_open("\n".join(new)) > _left_open("\n".join(old))


def _left_open(code: str) -> int:
    """Brackets, tags and elements."""
    brackets = sum(map(code.count, "{([")) - sum(map(code.count, "})]"))
    in_tag = bool(re.match(r"<(?:[a-zA-Z/!][^>]*+)?\Z", code[max(code.rfind("<"), 0) :]))
    return brackets + in_tag + len(_START_TAG.findall(code)) - len(_END_TAG.findall(code))


def _side(lines: list[str], without: str) -> list[str]:
    kept = (line for line in lines if not line.startswith((without, "\\ ")))
    return [line[1:] if line.startswith((" ", "+", "-")) else line for line in kept]


def _body(
    answer: str, start: int, indent: str, fenced: bool, counts: tuple[int, int] | None
) -> tuple[list[str], int]:
    lines: list[str] = []
    kept = old = new = 0
    end = len(answer)
    met_counts = False
    for offset, line in lines_from(answer, start):
        line = line.removeprefix(indent)
        prefixed = line.startswith((" ", "+", "-", "\\ "))
        is_bullet = met_counts and line.startswith(("- ", "---"))
        is_prose = not fenced and lines[-1:] == [""] and (is_bullet or _PROSE.fullmatch(line))
        is_header = line.startswith("--- ") and _FILE_HEADER.match(answer, offset)
        if is_prose or is_header or _HUNK_END.match(line):
            end = offset
            break
        lines.append(line)
        if not line.startswith("\\ "):
            old += not line.startswith("+")
            new += not line.startswith("-")
        # A line without a prefix is context that lost its space, unless it trails an unfenced diff.
        if prefixed or (fenced and line):
            kept, met_counts = len(lines), (old, new) == counts
    return lines[:kept], end
