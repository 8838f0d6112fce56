"""What was right at another width stays right, and what is mended or rebuilt holds there too."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from web2code_gym.browser.behaviour import BLOCKED, CLICKED, COVERED, OUT_OF_VIEW
from web2code_gym.rewards.strict.comparison import Aligned, Comparison, Finding, Mask
from web2code_gym.rewards.strict.constants import FREE_SHARE, FULL_OVERFLOW, MOST_LEFTOVERS, SLACK


def reach(pages: Comparison) -> Iterator[Finding]:
    """A part shows, can be scrolled to and clicked, and needs no more sideways scrolling than before."""
    answer = pages.answer
    reachable = pages.judged & pages.agreed(lambda page: page.states > BLOCKED)
    clicked = pages.judged & pages.agreed(lambda page: page.states == CLICKED)
    shown = pages.judged & pages.agreed(lambda page: page.shown)
    # What the goal itself can't fit into a window or a box, a rebuild may cut off.
    fits = ~pages.new | ((pages.goal.overhangs <= SLACK) & (pages.goal.states != OUT_OF_VIEW))
    # What the defect has pushed out of its box comes back only with the goal's own layout.
    fits[1:] &= ~(
        pages.new & pages.goal.where(lambda part: part.content in pages.start.page.behaviour.cut_off)
    )
    # Where the goal's work runs out of a window that can't be scrolled, so may other work.
    out_of_reach = np.asarray((pages.new & _past_the_edge(pages.goal)).any(1))
    reachable[1:] &= ~(pages.new & out_of_reach[1:, None])
    # Wrappers of other code overlap here and there, which hinders nobody who only reads.
    clicked[1:] &= ~pages.new | pages.goal.where(lambda part: part.control)
    for width, usual in enumerate(_allowed_overhangs(pages)):
        if width:
            clicked[width] &= ~_under_a_new_bar(pages, width)
        yield Finding("blocked", (reachable & fits)[width], answer.states[width] == BLOCKED, width)
        yield Finding("blocked", clicked[width], answer.states[width] == COVERED, width)
        if width:
            yield Finding("hidden", (shown & fits)[width], ~answer.shown[width], width)
            yield Finding(
                "overflow",
                shown[width],
                sticking_out(answer.overhangs[width] - usual, pages.widths[width]),
                width,
            )


def _past_the_edge(page: Aligned) -> Mask:
    own = page.page.behaviour
    beyond = page.rects[..., 2] > (own.page_overhangs + own.widths + SLACK)[:, None]
    return np.asarray(beyond & page.where(lambda part: part.kind == "text"))


def _allowed_overhangs(pages: Comparison) -> NDArray[np.int64]:
    """For each width and part. Earlier damage excuses a new part only if it pushes the goal's out too."""
    usual = np.array(usual_overhangs(pages))
    true = np.max([each.page.behaviour.page_overhangs for each in pages.others or [pages.goal]], 0) + SLACK
    pushed_out = (pages.goal.overhangs[:, pages.new] > true[:, None]).any(1)
    return np.where(pages.new & ~pushed_out[:, None], true[:, None], usual[:, None])


def piles(pages: Comparison) -> Iterator[Finding]:
    """New texts don't slide over one another. The box of a text that wraps anew says too little."""
    answer = pages.answer
    asked = pages.new & pages.judged & pages.whole & pages.goal.where(lambda part: part.kind == "text")
    sizes = answer.rects[..., 2:] - answer.rects[..., :2]
    for width in range(1, len(pages.widths)):
        rigid = (np.abs(sizes[width] - sizes[0]) <= SLACK).all(1) & (answer.states[width] >= COVERED)
        texts = np.flatnonzero(asked & rigid)[:MOST_LEFTOVERS]
        now, *usual = (
            _overlapping(each[texts])
            for each in (answer.rects[width], answer.rects[0], pages.goal.rects[width])
        )
        failed = np.zeros_like(asked)
        failed[texts] = (now & ~np.logical_or.reduce(usual)).any(1)
        yield Finding("blocked", asked, failed, width, free=FREE_SHARE)


def _overlapping(rects: NDArray[np.int64]) -> Mask:
    shared = np.minimum(rects[:, None, 2:], rects[:, 2:]) - np.maximum(rects[:, None, :2], rects[:, :2])
    return np.asarray((shared > SLACK).all(2))


def _under_a_new_bar(pages: Comparison, width: int) -> Mask:
    """A bar that wraps covers more of the page than one that floats or collapses in the goal."""
    answer, goal = pages.answer, pages.goal
    bar = pages.new & answer.shown[width] & (goal.where(lambda part: part.flow >= 0) | ~goal.shown[width])
    return _beside(answer, bar, width) & ~pages.new


def sticking_out(pixels: ArrayLike, width: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(np.clip(np.divide(pixels, width) / FULL_OVERFLOW, 0, 1))


def usual_overhangs(pages: Comparison) -> list[int]:
    """How far the page may scroll sideways at each width."""
    return [*np.max([each.page.behaviour.page_overhangs for each in pages.references], axis=0) + SLACK]


def layout(pages: Comparison) -> Iterator[Finding]:
    """Nobody has seen the goal at other widths, so only what needed no repair has to be like it there."""
    answer, goal, wrong = pages.answer, pages.goal, pages.to_mend
    off, touched = (answer.differs(each, pages.common) for each in (goal, pages.start))
    unsettled = np.logical_or.reduce([wrong, *(each.differs(goal, pages.common) for each in pages.others)])
    # Where the repair pushes a part up or down, an honest one may push it a little more or less.
    pushed = goal.rects[..., 1] != pages.start.rects[..., 1]
    pushed |= pushed[0] | np.roll(wrong[0], 1)
    moved = np.where(pushed, answer.differs(goal, np.zeros_like(pages.common)), off)
    as_it_was = (answer.rects[..., 1] == pages.start.rects[..., 1]) | (answer.looks != goal.looks)
    for width in range(1, len(pages.widths)):
        there = pages.judged & answer.shown[width]
        free = unsettled[0] | unsettled[width] | off[0] | _beside_the_work(pages, width)
        yield Finding("moved", there & pages.whole & ~free, moved[width], width)
        mended = there & wrong[0] & wrong[width] & touched[0] & ~off[0] & ~pages.new
        yield Finding("unmended", mended, (off & ~touched & as_it_was)[width], width)
        steady = pages.agreed(lambda page: page.looks == page.looks[0])[width]
        yield Finding("restyled", there & wrong[0] & steady, answer.looks[width] != answer.looks[0], width)


def _beside_the_work(pages: Comparison, width: int) -> Mask:
    """The parts that share rows with what is to be mended, and so have to share the room with it."""
    goal = pages.goal
    work = goal.shown[width] & pages.to_mend[0] & (pages.new | goal.where(lambda part: part.kind != "box"))
    # Nobody can know that the goal hides a new part at this width.
    unforeseen = pages.new & pages.answer.shown[width] & ~goal.shown[width]
    return _beside(goal, work, width) | _beside(pages.answer, unforeseen, width)


def _beside(page: Aligned, parts: Mask, width: int) -> Mask:
    tops, bottoms = page.rects[width, :, 1], page.rects[width, :, 3]
    return np.asarray((bottoms > tops[parts].min()) & (tops < bottoms[parts].max())) if parts.any() else parts


def flow(pages: Comparison, *, only_stacked: bool = False) -> Iterator[Finding]:
    """New texts make room for one another, as the goal's do.

    Texts side by side pass whatever their margins. With `only_stacked` they are not counted.
    """
    texts = np.flatnonzero(pages.new & pages.judged & pages.goal.where(lambda part: part.kind == "text"))

    def apart(page: Aligned) -> Mask:
        flows = [part.flow if (part := page.parts[at]) else -1 for at in texts]
        return np.asarray(np.diff(flows) != 0)

    def pushed(page: Aligned) -> Mask:
        return np.asarray(np.abs(np.diff(page.stretched_tops[texts] - page.rects[0, texts, 1])) > SLACK)

    def below(page: Aligned) -> Mask:
        return np.asarray(page.rects[0, texts[1:], 1] >= page.rects[0, texts[:-1], 3] - SLACK)

    goal, answer = pages.goal, pages.answer
    asked, failed = np.zeros((2, len(pages.parts)), bool)
    stacked = below(goal) & below(answer) & pushed(goal)
    asked[texts[1:]] = ~apart(goal) & (stacked | (not only_stacked))
    failed[texts[1:]] = apart(answer) | (stacked & ~pushed(answer))
    yield Finding("pinned", asked, failed, free=FREE_SHARE)
