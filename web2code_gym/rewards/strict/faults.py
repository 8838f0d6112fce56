"""Runs the rules on an answer, and prices what they find."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from web2code_gym.browser import Box
from web2code_gym.browser.behaviour import Part
from web2code_gym.rewards.strict import roles, text, widths
from web2code_gym.rewards.strict.comparison import Comparison, Finding, Mask, TriedPage
from web2code_gym.rewards.strict.constants import HALF_HARM, MOST_LISTED, WEIGHTS

RULES = (
    widths.reach,
    widths.piles,
    widths.layout,
    widths.flow,
    roles.controls,
    roles.headings,
    roles.extra_roles,
    roles.descriptions,
    text.real_text,
)
_LONGEST_QUOTE = 40


class Fault(NamedTuple):
    what: str
    item: str
    cost: float
    box: Box
    """On the answer's whole page, in a window of `width`."""
    width: int

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"box": list(self.box)}


class _Charge(NamedTuple):
    cost: float
    finding: Finding
    parts: Mask


def find_faults(
    answer: TriedPage,
    goal: TriedPage,
    start: TriedPage | None = None,
    also_right: Sequence[TriedPage] = (),
    earned: float = 1.0,
    rebuilt: float = 1.0,
) -> list[Fault]:
    """What the answer does worse than all the other pages, dearest first. No `start` is a blank page.

    Faults in the work that was asked for take away at most what it has `earned`, so that a flawed try is no
    worse than none. Harm to the rest of the page has no such bound. Missing roles take away at most
    `rebuilt`, the share of the work that is to bring parts back.
    """
    pages = Comparison(answer, goal, start, also_right)
    flaws: dict[str, _Charge] = {}
    harms: dict[str, _Charge] = {}
    for finding in (each for rule in RULES for each in rule(pages)):
        asked = pages.sizes * finding.asked
        if not (failed := asked * finding.failed).any():
            continue
        own = ~pages.start.has if finding.of_role else pages.to_mend[0]
        in_new, in_old, in_rest = (
            max(0.0, failed[each].sum() / (asked[each].sum() or 1) - finding.free) / (1 - finding.free)
            for each in (own & pages.new, own & ~pages.new, ~own)
        )
        harmed = failed[~own].sum()
        for charges, extent, among in (
            (flaws, max(in_new, in_old), own),
            (harms, max(in_rest, harmed / (harmed + HALF_HARM)), ~own),
        ):
            # A fault that shows at several widths is charged where it is worst.
            cost, known = float(WEIGHTS[finding.what] * extent), charges.get(finding.what)
            if cost > (known.cost if known else 0):
                charges[finding.what] = _Charge(cost, finding, (failed > 0) & among)
    priced = [*harms.values(), *(_priced([*flaws.values()], earned, rebuilt) if earned > 0 else ())]
    faults = [*(fault_of(pages, *each) for each in priced), *_lost_content(pages)]
    if "overflow" not in flaws | harms:
        faults += _sideways(pages, earned)
    return sorted(faults, key=lambda each: -each.cost)[:MOST_LISTED]


def untried(width: int) -> Fault:
    """Of an answer that hangs the browser or exceeds a limit while it is tried."""
    return Fault("limit", "page", WEIGHTS["limit"], Box(0, 0, 0, 0), width)


def _priced(flaws: list[_Charge], earned: float, rebuilt: float) -> list[_Charge]:
    """Each missing role takes its share of what the others leave, so that a part more always earns more."""
    left, costs = min(earned, rebuilt), []
    for each in flaws:
        costs.append(min(each.cost, 1) * left if each.finding.of_role else each.cost * earned)
        left -= costs[-1] * each.finding.of_role
    scale = earned / max(earned, sum(costs))
    return [each._replace(cost=cost * scale) for each, cost in zip(flaws, costs, strict=True) if cost]


def _sideways(pages: Comparison, earned: float) -> Iterator[Fault]:
    """The page scrolls sideways although none of the goal's parts sticks out. With no rebuild, it is harm."""
    excess = pages.answer.page.behaviour.page_overhangs - widths.usual_overhangs(pages)
    at = int(np.argmax(excess / pages.widths))
    width, beyond = pages.widths[at], int(excess[at])
    stake = earned if (pages.answer.has & ~pages.start.has).any() else 1.0
    if beyond > 0 and stake > 0:
        cost = WEIGHTS["overflow"] * float(widths.sticking_out(beyond, width)) * stake
        yield Fault("overflow", "page", cost, Box(width, 0, beyond, 0), width)


def _lost_content(pages: Comparison) -> Iterator[Fault]:
    """What the start holds out of sight, such as its title or a closed menu, is still there."""
    own = pages.answer.page.behaviour
    held = frozenset.intersection(*(each.page.behaviour.unseen for each in pages.references))
    shown = {part.content for part in own.parts} | {
        part.control.address for part in own.parts if part.control
    }
    if lost := held - own.unseen - shown:
        item = f'"{min(lost)[:_LONGEST_QUOTE]}"' + f" and {len(lost) - 1} more" * (len(lost) > 1)
        cost = WEIGHTS["lost content"] * len(lost) / (len(lost) + HALF_HARM)
        yield Fault("lost content", item, cost, Box(0, 0, 0, 0), pages.widths[0])


def fault_of(pages: Comparison, cost: float, finding: Finding, parts: Mask) -> Fault:
    """Named after its first part. The box goes around all of them, or around where they should be."""
    width, failed = finding.width, np.flatnonzero(parts)
    rects = np.where(pages.answer.shown[width, :, None], pages.answer.rects[width], pages.goal.rects[width])
    box = Box.between(*rects[failed, :2].min(0).tolist(), *rects[failed, 2:].max(0).tolist())
    first = min((pages.parts[at] for at in failed), key=lambda part: part.kind == "box")
    item = _named(first) + f" and {len(failed) - 1} more" * (len(failed) > 1)
    return Fault(finding.what, item, cost, box, pages.widths[width])


def _named(part: Part) -> str:
    return f'text "{part.content[:_LONGEST_QUOTE]}"' if part.kind == "text" else part.kind
