"""The default judge of a rebuilt region: the rubric from rendered layout and pixels, with no model."""

import weakref

import numpy as np

from web2code_gym.browser import Box, Snapshot
from web2code_gym.kernel import Flags
from web2code_gym.rewards.appearance.comparison import Target
from web2code_gym.rewards.appearance.fidelity import extras_among, rubric
from web2code_gym.rewards.appearance.scene import PAGE, scene_of
from web2code_gym.rewards.rubric import Region, Rubric

_SLACK = 3
_targets: weakref.WeakKeyDictionary[Snapshot, dict[Box, tuple[Target, Flags]]] = weakref.WeakKeyDictionary()


class LayoutJudge:
    def rate(self, target: Region, rebuilt: Region) -> Rubric:
        """Pairs the two pages whole, so that content that moved up into the gap is not taken for new."""
        wanted, inside = _target(target)
        return rubric(wanted.items, inside, wanted.compare(scene_of(rebuilt.snapshot)))


def rebuilt_box(target: Region, page: Snapshot) -> Box | None:
    """Around what stands for the region on `page`, with the region's own margins. None if nothing does."""
    wanted, inside = _target(target)
    comparison = wanted.compare(scene_of(page))
    alignment = comparison.alignment
    found = inside & alignment.found
    rects = alignment.items.rect[extras_among(wanted.items, inside, comparison)].tolist()
    if found.any():
        ours, theirs = wanted.items.rect[found], alignment.items.rect[alignment.partner[found]]
        box, whole = target.box, wanted.items.rect[inside]
        near = np.array([box.x, box.y]) + theirs[:, :2].min(axis=0) - ours[:, :2].min(axis=0)
        far = np.array([box.right, box.bottom]) + theirs[:, 2:].max(axis=0) - whole[:, 2:].max(axis=0)
        rects += [np.rint([*near, *far]).tolist(), *np.rint(theirs).tolist()]
    box = Box.around(Box.between(*rect) for rect in rects).overlap(page.page) if rects else Box(0, 0, 0, 0)
    return box if box.area else None


def _target(region: Region) -> tuple[Target, Flags]:
    known = _targets.setdefault(region.snapshot, {})
    if region.box not in known:
        scene, box = scene_of(region.snapshot), region.box.grown(_SLACK)
        rects = scene.items.rect
        inside = np.all((rects[:, :2] >= (box.x, box.y)) & (rects[:, 2:] <= (box.right, box.bottom)), axis=1)
        inside[PAGE] = False
        known[region.box] = Target(scene, inside), inside
    return known[region.box]
