"""Picks the pages that the strict reward compares, and reports it as `info` holds it."""

from contextlib import suppress
from typing import Any

from web2code_gym.envs.render_cache import RenderCache
from web2code_gym.envs.repair.state import RepairState
from web2code_gym.errors import PageError
from web2code_gym.rewards.strict.comparison import TriedPage
from web2code_gym.rewards.strict.faults import Fault, find_faults, untried
from web2code_gym.workspace import Workspace

_TURNS_TRIED_AHEAD = 6


def prepare_strict(state: RepairState, renders: RenderCache) -> None:
    """Tries an episode's true pages now, so that a step tries only the policy's."""
    stages = state.task.stages[: state.turns - state.turn + 1]
    for page in stages[0], *stages[-_TURNS_TRIED_AHEAD - 1 :]:
        renders.behaviour(page)


def strict_info(
    state: RepairState, output: Workspace, renders: RenderCache, guarded: float
) -> dict[str, Any]:
    """`guarded` is what the guarded reward gives `output` in the turn of `state`."""
    faults = turn_faults(state, output, renders, guarded)
    return {
        "strict": max(-1.0, guarded - sum(each.cost for each in faults)),
        "faults": [each.as_json() for each in faults],
    }


def turn_faults(state: RepairState, output: Workspace, renders: RenderCache, earned: float) -> list[Fault]:
    goal = state.target
    if output.digest in (state.start.digest, goal.digest, state.task.stages[0].digest):
        return []
    if state.start.digest != state.corrupted.digest:
        with suppress(PageError):
            renders.own(mended := state.mended())
            goal = mended
    if output.digest == goal.digest:
        return []
    if answer := renders.tried(output):
        return faults_of(answer, state, goal, renders, earned)
    return [untried(output.viewport.width)] if renders.tried(state.start) else []


def faults_of(
    answer: TriedPage, state: RepairState, goal: Workspace, renders: RenderCache, earned: float
) -> list[Fault]:
    """`goal` is the turn's start with the oracle's repair."""
    pages = {each.digest: each for each in (goal, state.target, state.task.stages[0])}
    right = [found for each in pages.values() if (found := renders.tried(each))]
    if not right:
        return []
    rebuilt = max(1, sum(not each.corrupted for each in state.step)) / len(state.step)
    return find_faults(answer, right[0], renders.tried(state.start), right[1:], earned, rebuilt)
