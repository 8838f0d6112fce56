"""Whole files: what counts as an HTML document, and when one may replace a file."""

import re

from web2code_gym.errors import PatchError
from web2code_gym.workspace.changes import WholeFile
from web2code_gym.workspace.files import ENTRY

DOCUMENT_START = r"(?i:<!doctype html|<html(?=[\s>]))[^<>]{0,2000}+>(?=\s*+(?:<|\Z))"

_DOCUMENT = re.compile(
    r"[\s\ufeff]*+(?>(?:<!--.*?-->|<\?xml[^>]*+>)\s*+)*+<(?:!doctype\s++html|html[\s>])", re.I | re.S
)
_COMMENT = re.compile(r"(?:<!--|/\*|(?<!\S)//|(?<!\S)# )[^\n<>*]{0,120}|^[ \t]*+(?:\.\.\.|…)[ \t\r]*+$", re.M)
_ELISION = re.compile(
    r"^[\s<!/*#\[(-]*+(?:\.\.\.|…)|\b(?:unchanged|omitted|truncated|for brevity|same as (?:before|above)"
    r"|as before|(?:remains?|stays?) the same|(?:rest|remainder) of (?:the |your )?"
    r"(?:page|file|document|code|html|css|content|body|head|styles?|markup|sections?)"
    r"|(?:existing|previous|original|remaining) (?:code|html|css|content|styles|markup|sections))\b",
    re.I,
)


def is_document(text: str) -> bool:
    """Whether the text starts as a whole HTML document does."""
    return _DOCUMENT.match(text) is not None


def check_whole_file(file: WholeFile, old: str) -> None:
    """Refuse a text that is plainly less than the whole file."""
    advice = "Send the complete file, or SEARCH/REPLACE blocks for the parts that change."
    if is_document(file.text):
        lowered = file.text.lower()
        # End tags are optional in HTML, so their lack says something only where the file had them.
        lost_its_end = "</body>" not in lowered and any(tag in old.lower() for tag in ("</body>", "</html>"))
        if "</html>" not in lowered and (lost_its_end or not file.closed):
            raise PatchError(f"The document for {file.path} is cut off before </html>. {advice}")
    elif not file.closed:
        raise PatchError(f"{file.path} is cut off: its fence is never closed. {advice}")
    elif (file.path == ENTRY and old) or is_document(old):
        raise PatchError(f"The code for {file.path} is a fragment, not a whole document. {advice}")

    elisions = [comment for comment in _COMMENT.findall(file.text) if _ELISION.search(comment)] if old else []
    if elisions:
        old_comments = set(_COMMENT.findall(old))
        for comment in elisions:
            if comment not in old_comments:
                raise PatchError(f"The new {file.path} leaves content out at `{comment.strip()}`. {advice}")
