"""Picks the renders that each score needs, and reports the scores as `info` holds them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from web2code_gym.browser import Box, Layout
from web2code_gym.corruption.locating import follow_box, target_box
from web2code_gym.corruption.operators import traits_of
from web2code_gym.corruption.task import Defect
from web2code_gym.envs.render_cache import RenderCache
from web2code_gym.envs.repair.state import RepairState
from web2code_gym.errors import PageError
from web2code_gym.kernel import Flags
from web2code_gym.rewards.appearance.scene import PAGE, Scene, scene_of
from web2code_gym.rewards.guarded.damage import Damage
from web2code_gym.rewards.guarded.errors import overlaps
from web2code_gym.rewards.guarded.scope import SeenDefect
from web2code_gym.rewards.guarded.turn import Turn
from web2code_gym.rewards.layout_judge import rebuilt_box
from web2code_gym.rewards.paper import macro_score, paper_score
from web2code_gym.rewards.rubric import Judge, Region
from web2code_gym.workspace import Workspace, apply_edits

_MOST_DAMAGES_LISTED = 20


def paper_info(
    state: RepairState, output: Workspace, renders: RenderCache, judge: Judge | None
) -> dict[str, Any]:
    """Micro has no judge."""
    page, target, corrupted = renders.own(output), renders.true(state.target), renders.true(state.corrupted)
    if judge is None:
        return paper_score(target.pixels, corrupted.pixels, page.pixels)._asdict()
    wanted = Region(target, target_box(state.step, target))
    box = rebuilt_box(wanted, page) or follow_box(state.step, target, corrupted, page)
    score, rubric = macro_score(wanted, Region(page, box), judge)
    return {**score._asdict(), "rubric": rubric._asdict()}


def guarded_info(state: RepairState, output: Workspace, renders: RenderCache) -> dict[str, Any]:
    def repaired() -> Scene | None:
        with suppress(PageError):
            return scene_of(renders.own(state.mended()))
        return None

    turn, page = guarded_turn(state, renders), scene_of(renders.own(output))
    damaged = state.start.digest != state.corrupted.digest
    start = scene_of(renders.own(state.start)) if damaged else turn.corrupted
    score = turn.score(start, page, repaired, at_hand=damaged and state.mended().digest == output.digest)
    if any(state.head_start):
        ahead = np.array(state.head_start)
        score = score._replace(mended=ahead + (1 - ahead) * np.nan_to_num(score.mended, nan=1))
    target = renders.true(state.target)
    defects = [
        {
            "operator": defect.operator,
            "dimension": traits_of(defect).dimension,
            "mended": None if np.isnan(share) else float(share),
            "box": list(target_box((defect,), target)),
        }
        for defect, share in zip(state.step, score.mended, strict=True)
    ]
    return {
        "guarded": score.reward,
        "progress": score.progress,
        "damage": score.damage,
        "dimensions": turn.dimensions(page)._asdict(),
        "defects": defects,
        "damages": _listed(score.damages),
    }


def head_start(state: RepairState, renders: RenderCache) -> tuple[float, ...]:
    """The share of each defect that was mended before the turn began."""
    if state.start.digest in (state.task.stages[-1].digest, state.corrupted.digest):
        return ()
    return tuple(guarded_turn(state, renders).head_start(scene_of(renders.own(state.start))).tolist())


def guarded_turn(state: RepairState, renders: RenderCache) -> Turn:
    """What the guarded reward knows of a turn's true pages."""

    def scene(page: Workspace) -> Scene:
        return renders.derived(page, "scene", lambda: scene_of(renders.true(page)))

    def without(defects: Sequence[Defect]) -> Scene:
        corrupted, repairs = state.corrupted, state.task.repairs(state.turns - state.turn, defects)
        with suppress(PageError):
            return scene_of(renders.once(corrupted.with_html(apply_edits(corrupted.html, repairs))))
        return scene(state.target)

    def seen(defect: Defect) -> SeenDefect:
        members = members_of(scene(state.target), renders.true(state.target).layout, defect.target)
        return SeenDefect(members, not defect.corrupted, without([defect]), len(defect.target))

    def study() -> Turn:
        target, corrupted, golden, first = map(scene, (state.target, state.corrupted, *ends))
        turn = Turn(target, corrupted, golden, first, [seen(each) for each in state.step])
        for left in state.step if turn.is_entangled else ():
            if len(others := [each for each in state.step if each is not left]) > 1:
                mended = np.array([each is not left for each in state.step], float)
                turn.exact.setdefault(without(others).digest, mended)
        return turn

    ends = state.task.stages[0], state.task.stages[-1]
    return renders.derived(state.corrupted, ("turn", state.target.digest, ends[1].digest), study)


def members_of(scene: Scene, layout: Layout, elements: Sequence[int]) -> Flags:
    """The items within `elements`. If they have none, as part of a text does, the innermost around them."""
    inside, waiting = np.zeros(len(layout), bool), list(elements)
    while waiting:
        inside[index := waiting.pop()] = True
        waiting += layout[index].children
    members: Flags = inside[scene.items.element]
    members[PAGE] = False
    for box in [] if members.any() else filter(None, (layout[index].box for index in elements)):
        centre = [box.x + box.width / 2, box.y + box.height / 2] * 2
        around = np.flatnonzero(overlaps(scene.items.rect, np.array([centre])))
        members[around[-1:]] = True
    return members


def _listed(damages: list[Damage]) -> list[dict[str, Any]]:
    """The dearest first, and the many small ones as one."""
    ranked = sorted(damages, key=lambda each: -each.cost)
    rows = [(each.what, each.item, [each]) for each in ranked[:_MOST_DAMAGES_LISTED]]
    if len(ranked) > _MOST_DAMAGES_LISTED:
        rest = ranked[_MOST_DAMAGES_LISTED - 1 :]
        rows[-1] = "other", f"{len(rest)} more items", rest
    return [
        {
            "what": what,
            "item": item,
            "cost": sum(each.cost for each in group),
            "box": list(Box.around(Box.between(*each.rect) for each in group)),
        }
        for what, item, group in rows
    ]
