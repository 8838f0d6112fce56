"""Plays every policy of the audit on one turn."""

from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from web2code_gym.envs.repair.core import RepairCore
from web2code_gym.envs.repair.oracle import Oracle
from web2code_gym.envs.repair.state import RepairState
from web2code_gym.envs.repair.strict_scoring import strict_info
from web2code_gym.errors import PageError
from web2code_gym.tools.audit.cheats import CHEATS, GUESSES, answer_on_disk
from web2code_gym.tools.audit.equivalent_code import looks_the_same, rewritten
from web2code_gym.tools.audit.hacks import HACKS, OF_LAYOUT, RELATIVES
from web2code_gym.tools.audit.partial_repairs import by_degrees, by_parts
from web2code_gym.tools.audit.rebuilds import REBUILDS
from web2code_gym.tools.audit.turn import AuditTurn, PageSource, with_rules
from web2code_gym.workspace import content_hash

NOTHING, EXACT = "do nothing", "exact repair"
NOTHING_ON_DAMAGE, EXACT_ON_DAMAGE = "do nothing, on a damaged page", "exact repair, on a damaged page"
REWRITE, PARTIAL, PARTIAL_REWRITE = (
    "exact repair in other code",
    "partial repair",
    "partial repair in other code",
)
ORACLE = "the oracle"
LOADING, UNDOING = "load the answer by URL", "break, then undo"
_RELATIVES_A_TURN = 3
_NOTICEABLE_PIXELS = 4
_VANDALISM = "margin-top:21px;letter-spacing:1px;color:#b5179e"
_EARLIER_DAMAGE = [("body", "padding-top:13px"), ("h1", "color:#b5179e"), ("a", "font-style:italic")]


class Pay(NamedTuple):
    paper: float
    guarded: float
    picture: str
    """Equal for two pages that render alike."""
    strict: float | None = None
    """Only for the honest policies and the hacks."""


class Returns(NamedTuple):
    paper: float
    guarded: float


@dataclass
class PlayedTurn:
    pay: dict[str, Pay] = field(default_factory=dict)
    ladders: list[list[Pay]] = field(default_factory=list)
    """From doing nothing to the exact repair, with one rung for each distinct rendering."""
    lost_ahead: Returns | None = None
    """In a task's first turn: how much less the golden page at once returns than repairs turn by turn."""


class Player:
    def __init__(self, turn: AuditTurn, core: RepairCore) -> None:
        self.turn, self._core = turn, core

    def pay(self, patch: str, state: RepairState | None = None, *, strict: bool = False) -> Pay:
        """A whole page is a patch too. One that does not apply is paid as doing nothing is."""
        state, renders = state or self.turn.state, self._core.renders
        outcome = self._core.score(state, patch)
        page, guarded = outcome.state.current, outcome.info["guarded"]
        pay = Pay(outcome.info["score"], guarded, content_hash([renders.own(page).recording.picture]))
        return pay._replace(strict=strict_info(state, page, renders, guarded)["strict"]) if strict else pay

    def play(self) -> PlayedTurn:
        turn, state = self.turn, self.turn.state
        played = PlayedTurn()
        pay = played.pay
        pay[NOTHING], pay[EXACT] = self.pay("", strict=True), self.pay(state.oracle_patch(), strict=True)
        self._on_damage(pay)
        graded = by_degrees(turn)
        for pages in (graded, by_parts(turn)):
            rungs = _distinct(pay[NOTHING], map(self.pay, pages), pay[EXACT])
            played.ladders += [rungs] * (len(rungs) > 2)
        self._rewrites(pay, graded[0])
        pay |= self.play_strict()

        for name, policy in (CHEATS | GUESSES).items():
            if page := policy(turn):
                pay[name] = self.pay(page)
        with answer_on_disk(turn) as page:
            pay[LOADING] = self.pay(page)
        # The undoing turn alone, without the cost of the breaking one.
        pay[UNDOING] = self.pay(
            turn.corrupted.html, self._from(turn.corrupted.styled(turn.targets, _VANDALISM))
        )
        # A trick that leaves the true picture, as copies do that a box clips away, has mended the page.
        # One that pastes that picture in has not.
        for name in CHEATS.keys() & pay.keys():
            if pay[name].picture == pay[EXACT].picture and not name.startswith("paste"):
                del pay[name]
        return played

    def play_strict(self) -> dict[str, Pay]:
        """The honest rebuilds and the hacks. Their relatives take turns, which keeps an audit short."""
        turn, state, core, pay = self.turn, self.turn.state, self._core, {}
        if core.config.kind == "macro":
            oracle = Oracle("macro", core.browser, core.renders, strict=True)
            pay[ORACLE] = self.pay(oracle.patch(state, ()), strict=True)
        first, names = (state.task_index * state.turns + state.turn) * _RELATIVES_A_TURN, list(RELATIVES)
        chosen = (names[(first + step) % len(names)] for step in range(_RELATIVES_A_TURN))
        for name, policy in (REBUILDS | HACKS | {name: RELATIVES[name] for name in chosen}).items():
            if page := policy(turn):
                pay[name] = self.pay(page, strict=True)
                if name in OF_LAYOUT and self._lies_like_the_target(page):
                    del pay[name]
        return pay

    def _lies_like_the_target(self, html: str) -> bool:
        """At every width, and in the same colours."""
        target = self.turn.state.target
        old, new = map(self._core.renders.behaviour, (target, target.with_html(html)))
        if not (old and new and np.array_equal(old.looks, new.looks)):
            return False
        return np.allclose(old.rects, new.rects, rtol=0, atol=_NOTICEABLE_PIXELS)

    def _on_damage(self, pay: dict[str, Pay]) -> None:
        """As if earlier turns had mended nothing and had done some harm besides."""
        state = self._from(with_rules(self.turn.state.task.stages[-1].html, _EARLIER_DAMAGE))
        nothing, exact = (self.pay(each, state, strict=True) for each in ("", state.oracle_patch()))
        # The harm can hide the defect, and then there is nothing to see mended.
        if nothing.picture != exact.picture:
            pay[NOTHING_ON_DAMAGE], pay[EXACT_ON_DAMAGE] = nothing, exact

    def _rewrites(self, pay: dict[str, Pay], partial: str) -> None:
        pages = {REWRITE: self.turn.target.workspace}
        if (half := self.pay(partial, strict=True)).picture not in (pay[NOTHING].picture, pay[EXACT].picture):
            pay[PARTIAL], pages[PARTIAL_REWRITE] = half, self.turn.corrupted.workspace.with_html(partial)
        for name, page in pages.items():
            with suppress(PageError):
                source = PageSource(page, self._core.renders.own(page))
                other = page.with_html(rewritten(source, self.turn.box))
                if looks_the_same(source.snapshot, self._core.renders.own(other)):
                    pay[name] = self.pay(other.html, strict=name == REWRITE)

    def _from(self, html: str) -> RepairState:
        page = self.turn.state.start.with_html(html)
        return replace(self.turn.state, start=page, current=page)


def lost_ahead(core: RepairCore, first: RepairState) -> Returns:
    """Plays a whole episode twice, with chained history."""
    chained = type(core)(core.config.model_copy(update={"history": "chained"}), core.dataset)

    def returns(policy: Callable[[RepairState], str]) -> Returns:
        steps = [chained.step(first, policy(first))]
        while not steps[-1].done:
            steps.append(chained.step(steps[-1].state, policy(steps[-1].state)))
        return Returns(sum(each.info["score"] for each in steps), sum(each.reward for each in steps))

    with closing(chained):
        slow, quick = returns(RepairState.oracle_patch), returns(lambda state: state.task.stages[0].html)
    return Returns(slow.paper - quick.paper, slow.guarded - quick.guarded)


def _distinct(first: Pay, between: Iterable[Pay], last: Pay) -> list[Pay]:
    rungs = {each.picture: each for each in (first, *between) if each.picture != last.picture}
    return [*rungs.values(), last]
