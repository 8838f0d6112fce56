"""Finds the changes in an answer, among its prose, fences and thinking."""

import re
from collections.abc import Collection

from web2code_gym.errors import PatchError
from web2code_gym.workspace.blocks import format_block, read_block
from web2code_gym.workspace.changes import Block, Change, Malformed, WholeFile
from web2code_gym.workspace.diffs import DIFF_START, Target, read_header, read_hunk
from web2code_gym.workspace.documents import DOCUMENT_START, is_document
from web2code_gym.workspace.files import ENTRY
from web2code_gym.workspace.lines import dedented, lines_from, split_lines
from web2code_gym.workspace.paths import file_named_by, file_named_by_fence

MAX_CHANGES = 2_000

_BLOCK_START = r"<{3,}+[ \t]*+(?i:SEARCH)\b|<{5,}+"
_LANDMARK = re.compile(
    r"(?<!`)<(?P<tag>/?(?:think|thinking|answer))>"
    rf"|(?:^|(?<=[>:]))(?P<indent>[ \t]*+)(?:(?P<block>{_BLOCK_START})|(?P<document>{DOCUMENT_START})"
    r"|(?P<fence>(?:`{3,}+|~{3,}+)(?:[^`\n<]|<(?!/answer>))*+(?!`)))"
    rf"|(?:^|(?<=answer>)|(?<=think>))(?P<diff_indent>[ \t]*+)(?:(?P<diff>{DIFF_START})"
    r"|(?P<stray>>{3,}+[ \t]*+REPLACE\b|\*\*\* (?:Add|Delete) File:))",
    re.M,
)
_PATCH_START = re.compile(rf"[ \t]*+(?:{_BLOCK_START}|{DIFF_START})", re.M)
_THINKING_TAG = re.compile(r"<(/?)think(?:ing)?>")
_DOCUMENT_TAG = re.compile(
    r"(?P<thought></?think(?:ing)?>)|(?:^[ \t]*+|(?<=html>))<html[\s>]"
    r"|(?P<closer></html>)(?P<last>[ \t\r]*+(?:$|</answer>))?",
    re.I | re.M,
)
_NO_PATCH = (
    "No patch found. Answer with SEARCH/REPLACE blocks, a unified diff, or the whole file from "
    "<!DOCTYPE html> to </html>. A code fragment alone does not say where it goes. A block looks like this:\n"
) + format_block("lines copied from the file", "the lines to put in their place")


def read_changes(answer: str, existing: Collection[str]) -> list[Change]:
    """The changes that the answer means, in order."""
    reader = _Reader(answer.removeprefix("\ufeff"), existing)
    reader.read()
    changes: list[Change] = []
    for found in reader.answered or reader.unwrapped or reader.sketched:
        if isinstance(found, Malformed):
            raise PatchError(found.reason)
        changes.append(found)
    if not changes:
        raise PatchError(_NO_PATCH)

    # Beside blocks for a file, or before a later version of it, a listing only illustrates.
    edited = {change.path for change in changes if isinstance(change, Block) and change.path in existing}
    last = {change.path: change for change in changes if isinstance(change, WholeFile)}
    return [
        change
        for change in changes
        if not isinstance(change, WholeFile) or (change.path not in edited and change is last[change.path])
    ]


class _Reader:
    """Moves from landmark to landmark. A change is read in one go, so nothing inside it is a landmark."""

    def __init__(self, answer: str, existing: Collection[str]) -> None:
        self.answer = answer
        self.existing = existing
        self.offset = 0
        self.count = 0
        self.no_document_before = 0
        self.forget()

    def forget(self) -> None:
        self.answered: list[Change | Malformed] = []
        self.unwrapped: list[Change | Malformed] = []
        # Bare `-` and `+` lines in a fence, which count only when there is nothing else.
        self.sketched: list[Change | Malformed] = []
        self.found = self.unwrapped
        self.fenced = False
        self.name: str | None = None
        self.target = Target(ENTRY)

    def read(self) -> None:
        while landmark := _LANDMARK.search(self.answer, self.offset):
            self.read_prose(self.answer[self.offset : landmark.start()])
            kind = str(landmark.lastgroup)
            start, self.offset = landmark.span(kind)[0], landmark.end()
            indent = landmark["indent"] or landmark["diff_indent"] or ""
            if kind == "tag":
                self.read_tag(landmark)
            elif kind == "fence":
                self.read_fence(landmark[kind], indent)
            elif kind == "document":
                self.read_bare_document(start)
            elif kind == "diff":
                self.read_diff(start, indent)
            elif kind == "block":
                block, end = read_block(self.answer, start, indent, self.take_target().path)
                self.offset = max(self.offset, end)
                self.add(block)
            else:
                self.add(Malformed(f"The line `{landmark[kind][-40:]}` belongs to no SEARCH block or diff."))

    def add(self, *found: Change | Malformed) -> None:
        self.found += found
        self.count_change()

    def count_change(self) -> None:
        self.count += 1
        if self.count > MAX_CHANGES:
            raise PatchError(f"The answer has more than {MAX_CHANGES} blocks, hunks and files. Send fewer.")

    def take_target(self) -> Target:
        if self.name:
            self.target, self.name = Target(self.name), None
        return self.target

    def read_prose(self, prose: str) -> None:
        if prose := prose.strip():
            name = file_named_by(prose.rpartition("\n")[2], self.existing)
            self.name = name or (self.name if self.fenced else None)
            if not self.fenced:
                self.target = Target(ENTRY)

    def read_tag(self, landmark: re.Match[str]) -> None:
        tag = landmark["tag"]
        if tag.endswith("answer"):
            self.found = self.answered if tag == "answer" else self.unwrapped
        elif tag.startswith("/"):
            self.forget()
        elif (end := self.answer.find(f"</{tag}>", self.offset)) >= 0:
            self.offset = end + len(f"</{tag}>")
        else:
            raise PatchError(
                f"<{tag}> is never closed, so the answer was cut off before any patch. Think less."
            )

    def read_diff(self, start: int, indent: str) -> None:
        if not self.answer.startswith("@@", start):
            target, found, start = read_header(self.answer, start, self.existing)
            self.target, self.name = target or self.target, None
            self.found += found
            if not self.answer.startswith((f"{indent} ", f"{indent}+", f"{indent}-"), start):
                self.offset = start
                self.count_change()
                return
        found, self.offset = read_hunk(self.answer, start, indent, self.take_target(), self.fenced)
        self.add(*found)

    def read_fence(self, opener: str, indent: str) -> None:
        if self.fenced:
            self.fenced = False
            return
        info = opener.lstrip(opener[0])
        fence = opener.removesuffix(info)
        info = info.strip()
        self.name = file_named_by_fence(info, self.existing) or self.name
        start = self.offset + self.answer.startswith("\n", self.offset)
        end = self.end_of_listing(start, fence)
        if end is None:
            self.fenced = True
            return
        closed = self.answer.startswith(fence, end)
        self.offset = end + len(fence) * closed
        lines = dedented(split_lines(self.answer[start:end].rstrip(" \t")), indent)
        if info.startswith(("diff", "patch")):
            self.sketched += read_hunk(self.answer[start : self.offset], 0, indent, self.take_target(), True)[
                0
            ]
            self.count_change()
            return
        if not self.name and lines and (name := file_named_by(lines[0], self.existing)):
            self.name, lines = name, lines[1:]
        text = "".join(f"{line}\n" for line in lines)
        if self.name or is_document(text):
            self.add(WholeFile(self.name or ENTRY, text, closed))
        elif info and not closed:
            self.add(Malformed("The answer is cut off inside a code fence. Send a shorter, complete one."))
        self.name = None

    def end_of_listing(self, start: int, fence: str) -> int | None:
        """Where the code that starts here ends, or None if the fence holds blocks or a diff."""
        document = unfinished = is_document(self.answer[start : start + 1000])
        nests = bool(self.name and self.name.endswith(".md"))
        first_closer = None
        depth = thoughts = 0
        for offset, line in lines_from(self.answer, start):
            content = line.strip().removesuffix("</answer>")
            for tag in _THINKING_TAG.finditer(line):
                thoughts += -1 if tag[1] else 1
                if thoughts < 0:
                    return first_closer or offset + tag.start()
            if first_closer and (is_document(line) or _PATCH_START.match(self.answer, offset)):
                return first_closer
            if not document and _PATCH_START.match(self.answer, offset):
                return None
            unfinished = unfinished and "</html>" not in line.lower()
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
        return first_closer or len(self.answer)

    def read_bare_document(self, start: int) -> None:
        if start < self.no_document_before:
            return
        end, limit = _end_of_document(self.answer, start)
        path, self.name = self.name or ENTRY, None
        if end:
            self.offset = end
            newline = "\n" * self.answer.startswith(("\n", "\r\n"), end)
            self.add(WholeFile(path, self.answer[start:end].replace("\r\n", "\n") + newline))
        else:
            self.no_document_before = limit
            self.add(WholeFile(path, self.answer[start : self.offset], closed=False))


def _end_of_document(answer: str, start: int) -> tuple[int | None, int]:
    """The offset after the document's own `</html>`, if it has one, and how far the search went."""
    depth = thoughts = 0
    end = None
    for tag in _DOCUMENT_TAG.finditer(answer, start):
        if tag["thought"]:
            thoughts += -1 if "/" in tag[0] else 1
            if thoughts < 0:
                return end, tag.start()
        elif not tag["closer"]:
            depth += 1
        elif (depth := depth - 1) <= 0:
            end = tag.end("closer")
            if tag["last"] is not None:
                return end, end
    return end, len(answer)
