"""Frees a block's REPLACE part of a label or a code fence that only presents it."""

import re

from web2code_gym.errors import PatchError
from web2code_gym.workspace.blocks import VERBATIM_WIDTH
from web2code_gym.workspace.changes import Block

_CODE = re.compile(r"\.(?:html?|svg|s?css|[cm]?[jt]sx?|json|vue|svelte|php|py|sh)$", re.I)
_FENCE = re.compile(r"^[ \t]*+(?:`{3,}+|~{3,}+)[^`~<>\n]*+$", re.M)
_LABEL = re.compile(r"[\s*#]*+(?:REPLACE(?: WITH)?:|REPLACE WITH|WITH:)[\s*]*+")
# A form's label may read the same.
_LABEL_OR_TEXT = re.compile(r"[\s*#]*+replace(?: it)?(?: with)?:[\s*]*+", re.I)
_LITERAL_TAG = re.compile(
    r"<(?:pre|code|textarea|xmp)\b|<script\b[^<>]{0,200}?(?:markdown|plain)|(</)(?:pre|code|textarea|xmp|script)>",
    re.I,
)


def may_be_presented(block: Block) -> bool:
    if block.verbatim or block.is_hunk or not _CODE.search(block.path):
        return False
    return any(map(_is_marker, block.replace)) and not any(map(_is_marker, block.search))


def without_presentation(block: Block, before: str, after: str) -> Block:
    """`before` and `after` are the file around the quote, which tells whether such lines are content."""
    lines = _trimmed(block.replace)
    beside = f"{before.rpartition('>')[2]}\n{after.partition('<')[0]}"
    if _FENCE.search(beside) or _is_literal(before):
        return block
    if len(lines) > 1 and _LABEL.fullmatch(lines[0]):
        lines = _trimmed(lines[1:])
    fences = [at for at, line in enumerate(lines) if _FENCE.fullmatch(line)]
    if fences == [0, len(lines) - 1] and len(lines) > 1:
        lines = lines[1:-1]
    # A fence in the middle of the new text lies inside its markup, as a tutorial's does.
    unclear = [at for at in (0, len(lines) - 1) if lines and _FENCE.fullmatch(lines[at])]
    if len(lines) > 1:
        unclear += [0] * bool(_LABEL_OR_TEXT.fullmatch(lines[0]))
        unclear += [at for at, line in enumerate(lines) if _LABEL.fullmatch(line)]
    if unclear and not _is_literal("\n".join(lines[: unclear[0]])):
        raise PatchError(
            f"its new text has the line {lines[unclear[0]].strip()[:40]!r}. Put only the file's own text "
            f"after =======. If the line is content, make the three markers {VERBATIM_WIDTH} characters wide."
        )
    return block if lines == _trimmed(block.replace) else block._replace(replace=lines)


def _is_marker(line: str) -> bool:
    return any(each.fullmatch(line) for each in (_FENCE, _LABEL, _LABEL_OR_TEXT))


def _is_literal(before: str) -> bool:
    """Whether the markup ends inside an element that shows its text as it is."""
    return _LITERAL_TAG.findall(before)[-1:] == [""]


def _trimmed(lines: list[str]) -> list[str]:
    filled = [at for at, line in enumerate(lines) if line.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []
