"""The strict reward's rules, priced for a whole page.

A repair's prices would leave nothing of a page that lacks its one search field. Real attempts always have
some such fault, so most would earn 0, and a trainer could not tell the better from the worse.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from web2code_gym.browser import Box
from web2code_gym.browser.behaviour import BLOCKED, HIDDEN, UNTRIED, Behaviour
from web2code_gym.rewards.strict.comparison import Comparison, Finding, TriedPage
from web2code_gym.rewards.strict.constants import WEIGHTS
from web2code_gym.rewards.strict.faults import RULES, Fault, fault_of
from web2code_gym.rewards.strict.widths import flow, usual_overhangs

# Roles are counted as if the page had so many more that are right, so that a single one is not all.
_ROLES_GRANTED = 8
# Of what is left. However faulty, a page that looks better earns more.
_MOST_TAKEN = 0.9


def page_faults(answer: TriedPage, goal: TriedPage, score: float) -> list[Fault]:
    """Each rule takes its share of what the graver ones leave of `score`, at the width where it is worst."""
    pages, worst = Comparison(answer, goal, None, ()), dict[str, Fault]()
    # Among all texts, those side by side dilute the share of stacked ones that margins have placed.
    # Among stacked ones alone, a pinned row goes unseen. So `flow` counts both ways, and the worse is taken.
    rules = *RULES, partial(flow, only_stacked=True)
    found = [fault for rule in rules for finding in rule(pages) for fault in _as_share(pages, finding)]
    found += _sideways(pages)
    for each in sorted(found, key=lambda each: -each.cost):
        worst.setdefault(each.what, each)
    faults = []
    for each in worst.values():
        faults.append(each._replace(cost=score * min(_MOST_TAKEN, each.cost)))
        score -= faults[-1].cost
    return faults


def _as_share(pages: Comparison, finding: Finding) -> Iterator[Fault]:
    asked = pages.sizes * finding.asked
    if not (failed := asked * finding.failed).any():
        return
    share = failed.sum() / (asked.sum() + _ROLES_GRANTED * finding.of_role)
    if share > finding.free:
        cost = float(WEIGHTS[finding.what] * (share - finding.free) / (1 - finding.free))
        yield fault_of(pages, cost, finding, failed > 0)


def _sideways(pages: Comparison) -> Iterator[Fault]:
    """The share of the page that lies beside the window, whichever parts are there."""
    excess = pages.answer.page.behaviour.page_overhangs - usual_overhangs(pages)
    for width, beyond in zip(pages.widths, excess.tolist(), strict=True):
        if beyond > 0:
            share = WEIGHTS["overflow"] * beyond / (beyond + width)
            yield Fault("overflow", "page", share, Box(width, 0, beyond, 0), width)


def _behind_a_button(page: Behaviour) -> NDArray[np.bool_]:
    """For each width: the hidden links and what lay between them, if a control has come instead."""
    hidden, controls = page.states == HIDDEN, np.array([bool(part.control) for part in page.parts], bool)
    tops, bottoms = page.rects[0, :, 1], page.rects[0, :, 3]
    folded: NDArray[np.bool_] = np.zeros_like(hidden)
    for at in np.flatnonzero((controls & hidden[0] & ~hidden).any(axis=1)):
        rows = np.zeros(max(0, bottoms.max()) + 1, bool)
        for each in np.flatnonzero(controls & hidden[at] & ~hidden[0]):
            rows[max(0, tops[each]) : max(0, bottoms[each])] = True
        folded[at] = hidden[at] & rows[np.maximum(0, tops + bottoms) // 2]
    return folded


def without_faults(answer: TriedPage, *, may_hide: bool) -> TriedPage:
    """Stands in for a target that is only a screenshot: the answer's own parts, behaving as any page should.

    They show in every window unless the page `may_hide` some, fit it, can be reached and lie in the page's
    flow. Which of them ought to be links, headings or described pictures, a screenshot does not say.
    """
    own = answer.behaviour
    shown = np.broadcast_to(own.states[0] != HIDDEN, own.states.shape)
    due = shown & (own.states != HIDDEN) if may_hide else shown & ~_behind_a_button(own)
    parts = [
        part._replace(
            control=part.control
            and part.control._replace(works=True, name="name", address=part.control.address or "#"),
            exposed=part.exposed or part.kind in ("text", "field"),
            flow=-1,
        )
        for part in own.parts
    ]
    ideal: Behaviour = replace(
        own,
        parts=parts,
        states=np.where(due & (own.states <= BLOCKED), UNTRIED, own.states),
        rects=np.broadcast_to(own.rects[0], own.rects.shape),
        overhangs=0 * own.overhangs,
        page_overhangs=0 * own.page_overhangs,
        stretched_tops=2 * own.rects[0, :, 1],
    )
    return TriedPage(ideal, answer.snapshot)
