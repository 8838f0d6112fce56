"""What got worse between a turn's start and an answer, in units that don't depend on the page's size."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from web2code_gym.kernel import Floats
from web2code_gym.rewards.appearance.comparison import Aspect
from web2code_gym.rewards.appearance.fidelity import extras_among
from web2code_gym.rewards.appearance.scene import BOX, PAGE, PICTURE, TEXT, Items
from web2code_gym.rewards.guarded.change import Change
from web2code_gym.rewards.guarded.constants import CLEAR_ERROR, MOSTLY, NO_ERROR
from web2code_gym.rewards.guarded.errors import LOST, UNRESTORED, Errors, looks, weights, worth
from web2code_gym.rewards.guarded.scope import Goal

_NAMES: dict[int, str] = {
    Aspect.WORDS: "words",
    Aspect.IMAGE: "picture",
    **dict.fromkeys([Aspect.FONT_SIZE, Aspect.LETTER_WIDTH, Aspect.LETTER_SHAPE], "font"),
    Aspect.LINES: "wrapping",
    Aspect.COLOUR: "colour",
    Aspect.BORDER: "border",
    Aspect.CORNERS: "corners",
    **dict.fromkeys([Aspect.X, Aspect.Y], "position"),
    **dict.fromkeys([Aspect.WIDTH, Aspect.HEIGHT], "size"),
    Aspect.MARKS: "marks",
    LOST: "lost",
}


class Damage(NamedTuple):
    what: str
    cost: float
    rect: Floats
    """On the answer's page."""
    items: Items
    row: int

    @property
    def item(self) -> str:
        if words := self.items.words[self.row]:
            return f'text "{" ".join(words).replace(chr(0), "(jumbled)"):.40}"'
        return "page" if self.row == PAGE else "picture" if self.items.kind[self.row] == PICTURE else "box"


def damages(goal: Goal, change: Change, progress: float) -> list[Damage]:
    return [*_changed(goal, change), *_added(goal, change.start, change.output, progress)]


def _changed(goal: Goal, change: Change) -> Iterator[Damage]:
    start, output, before, after = change
    items = goal.target.items
    rise = np.maximum(0, after - np.maximum(before, goal.on_the_way))
    # Weight goes by the root of the area, so a word then costs the same in a paragraph as on its own.
    rise[:, Aspect.WORDS] **= 0.5
    rise = (weights(items) * rise)[:, :UNRESTORED]
    # How well an item is put back is a matter of progress.
    rise[goal.restoring[:, None] | np.isnan(start.matrix[:, :UNRESTORED]) & ~start.found[:, None]] = 0
    costs = np.minimum(items.weight, rise.sum(axis=1))
    # What passes badly for an item that was missing for another reason has simply been added.
    faked = ~start.found & output.found & ~goal.members & (after[:, UNRESTORED] > MOSTLY)
    faked &= (after[:, UNRESTORED] != before[:, UNRESTORED]) & (goal.injected[:, UNRESTORED] == 0)
    costs[faked] = worth(items)[faked] / min(1.0, *_sizes(goal)[:, PICTURE])
    for row in np.flatnonzero(costs > NO_ERROR).tolist():
        what = "added" if faked[row] else _NAMES[int(rise[row].argmax())] if output.found[row] else "lost"
        yield Damage(what, float(costs[row]), output.rects[row], items, row)


def _added(goal: Goal, start: Errors, output: Errors, progress: float) -> Iterator[Damage]:
    """The rise in extra content and in extra boxes, each laid on those that are new."""
    if not len(extras := output.extras):
        return
    old, prices = _prices(goal, start), _prices(goal, output)
    known, alignment = set(looks(start.extras)), output.comparison.alignment
    new = np.array([look not in known for look in looks(extras)])
    growth = np.maximum(NO_ERROR, output.extra_worth - start.extra_worth)
    beyond_a_repair = np.maximum(0, 1 - goal.extra_growth / growth)
    for is_content in True, False:
        kind = extras.is_content == is_content
        plain, relative = prices @ kind - old @ (start.extras.is_content == is_content)
        # The relative price is there to cancel progress, and goes no further.
        rise = max(0, plain) + min(progress, max(0, relative - max(0, plain)))
        if (rise := rise * beyond_a_repair[int(is_content)]) > NO_ERROR:
            rows = np.flatnonzero(kind & new if prices[1, kind & new].sum() > NO_ERROR else kind)
            costs = rise * prices[1, rows] / prices[1, rows].sum()
            for row, cost in zip(alignment.extra[rows].tolist(), costs.tolist(), strict=True):
                yield Damage("added", cost, alignment.items.rect[row], alignment.items, row)


def _prices(goal: Goal, page: Errors) -> Floats:
    """Of each extra item: plain, and relative to the smallest defect, so that variants never pay."""
    extras, sizes = page.extras, _sizes(goal)
    units = np.full(len(extras), min(1.0, *sizes[:, PICTURE]))
    for scope, size in zip(goal.scopes, sizes, strict=True):
        # A rebuilt region will have parts that match nothing. They count against its own size.
        if scope.removes:
            inside = extras_among(goal.target.items, scope.members, page.comparison)
            among = np.isin(page.comparison.alignment.extra, inside)
            units[among] = size[extras.kind[among]]
    prices: Floats = worth(extras) / [np.maximum(1, units), units]
    return prices


def _sizes(goal: Goal) -> Floats:
    """For each defect and by kind, the worth of one element's items, of its content, and of its words."""
    items = goal.target.items
    held = np.array([each.members / each.elements for each in goal.scopes]) * worth(items)
    sizes = held @ (items.kind[:, None] >= [BOX, PICTURE, TEXT])
    sizes[:, BOX] = np.maximum(sizes[:, BOX], CLEAR_ERROR)
    return np.minimum.accumulate(np.where(sizes, sizes, np.inf), axis=1)
