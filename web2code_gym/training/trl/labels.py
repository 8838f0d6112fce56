"""Shorter labels for SFT: the same change, quoting words instead of lines."""

import re
from contextlib import suppress

from rapidfuzz.distance import Postfix, Prefix

from web2code_gym.errors import PatchError
from web2code_gym.workspace import ENTRY, Workspace, apply_patch
from web2code_gym.workspace.blocks import format_block
from web2code_gym.workspace.changes import Block
from web2code_gym.workspace.matching import occurrences
from web2code_gym.workspace.reading import read_changes

_PIECE = re.compile(r"[^\s<>]+|\s+|[<>]")


def shortened(patch: str, html: str) -> str:
    """The patch as it is, unless a shorter one is sure to give the same page."""
    with suppress(PatchError):
        page = Workspace.of_page(html)
        blocks = (each for each in read_changes(patch, [ENTRY]) if isinstance(each, Block))
        short = "\n".join(format_block(*_changed_words(each, html)) for each in blocks)
        if apply_patch(page, short).html == apply_patch(page, patch).html:
            return short
    return patch


def _changed_words(block: Block, html: str) -> tuple[str, str]:
    """With as many of their neighbours as it takes to have one place in the page."""
    old, new = (_PIECE.findall("\n".join(side)) for side in (block.search, block.replace))
    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    for reach in range(max(head, tail) + 1):
        start, spared = max(0, head - reach), max(0, tail - reach)
        search, replace = ("".join(side[start : len(side) - spared]) for side in (old, new))
        # Models lose white space at the ends of a quote.
        trim = all(side and side == side.strip() for side in (search, replace))
        if trim and len(occurrences(html, search, 2)) == 1:
            break
    return search, replace
