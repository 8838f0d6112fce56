"""Proposed defects, and a golden page with some in it: its render, and where its elements went."""

from dataclasses import dataclass

import numpy as np

from web2code_gym.browser import Box, Browser, Snapshot
from web2code_gym.corruption.parsed_page import ParsedPage
from web2code_gym.corruption.peers import PeerHint
from web2code_gym.corruption.task import Defect, Step, Traits
from web2code_gym.errors import PageError
from web2code_gym.workspace import Edit, Viewport, Workspace, apply_edits

SURROUNDINGS = 32
"""Pixels around its targets in which a defect has to show."""
_VISIBLE_CHANNEL_GAP = 20


@dataclass(frozen=True)
class Candidate:
    """A defect that has been proposed but not yet seen in a render."""

    operator: str
    elements: tuple[int, ...]
    """Positions on the golden page."""
    edits: tuple[Edit, ...]
    hint: PeerHint = PeerHint.NONE
    dropped_classes: tuple[str, ...] = ()
    """Each must stay in use: a rule that styles nothing would point at the answer."""
    swaps: bool = False
    """Its two elements change places."""
    new_tags: tuple[str, ...] | None = None
    """The elements that replace its element's subtree: none for a removal. None if the subtree stays."""
    traits: Traits | None = None


@dataclass(frozen=True)
class Injection:
    defects: tuple[Candidate, ...]
    workspace: Workspace
    snapshot: Snapshot
    position: dict[int, int]
    """Position on the golden page -> position here."""

    @classmethod
    def of_golden(cls, page: ParsedPage) -> "Injection":
        return cls((), page.workspace, page.snapshot, {index: index for index in range(len(page.layout))})

    def boxes(self, defects: tuple[Candidate, ...]) -> list[Box]:
        kept = (self.position[i] for defect in defects for i in defect.elements if i in self.position)
        return [box for index in kept if (box := self.snapshot.layout[index].box)]

    def step_from(self, target: "Injection") -> Step:
        return tuple(
            Defect(
                operator=defect.operator,
                traits=defect.traits,
                edits=defect.edits,
                target=tuple(target.position[index] for index in defect.elements),
                corrupted=tuple(self.position[index] for index in defect.elements if index in self.position),
            )
            for defect in self.defects[len(target.defects) :]
        )


def inject(page: ParsedPage, defects: tuple[Candidate, ...], browser: Browser) -> Injection | None:
    """None if the defects push the page past a limit or make the parser move other elements."""
    edits = [edit for defect in defects for edit in defect.edits]
    workspace = page.workspace.with_html(apply_edits(page.html, edits))
    try:
        snapshot = browser.render_at_hand(workspace)
    except PageError:
        return None
    order: list[tuple[int | None, str]] = [(index, each.tag) for index, each in enumerate(page.layout)]
    for defect in sorted(defects, key=lambda each: each.elements, reverse=True):
        first, last = page.subtree(defect.elements[0]), page.subtree(defect.elements[-1])
        if defect.new_tags is not None:
            # Of a rewritten subtree, only the root is still the same element.
            new = [(None if at else first.start, tag) for at, tag in enumerate(defect.new_tags)]
            order[first.start : last.stop] = new
        elif defect.swaps:
            order[first.start : last.stop] = [(index, page.layout[index].tag) for index in (*last, *first)]
    if [tag for _, tag in order] != [element.tag for element in snapshot.layout]:
        return None
    position = {index: place for place, (index, _) in enumerate(order) if index is not None}
    return Injection(defects, workspace, snapshot, position)


def tallest_box(viewport: Viewport) -> int:
    return viewport.height - 2 * SURROUNDINGS


def fits_window(boxes: list[Box], viewport: Viewport) -> bool:
    if not boxes:
        return True
    box = Box.around(boxes)
    return box.width <= viewport.width and box.height <= tallest_box(viewport)


def visible_pixels(defect: Candidate, without: Injection, within: Injection) -> int:
    """How many pixels the defect clearly changes at its targets."""
    boxes = without.boxes((defect,)) + within.boxes((defect,))
    if not boxes:
        return 0
    area = Box.around(boxes).grown(SURROUNDINGS)
    before, after = without.snapshot.crop(area), within.snapshot.crop(area)
    clear = (np.maximum(before, after) - np.minimum(before, after)) > _VISIBLE_CHANNEL_GAP
    return int(np.count_nonzero(clear[..., 0] | clear[..., 1] | clear[..., 2]))
