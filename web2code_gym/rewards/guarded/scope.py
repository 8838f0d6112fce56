"""A defect's scope is what gets better when only that defect is mended."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from web2code_gym.kernel import Flags, Floats
from web2code_gym.rewards.appearance.comparison import TYPE, Aspect, Target
from web2code_gym.rewards.appearance.scene import TEXT, Items, Scene
from web2code_gym.rewards.guarded.change import Change
from web2code_gym.rewards.guarded.constants import CLEAR_ERROR, FAIR_SHARE, MOSTLY, NO_ERROR
from web2code_gym.rewards.guarded.errors import EXTRA, GEOMETRY, UNRESTORED, Errors, measure, overlaps

# The corrupted page, the start and an answer.
_PAGES_KEPT = 3
# An empty list has its numbers, as it has its bullets.
_WORDLESS = re.compile(r"[\W_]*|\d+\.")


class SeenDefect(NamedTuple):
    members: Flags
    """The target's items that lie within its elements."""
    removes: bool
    mended_alone: Scene
    """The corrupted page without this one defect."""
    elements: int


@dataclass(frozen=True, eq=False)
class Scope:
    members: Flags
    removes: bool
    elements: int
    cause: Flags
    """Entries of the error matrix. Nothing is earned without mending these."""
    effects: Flags
    masked: Flags
    """What is wrong with its elements once another defect is mended."""


@dataclass(frozen=True, eq=False)
class Goal:
    """A page to reach, with the defects in terms of its items."""

    target: Target
    scopes: list[Scope]
    injected: Floats
    """The corrupted page's errors."""
    on_the_way: Floats
    """The worst errors that an exact repair of one defect leaves."""
    extra_growth: Floats
    """The most that such a repair adds to `Errors.extra_worth`."""
    _recent: LRUCache[Scene, Errors] = field(default_factory=lambda: LRUCache(_PAGES_KEPT))

    @classmethod
    def of(cls, scene: Scene, corrupted: Scene, defects: Sequence[SeenDefect]) -> "Goal":
        target, members = Target(scene, _removed(defects)), np.any([each.members for each in defects], axis=0)
        seen = measure(target, corrupted, members)
        alone = [measure(target, each.mended_alone, members) for each in defects]
        singly = np.array([Change.between(seen, each, members).after for each in alone])
        # Driving off what only stands in for a missing item does not put it back.
        injected = np.nan_to_num(seen.matrix)
        injected[:, UNRESTORED] = np.minimum(1, injected[:, UNRESTORED])
        mends = singly < MOSTLY * injected
        # An error that no single repair mostly mends is shared by all that change it.
        shares = (np.abs(singly - injected) > NO_ERROR) & (injected > 0) & ~mends.any(axis=0)
        # What several repairs mend says little about a defect that has errors of its own.
        own = mends & (mends.sum(axis=0) == 1)
        mends = np.where((own * injected).sum(axis=(1, 2), keepdims=True) >= CLEAR_ERROR, own, mends)
        masked = singly.max(axis=0) > np.maximum(singly, injected) + CLEAR_ERROR
        masked[..., [*GEOMETRY, UNRESTORED, EXTRA]] = False
        scopes = [
            _scope(target.items, defect, entries, injected, ~seen.found, later)
            for defect, entries, later in zip(defects, mends | shares, masked, strict=True)
        ]
        growth = np.max([each.extra_worth - seen.extra_worth for each in (seen, *alone)], axis=0)
        return cls(target, scopes, injected, singly.max(axis=0), growth)

    @cached_property
    def members(self) -> Flags:
        members: Flags = np.any([each.members for each in self.scopes], axis=0)
        return members

    @cached_property
    def restoring(self) -> Flags:
        rows: Flags = np.any([(each.cause | each.effects)[:, UNRESTORED] for each in self.scopes], axis=0)
        return rows

    def measure(self, page: Scene) -> Errors:
        if page not in self._recent:
            self._recent[page] = measure(self.target, page, self.members)
        return self._recent[page]

    def change(self, start: Scene, output: Scene) -> Change:
        return Change.between(self.measure(start), self.measure(output), self.members)

    def moved_to(self, scene: Scene, corrupted: Scene) -> "Goal":
        alignment, count = self.target.compare(scene).alignment, len(scene.items)
        partner, rows = alignment.partner, np.full(count, -1)
        paired = np.flatnonzero((partner >= 0) & (partner < count))
        rows[partner[paired]] = paired
        # A text can lie in several runs there, and each of them stands for it.
        for row in np.flatnonzero((partner >= count) & self.members):
            parts = overlaps(scene.items.rect, alignment.items.rect[partner[row], None])[:, 0]
            rows[parts & (scene.items.kind == TEXT) & (rows < 0)] = row

        def moved(values: NDArray[Any]) -> NDArray[Any]:
            return np.take(np.concatenate([values, np.zeros_like(values[:1])]), rows, axis=0)

        scopes = [
            Scope(
                moved(each.members),
                each.removes,
                each.elements,
                moved(each.cause),
                moved(each.effects),
                moved(each.masked),
            )
            for each in self.scopes
        ]
        target = Target(scene, _removed(scopes))
        goal = Goal(target, scopes, moved(self.injected), moved(self.on_the_way), self.extra_growth)
        return replace(goal, injected=np.fmin(goal.injected, goal.measure(corrupted).matrix))


def _removed(defects: Sequence[SeenDefect | Scope]) -> Flags:
    removed: Flags = np.any([each.members & each.removes for each in defects], axis=0)
    return removed


def _scope(
    items: Items, defect: SeenDefect, scope: Flags, errors: Floats, missing: Flags, masked: Flags
) -> Scope:
    # Of identical twins, the one that is found missing need not be the one that was removed.
    own = {items.words[row] for row in np.flatnonzero(defect.members)}
    twins = np.array([defect.removes and words in own for words in items.words])
    missing = missing & scope[:, UNRESTORED] & (twins | defect.members & items.is_content)
    # What stands in for the rest of a removed element is only like it.
    missing |= defect.members & defect.removes & missing.any()
    scope[missing] = False
    scope[:, UNRESTORED] = missing

    def entries(rows: Flags, *columns: int) -> Flags:
        return scope & rows[:, None] & np.isin(np.arange(EXTRA + 1), columns)

    worded = np.array([not _WORDLESS.fullmatch("".join(words)) for words in items.words])
    # Letters also look a little different in another colour, or half a pixel further on.
    restyled = errors[entries(defect.members, *TYPE)].sum() > FAIR_SHARE * errors[scope].sum()
    # Each of these can set off the ones after it, so the first that shows is the cause.
    causes = (
        entries(worded, UNRESTORED),
        entries(items.is_content, UNRESTORED),
        entries(missing, UNRESTORED),
        entries(defect.members, Aspect.WORDS),
        entries(defect.members, Aspect.FONT_SIZE),
        entries(defect.members & restyled, *TYPE, Aspect.COLOUR, EXTRA),
        entries(defect.members, *GEOMETRY),
        entries(np.ones(len(items), bool), *GEOMETRY),
        entries(np.ones(len(items), bool), Aspect.COLOUR),
    )
    cause = next((each for each in causes if errors[each].sum() >= CLEAR_ERROR), scope)
    masked &= defect.members[:, None]
    # Wrong type is another defect's, if this one is of place or size.
    masked[:, TYPE] &= np.delete(cause, GEOMETRY, axis=1).any()
    return Scope(defect.members, defect.removes, defect.elements, cause, scope & ~cause, masked)
