"""Finds the changes in an answer, among its prose, fences and thinking."""

import re
from collections.abc import Collection, Iterator

from web2code_gym.errors import PatchError
from web2code_gym.workspace.blocks import BLOCK_START, format_block, read_block
from web2code_gym.workspace.changes import Block, Change, Malformed, WholeFile
from web2code_gym.workspace.diffs import DIFF_START, Target, read_header, read_hunk, starts_bare_hunk
from web2code_gym.workspace.documents import DOCUMENT_START, is_document
from web2code_gym.workspace.files import ENTRY
from web2code_gym.workspace.lines import dedented, lines_from, split_lines
from web2code_gym.workspace.listings import end_of_document, end_of_fenced
from web2code_gym.workspace.paths import file_named_by, file_named_by_fence
from web2code_gym.workspace.reasoning import check_not_cut_off

MAX_CHANGES = 2_000
_MAX_LANDMARKS = 5 * MAX_CHANGES

_LANDMARK = re.compile(
    r"(?<!`)<(?P<tag>/?(?:think|thinking|answer))>"
    rf"|(?:^|(?<=[>:]))(?P<indent>[ \t]*+)(?:(?P<block>{BLOCK_START})|(?P<document>{DOCUMENT_START})"
    r"|(?P<fence>(?:`{3,}+|~{3,}+)[^`\n<>]*+(?!`)))"
    rf"|(?:^|(?<=answer>)|(?<=think>)|(?<=thinking>))(?P<diff_indent>[ \t]*+)(?:(?P<diff>{DIFF_START})"
    r"|(?P<stray>>{3,}+[ \t]*+REPLACE\b|\*\*\* (?:Add|Delete) File:))",
    re.M,
)
_NO_PATCH = (
    "No patch found. Answer with SEARCH/REPLACE blocks, a unified diff, or the whole file from "
    "<!DOCTYPE html> to </html>. A code fragment alone does not say where it goes. A block looks like this:\n"
) + format_block("lines copied from the file", "the lines to put in their place")
_TOO_MANY = f"The answer has too many parts: more than {MAX_CHANGES} blocks, hunks or fences. Send fewer."


def read_changes(answer: str, existing: Collection[str]) -> list[Change]:
    """The changes that the answer means, in order."""
    if answer.rstrip().endswith("</answer>"):
        answer = answer.rstrip().removesuffix("</answer>")
    changes: list[Change] = []
    for found in _Reader(answer.removeprefix("\ufeff"), existing).read():
        if isinstance(found, Malformed):
            raise PatchError(found.reason)
        changes.append(found)
    if not 0 < len(changes) <= MAX_CHANGES:
        raise PatchError(_TOO_MANY if changes else _NO_PATCH)

    # Beside blocks for a file, or before a later version of it, a listing only illustrates.
    edited = {change.path for change in changes if isinstance(change, Block) and change.path in existing}
    last = {change.path: change for change in changes if isinstance(change, WholeFile)}
    return [
        change
        for change in changes
        if not isinstance(change, WholeFile) or (change.path not in edited and change is last[change.path])
    ]


def read_around_changes(answer: str, existing: Collection[str]) -> tuple[bool, str]:
    """Whether the answer holds any change, and what it says outside its changes and its thinking."""
    reader = _Reader(answer.removeprefix("\ufeff"), existing)
    return bool(reader.read()), "\n".join([*reader.prose, reader.answer[reader.offset :]])


class _Reader:
    """Moves from landmark to landmark. A change is read in one go, so nothing inside it is a landmark."""

    def __init__(self, answer: str, existing: Collection[str]) -> None:
        check_not_cut_off(answer)
        self.answer = answer
        self.existing = existing
        self.offset = 0
        # Remember searches that failed, so that no text is searched twice.
        self.no_document_before = 0
        self.unclosed_tags: set[str] = set()
        self.lookahead_left = 2 * len(answer) + 100_000
        self.forget()

    def forget(self) -> None:
        self.by_rank: dict[tuple[bool, bool], list[Change | Malformed]] = {}
        self.prose: list[str] = []
        self.in_answer_tags = False
        self.fenced = False
        # A name waits for the next block or fence. The target then lasts until prose follows.
        self.name: str | None = None
        self.target = Target(ENTRY)

    def add(self, *found: Change | Malformed, sketch: bool = False) -> None:
        """Changes in answer tags outrank others, and a sketch (only `-` and `+` lines) ranks last."""
        if found:
            self.by_rank.setdefault((self.in_answer_tags, not sketch), []).extend(found)

    def read(self) -> list[Change | Malformed]:
        for _ in range(_MAX_LANDMARKS):
            landmark = _LANDMARK.search(self.answer, self.offset)
            if not landmark:
                return self.by_rank[max(self.by_rank)] if self.by_rank else []
            self.read_prose(self.answer[self.offset : landmark.start()])
            kind = str(landmark.lastgroup)
            start, self.offset = landmark.start(kind), landmark.end()
            indent = landmark["indent"] or landmark["diff_indent"] or ""
            if kind == "tag":
                self.read_tag(landmark[kind])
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
        raise PatchError(_TOO_MANY)

    def take_target(self) -> Target:
        if self.name:
            self.target, self.name = Target(self.name), None
        return self.target

    def read_prose(self, prose: str) -> None:
        if prose := prose.strip():
            self.prose.append(prose)
            name = file_named_by(prose.rpartition("\n")[2], self.existing)
            if self.fenced:
                self.name = name or self.name
            else:
                self.name, self.target = name, Target(ENTRY)

    def read_tag(self, tag: str) -> None:
        if tag.endswith("answer"):
            self.in_answer_tags = tag == "answer"
        elif tag.startswith("/"):
            self.forget()
        elif tag not in self.unclosed_tags and (end := self.answer.find(f"</{tag}>", self.offset)) >= 0:
            self.offset = end + len(f"</{tag}>")
        elif self.by_rank and self.answer.endswith(f" <{tag}>", 0, self.offset):
            # A sentence after the patch that mentions the tag.
            self.unclosed_tags.add(tag)
        else:
            raise PatchError(f"<{tag}> is never closed: the answer was cut off, and drafts don't count.")

    def read_diff(self, start: int, indent: str) -> None:
        if not self.answer.startswith("@@", start):
            target, found, self.offset = read_header(self.answer, start, self.existing)
            self.target, self.name = target or self.take_target(), None
            self.add(*found)
            start = self.offset
            if not starts_bare_hunk(self.answer, start, indent):
                return
        found, self.offset = read_hunk(self.answer, start, indent, self.take_target(), self.fenced)
        self.add(*found)

    def read_fence(self, opener: str, indent: str) -> None:
        if self.fenced:
            self.fenced = False
            return
        info = opener.lstrip(opener[0])
        fence, info = opener.removesuffix(info), info.strip()
        self.name = file_named_by_fence(info, self.existing) or self.name
        start = self.offset + self.answer.startswith("\n", self.offset)
        nests = (self.name or "").endswith(".md")
        end = end_of_fenced(self.answer, start, self.lines_ahead(start), fence, nests)
        is_diff = info.startswith(("diff", "patch"))
        if end is not None and not is_diff:
            self.read_listing(start, end, fence, info, indent)
            return
        self.fenced = True
        if is_diff and (end is not None or starts_bare_hunk(self.answer, start, indent)):
            found, self.offset = read_hunk(self.answer, start, indent, self.take_target(), fenced=True)
            self.add(*found, sketch=end is not None)

    def lines_ahead(self, start: int) -> Iterator[tuple[int, str]]:
        """Fences that never close would each search the rest of the answer, so the total is bounded."""
        for offset, line in lines_from(self.answer, start):
            self.lookahead_left -= len(line) + 1
            if self.lookahead_left < 0:
                raise PatchError("The answer has too many code fences that are not closed.")
            yield offset, line

    def read_listing(self, start: int, end: int, fence: str, info: str, indent: str) -> None:
        closed = self.answer.startswith(fence, end)
        self.offset = end + len(fence) * closed
        lines = dedented(split_lines(self.answer[start:end].rstrip(" \t")), indent)
        name, self.name = self.name, None
        if not name and lines and (name := file_named_by(lines[0], self.existing)):
            del lines[0]
        text = "\n".join([*lines, ""])
        if name or is_document(text):
            self.add(WholeFile(name or ENTRY, text, closed))
        elif info and not closed:
            self.add(Malformed("The answer is cut off inside a code fence. Send a shorter, complete one."))
        else:
            self.prose.append(text)

    def read_bare_document(self, start: int) -> None:
        if start < self.no_document_before:
            return
        end, self.no_document_before = end_of_document(self.answer, start)
        path, self.name = self.name or ENTRY, None
        self.offset = end or self.offset
        newline = "\n" * self.answer.startswith(("\n", "\r\n"), self.offset)
        text = self.answer[start : self.offset].replace("\r\n", "\n") + newline
        self.add(WholeFile(path, text, closed=end is not None))
