"""Other code for the same rendering."""

import re

import numpy as np

from web2code_gym.browser import Box, Snapshot
from web2code_gym.corruption.html_spans import Span
from web2code_gym.tools.audit.turn import PageSource, appended
from web2code_gym.workspace import Edit

_NO_MARKUP_INSIDE = {"style", "script", "title", "textarea", "option", "text", "tspan"}
_CLASS_SELECTOR = re.compile(r"""url\([^)]*\)|"[^"]*"|\.(?=[-\\A-Za-z_][^{};\n]*\{)""")
_QUARTER_PIXEL = 96
_UNSEEN = (
    '<div hidden>Draft</div><p style="position:absolute;top:0;margin:0;visibility:hidden">Draft</p>'
    '<p style="position:absolute;top:9px;margin:0;opacity:0;pointer-events:none;background:red">Draft</p>'
)


def looks_the_same(one: Snapshot, other: Snapshot) -> bool:
    """To the eye: splitting a text can move its letters by a fraction of a pixel."""
    if one.page != other.page:
        return False
    return (
        int((np.maximum(one.pixels, other.pixels) - np.minimum(one.pixels, other.pixels)).max())
        <= _QUARTER_PIXEL
    )


def rewritten(page: PageSource, box: Box) -> str:
    """Renames every class, splits the text in `box` over nested elements, and adds unseen ones."""
    # A selector such as [class~=wide] would no longer match, and the page would not be the same.
    edits, renames = [], "[class" not in page.html
    for index, node in enumerate(page.nodes):
        if renames and "class" in node.attributes:
            classes = node.attributes["class"].value
            edits.append(Edit(*classes, " ".join(f"re-{name}" for name in classes.of(page.html).split())))
        if renames and node.tag == "style":
            renamed = _CLASS_SELECTOR.sub(
                lambda found: ".re-" if found[0] == "." else found[0], node.inner.of(page.html)
            )
            edits.append(Edit(*node.inner, renamed))
        if node.tag not in _NO_MARKUP_INSIDE and page.box(index).overlap(box).area:
            edits += [_split(page.html, span) for span in node.texts]
    return appended(page.edited(edits), _UNSEEN)


def _split(html: str, span: Span) -> Edit:
    first, space, rest = span.of(html).partition(" ")
    plain = '<x-run style="all:unset">'
    return Edit(*span, f"{plain}{first}{space}{plain}{rest}</x-run></x-run>" if rest else first)
