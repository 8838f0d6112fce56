"""What an answer asks for: its changes, notes on what is not used, and the prose around them."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from web2code_gym.errors import PatchError
from web2code_gym.limits import MAX_PATCH_BYTES
from web2code_gym.workspace.blocks import format_block
from web2code_gym.workspace.changes import Block, Change, Deletion, Malformed, Snippet
from web2code_gym.workspace.choosing import choose, unused_note
from web2code_gym.workspace.feedback import opening
from web2code_gym.workspace.reasoning import check_not_cut_off, unwrapped
from web2code_gym.workspace.scanning import MAX_CHANGES, TOO_MANY, Scanner

__all__ = ["MAX_CHANGES", "Reading", "read_answer", "read_changes"]

_NO_PATCH = (
    "No patch found. Answer with SEARCH/REPLACE blocks, a unified diff, or the whole file from "
    "<!DOCTYPE html> to </html>. A code fragment alone does not say where it goes, and drafts in reasoning "
    "don't count. A block looks like this:\n"
) + format_block("lines copied from the file", "the lines to put in their place")


class Reading(NamedTuple):
    changes: list[Change]
    notes: list[str]
    prose: str
    """What the answer says outside its changes and its reasoning."""

    def check_has_changes(self) -> None:
        if not self.changes:
            raise PatchError("\n".join([_NO_PATCH, *self.notes[:5]]).rstrip())


def read_answer(
    answer: str, files: Mapping[str, bytes], *, one_page: bool = False, has_shell: bool = False
) -> Reading:
    """Raises `PatchError` if the answer is broken or unclear. With `one_page`, only index.html is shown.

    With `has_shell`, a here-document that follows a SHELL line is left among the commands.
    """
    if len(answer) > MAX_PATCH_BYTES or len(answer.encode(errors="replace")) > MAX_PATCH_BYTES:
        raise PatchError(f"The answer is over the limit of {MAX_PATCH_BYTES:,} bytes.")
    check_not_cut_off(answer)
    answer = unwrapped(answer.removeprefix("\ufeff"))
    if answer.rstrip().endswith("</answer>"):
        answer = answer.rstrip().removesuffix("</answer>")
    scanner = Scanner(answer, files, has_shell=has_shell)
    scanner.scan()

    best = max((rank for rank, each in scanner.found if not isinstance(each, Snippet)), default=None)
    counted: list[Change | Snippet] = []
    # Only a site has commands to run.
    notes = [unused_note(Snippet(each)) for each in scanner.commands] if one_page else []
    paths = {each.path for rank, each in scanner.found if rank == best and isinstance(each, Change)}
    for rank, each in scanner.found:
        if best and rank != best and not isinstance(each, Snippet):
            if rank.section == best.section:
                reason = "it has no @@ line"
            elif not rank.section:
                reason = "it is outside <answer>"
            elif isinstance(each, Malformed) or each.path in paths:
                reason = "a later <answer> takes its place"
            else:
                raise PatchError("Several <answer> sections change different files. Put all changes in one.")
            notes.append(f"{_described(each)} was not used: {reason}.")
        elif isinstance(each, Malformed):
            raise PatchError(each.reason)
        else:
            counted.append(each)
    if sum(not isinstance(each, Snippet) for each in counted) > MAX_CHANGES:
        raise PatchError(TOO_MANY)
    changes, more_notes = choose(counted, files, one_page)
    return Reading(changes, notes + more_notes, "\n".join(scanner.prose))


def read_changes(answer: str, existing: Collection[str]) -> list[Change]:
    """The changes that the answer means, in order, for a reader who knows only the files' names."""
    reading = read_answer(answer, dict.fromkeys(existing, b"?"))
    reading.check_has_changes()
    return reading.changes


def _described(change: Change | Malformed) -> str:
    if isinstance(change, Malformed):
        return "A broken change"
    if isinstance(change, Deletion):
        return f"The deletion of {change.path}"
    text = " ".join(change.search or change.replace) if isinstance(change, Block) else change.text
    return f"The change that begins {opening(text)}"
