"""What an answer can ask for, whichever form it was written in."""

from typing import NamedTuple


class Block(NamedTuple):
    """A SEARCH/REPLACE block or a diff hunk. Its lines have no line ends."""

    path: str
    search: list[str]
    replace: list[str]
    verbatim: bool = False
    # Where `replace` holds further divider lines: only the file can tell which one divides.
    dividers: tuple[int, ...] = ()
    # The line at which a hunk claims to start, from 1, in the file as it was before the patch.
    line: int | None = None
    final_newline: bool | None = None
    # For a block without a name: the files that the prose before it speaks of. Its quote picks among them.
    mentioned: tuple[str, ...] = ()
    # False when `path` is only the default.
    named: bool = True
    is_hunk: bool = False
    # The lines that a hunk says it comes after, as in `@@ .btn {`.
    anchors: tuple[str, ...] = ()
    # The prose before it takes something back, as "use this instead" does.
    revises: bool = False


class WholeFile(NamedTuple):
    path: str
    text: str
    # False when nothing in the answer marks the end of the text.
    closed: bool = True
    # False when `path` is only the default, or one of the files that the prose before it speaks of.
    named: bool = True
    mentioned: tuple[str, ...] = ()
    # The words beside its name, such as "add at the end", say that it may be only a part of the file.
    may_be_part: bool = False


class Deletion(NamedTuple):
    path: str


class Snippet(NamedTuple):
    """Code that does not say where it goes."""

    text: str
    language: str = ""


class Malformed(NamedTuple):
    """Not raised on sight, since a later `</think>` may show that it was only a draft."""

    reason: str


Change = Block | WholeFile | Deletion
Found = Change | Snippet | Malformed
