"""What a parser finds in a source file. Offsets count letters.

An *anchor* names the element (`path:line`) or the function (`path:line()`) that something lies in.
A built page tells which anchors it has drawn or run.
"""

from typing import Literal

from pydantic import BaseModel

Span = tuple[int, int]


class Piece(BaseModel):
    start: int
    end: int
    anchor: str | None = None
    selector: str = ""
    """In a stylesheet, the elements that it styles."""


class Attribute(Piece):
    name: str
    value: Span | None
    """Inside its quotes or braces."""
    code: bool


class Element(Piece):
    tag: str
    parent: int | None
    component: bool
    attributes: list[Attribute]


class String(Piece):
    attribute: str | None = None
    """The one in whose value it lies."""


class Logic(Piece):
    kind: Literal[
        "boolean", "number", "not", "operator", "condition", "choice", "statement", "method", "default"
    ]
    parts: list[Span]


class Rule(Piece):
    name: str
    """Of an at-rule."""
    value: Span
    """Its selector or its parameters."""


class Declaration(Piece):
    name: str
    value: Span
    media: bool


class Outline(BaseModel):
    elements: list[Element]
    texts: list[Piece]
    strings: list[String]
    logic: list[Logic]
    rules: list[Rule]
    declarations: list[Declaration]
