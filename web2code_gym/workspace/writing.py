"""Writes edits as the small SEARCH/REPLACE blocks that a careful model would."""

import re
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from rapidfuzz.distance import Postfix, Prefix

from web2code_gym.errors import PatchError
from web2code_gym.workspace.applying import apply_patch
from web2code_gym.workspace.blocks import VERBATIM_WIDTH, format_block
from web2code_gym.workspace.edits import Edit, Spans, after_edit, apply_edits, in_order
from web2code_gym.workspace.files import Workspace
from web2code_gym.workspace.lines import line_end, line_start
from web2code_gym.workspace.matching import occurrences

_LONG_LINE = 300
# How far a quote from a long line reaches for the edge of a tag or rule, and how near edits share a block.
_NEARBY = 80


def write_patch(text: str, edits: Sequence[Edit], shown: Spans = ()) -> str:
    """Blocks that turn an index.html holding `text` into `apply_edits(text, edits)`.

    They quote only the spans that are `shown`, wherever those hold an edit and tell it apart.
    Raises `PatchError` if they would be past the limits on a patch.
    """
    wanted = apply_edits(text, edits)
    page = Workspace.of_page(text)
    pairs = list(search_replace_pairs(text, edits, shown))
    patch = "\n".join(format_block(*pair) for pair in pairs).replace("\r\n", "\n")
    with suppress(PatchError):
        if apply_patch(page, patch, shown).html == wanted:
            return patch

    # The text holds something that plain blocks would take for a marker or forgive as a slip.
    runs = re.findall(r"^(?:=+|>+)", "\n".join(side for pair in pairs for side in pair), re.M)
    width = max(VERBATIM_WIDTH, max(map(len, runs), default=0) + 1)
    patch = "\n".join(format_block(*pair, width) for pair in pairs)
    apply_patch(page, patch, shown)
    return patch


def search_replace_pairs(text: str, edits: Sequence[Edit], shown: Spans) -> Iterator[tuple[str, str]]:
    """Each SEARCH text has one place in the text as the blocks before it leave it."""
    changing = (edit for edit in in_order(edits) if text[edit.start : edit.end] != edit.text)
    pending = deque(_trimmed(text, edit) for edit in changing) or deque([Edit(0, 0, "")])
    shift = 0
    while pending:
        group = [pending.popleft()]
        start, end, limit = _quote(text, group[0].start + shift, group[0].end + shift, shown)
        while pending and (
            pending[0].start + shift < end
            or (pending[0].end + shift <= limit and _adjoins(text, end, pending[0].start + shift))
        ):
            group.append(pending.popleft())
            last = group[-1].end + shift
            end = max(end, last, min(_snapped_end(text, last), limit))
        search = text[start:end]
        moved = shift - start
        replace = apply_edits(
            search, [Edit(edit.start + moved, edit.end + moved, edit.text) for edit in group]
        )
        yield search, replace
        done = Edit(start, end, replace)
        text, shown = apply_edits(text, [done]), after_edit(shown, done)
        shift += len(replace) - len(search)


def _quote(text: str, start: int, end: int, shown: Spans) -> tuple[int, int, int]:
    """The span to quote for an edit, and how far it may grow."""
    parts = [text[first:last] for first, last in shown]
    for first, last in shown:
        if first <= start and end <= last and (span := _unique_span(text, start, end, (first, last), parts)):
            return *span, last
    return *(_unique_span(text, start, end, (0, len(text)), [text]) or (0, len(text))), len(text)


def _trimmed(text: str, edit: Edit) -> Edit:
    old = text[edit.start : edit.end]
    head = Prefix.similarity(old, edit.text)
    tail = Postfix.similarity(old[head:], edit.text[head:])
    return Edit(edit.start + head, edit.end - tail, edit.text[head : len(edit.text) - tail])


def _adjoins(text: str, end: int, next_edit: int) -> bool:
    gap = text[end : max(end, _snapped_start(text, next_edit))]
    return len(gap) <= _NEARBY and gap.count("\n") <= 1


def _unique_span(
    text: str, start: int, end: int, within: tuple[int, int], parts: list[str]
) -> tuple[int, int] | None:
    """A short span around `start..end` and `within` bounds, whose text occurs once in the `parts`."""
    first, last = within

    def span(before: int, after: int) -> tuple[int, int]:
        left, right = max(start - before, first), min(end + after, last)
        return max(_snapped_start(text, left), first), min(_snapped_end(text, right), last)

    def unique(before: int, after: int) -> bool:
        quote = text[slice(*span(before, after))]
        return bool(quote.strip()) and sum(len(occurrences(part, quote, 2)) for part in parts) == 1

    def least(enough: Callable[[int], bool]) -> int:
        return bisect_left(range(reach), True, key=enough)

    reach = 0
    while not unique(reach, reach):
        if span(reach, reach) == within:
            return None
        reach = max(2 * reach, _NEARBY)
    # Context on one side often makes that on the other needless, so try sparing each side first.
    least_after = least(lambda after: unique(reach, after))
    least_before = least(lambda before: unique(before, reach))
    upward = span(least(lambda before: unique(before, least_after)), least_after)
    downward = span(least_before, least(lambda after: unique(least_before, after)))
    return min(upward, downward, key=lambda found: found[1] - found[0])


def _snapped_start(text: str, offset: int) -> int:
    first = line_start(text, offset)
    if line_end(text, offset) - first <= _LONG_LINE or offset - first <= _NEARBY // 2:
        return first
    floor = max(offset - _NEARBY, first)
    edge = max(text.rfind("<", floor, offset + 1), text.rfind("}", floor, offset) + 1)
    return edge if edge > 0 else text.find(" ", floor, offset) + 1 or floor


def _snapped_end(text: str, offset: int) -> int:
    last = line_end(text, offset)
    if last - line_start(text, offset) <= _LONG_LINE or last - offset <= _NEARBY // 2:
        return max(offset, last - text.endswith("\r", 0, last))
    ceiling = min(offset + _NEARBY, last)
    edges = (text.find(mark, max(offset - 1, 0), ceiling) + 1 for mark in ">}")
    return min(filter(None, edges), default=max(text.rfind(" ", offset, ceiling), offset))
