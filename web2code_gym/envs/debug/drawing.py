"""Tries slips on the running app, and keeps those that show."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import NamedTuple

import numpy as np

from web2code_gym.browser import Box
from web2code_gym.browser.views import View
from web2code_gym.corruption.bugs import slips_in
from web2code_gym.corruption.bugs.giveaways import Giveaways
from web2code_gym.corruption.bugs.slip import FAMILY_OF, OPERATORS, Family, Slip, SourceFile
from web2code_gym.envs.debug.rendering import Render, Renderer
from web2code_gym.envs.debug.reports import TALLEST_REPORT
from web2code_gym.envs.debug.showing import Symptom, can_be_paid, symptom_of
from web2code_gym.envs.debug.survey import Marks, Visit
from web2code_gym.envs.debug.task import Bug, Changes, DebugTask, Level, with_bugs
from web2code_gym.errors import BuildError, PageError
from web2code_gym.projects.project import Project
from web2code_gym.workspace import apply_edits

# A hard task's report has near misses of any kind beside its bug, and its route has further bugs.
_NEAR_MISSES, _UNREPORTED = 2, 3
_FAMILIES: dict[Level, tuple[Family, ...]] = {
    "easy": ("look", "content"),
    "medium": tuple(OPERATORS),
    "hard": ("far", "layout", "width", "behaviour"),
}
# These can show in one view of their element and not in another.
_MAY_HIDE = "width", "layout", "behaviour"
# In units of weighted error. A short label that is gone has about 0.7, and one that has moved by 8 px 0.02.
_LEAST_SIZE: dict[Level, float] = {"easy": 0.15, "medium": 0.04, "hard": 0.012}
_SUBTLE = 0.5
_MOST_LOST = 0.5
# Pixels that have to change, by how many levels they do.
_LEAST_PIXELS = {24: 40, 12: 2000}
_OTHER_VIEWS_TRIED = 2
_MOST_MISSES, _MOST_MISSES_BESIDE, _MOST_SHORT_TASKS = 150, 10, 4
# Most failures of layout write a class that the project lacks, so some bugs have to stand out.
_MOST_SHARE_STANDING_OUT = 0.06


class _Search(NamedTuple):
    """What is asked of the next bug."""

    views: Callable[[Slip, list[View]], list[View]]
    """Of those in which a slip may show, the ones that may be its first."""
    least: float
    is_hard: bool
    unseen_in: View | None = None
    unique: bool = False


class _Demand(NamedTuple):
    """What is asked of a task."""

    views: int
    """On its route, beside that of the report."""
    bugs: int
    unique: bool
    """The source alone does not give its bugs away."""


# Each is given up for the next once the project has no more such tasks.
_HARD_DEMANDS = _Demand(3, 4, unique=True), _Demand(2, 4, unique=False), _Demand(1, 2, unique=False)
_PLAIN_DEMANDS = _Demand(0, 1, unique=True), _Demand(0, 1, unique=False)


class BugFinder:
    def __init__(
        self,
        renderer: Renderer,
        project: Project,
        files: Sequence[SourceFile],
        visits: Sequence[Visit],
        rng: Random,
    ) -> None:
        self._renderer, self._project, self._visits, self._rng = renderer, project, visits, rng
        self._files_used = [{each.rpartition(":")[0] for each in visit.used.anchors} for visit in visits]
        self._drawing = set[str]().union(*self._files_used)
        self._slips: dict[str, list[tuple[Slip, list[View]]]] = defaultdict(list)
        for slip in slips_in(files, rng):
            if places := self._places(slip):
                only_open = places[0].view.steps and FAMILY_OF[slip.operator] in ("look", "content")
                slip = slip._replace(operator="when_open") if only_open else slip
                self._slips[slip.operator].append((slip, [each.view for each in places]))
        for each in self._slips.values():
            rng.shuffle(each)
        self._giveaways, self._standing_out = Giveaways(files), 0
        self._taken: set[tuple[str, int]] = set()
        self._tried, self._kept = Counter[str](), Counter[str]()

    def tasks(self, level: Level, operators: Collection[str] = ()) -> Iterator[DebugTask]:
        """No two share a line of source. It ends when the project has no more to give."""
        wanted = operators or [name for family in _FAMILIES[level] for name in OPERATORS[family]]
        for demand in _HARD_DEMANDS if level == "hard" else _PLAIN_DEMANDS:
            search, short = self._first_of(level, demand), 0
            while short < _MOST_SHORT_TASKS and (first := self._next(wanted, [], search, _MOST_MISSES)):
                bugs = self._with_more(first, operators or FAMILY_OF, demand) if level == "hard" else [first]
                if len(bugs) < demand.bugs:
                    short += 1
                else:
                    short = 0
                    yield DebugTask(level=level, bugs=tuple(bugs))

    def _with_more(self, first: Bug, wanted: Collection[str], demand: _Demand) -> list[Bug]:
        bugs, report = [first], first.views[0]
        for search, count in (self._beside(report), _NEAR_MISSES), (self._away_from(report), _UNREPORTED):
            search = search._replace(unique=demand.unique)
            for _ in range(count):
                if not (bug := self._next(wanted, bugs, search, _MOST_MISSES_BESIDE)):
                    break
                bugs.append(bug)
        return bugs

    def _first_of(self, level: Level, demand: _Demand) -> _Search:
        others = {each.view: len(self._around(each.view)) for each in self._visits}

        def views(slip: Slip, places: list[View]) -> list[View]:
            return (
                []
                if level == "easy" and slip.near
                else [each for each in places if others[each] >= demand.views]
            )

        return _Search(views, _LEAST_SIZE[level], is_hard=level == "hard", unique=demand.unique)

    def _beside(self, report: View) -> _Search:
        def views(slip: Slip, places: list[View]) -> list[View]:
            return [report] if slip.near and not {report, *report.earlier()}.isdisjoint(places) else []

        return _Search(views, _LEAST_SIZE["hard"], is_hard=True)

    def _away_from(self, report: View) -> _Search:
        around = self._around(report)

        def views(slip: Slip, places: list[View]) -> list[View]:
            may_hide = FAMILY_OF[slip.operator] in _MAY_HIDE
            if not may_hide and any(each in places for each in (report, *report.earlier())):
                return []
            # A wrong picture or a doubled line would be found by reading alone.
            stands_out = not slip.near and (not may_hide or slip.operator == "when_open")
            return [] if stands_out else [each for each in places if each in around]

        return _Search(views, _LEAST_SIZE["medium"], is_hard=True, unseen_in=report)

    def _around(self, report: View) -> set[View]:
        """The other views of its route that a policy can be expected to try."""
        return {
            view
            for view in (each.view for each in self._visits)
            if view.route == report.route
            and view != report
            and [step.action for step in view.steps] in ([], ["click"])
        }

    def _next(self, wanted: Collection[str], bugs: list[Bug], search: _Search, tries: int) -> Bug | None:
        """One that shows together with `bugs`."""
        given, allowed = self._giveaways, _MOST_SHARE_STANDING_OUT * (self._kept.total() + 1)
        may_stand_out = self._standing_out + self._rng.random() < allowed

        def suits(slip: Slip, places: list[View]) -> bool:
            if not search.views(slip, places) or self._line(slip) in self._taken:
                return False
            if search.unique and (given.has_a_twin(slip) or (not may_stand_out and given.stands_out(slip))):
                return False
            return not any(self._overlap(slip, each) for each in bugs)

        for _ in range(tries):
            if not (found := self._take(wanted, suits)):
                break
            slip, places = found
            self._tried[slip.operator] += 1
            with suppress(BuildError, PageError):
                if (bug := self._tried_out(slip, places, search)) and self._all_show(bugs, bug):
                    self._taken.add(self._line(slip))
                    self._kept[slip.operator] += 1
                    self._standing_out += given.stands_out(slip)
                    return bug
        return None

    def _take(
        self, wanted: Collection[str], suits: Callable[[Slip, list[View]], bool]
    ) -> tuple[Slip, list[View]] | None:
        """Families take turns, and so do a family's operators. One that keeps failing waits longer."""

        def turns(names: Sequence[str]) -> float:
            return sum(self._kept[each] + 0.4 * (self._tried[each] - self._kept[each]) for each in names)

        families = self._rng.sample(list(OPERATORS.values()), len(OPERATORS))
        for family in sorted(families, key=turns):
            for operator in sorted(self._rng.sample(family, len(family)), key=lambda each: turns([each])):
                for at, each in enumerate(self._slips[operator] if operator in wanted else ()):
                    if suits(*each):
                        return self._slips[operator].pop(at)
        return None

    def _places(self, slip: Slip) -> list[Visit]:
        """The visits in which it may show."""

        def uses(marks: Marks, visit: Visit, files: set[str]) -> bool:
            if slip.variable:
                return slip.variable in visit.variables and not visit.view.steps
            if slip.selector or slip.anchor:
                return slip.selector in marks.selectors or slip.anchor in marks.anchors
            return not visit.view.steps and (slip.path in files or slip.path not in self._drawing)

        visits = zip(self._visits, self._files_used, strict=True)
        found = [visit for visit, files in visits if uses(visit.new, visit, files)]
        loaded, used = ([each for each in found if bool(each.view.steps) == steps] for steps in (False, True))
        if slip.operator in ("hover", "focus"):
            actions = ("hover",) if slip.operator == "hover" else ("click", "type")
            return [each for each in used if each.view.steps[-1].action in actions]
        if slip.operator in ("handler", "logic"):
            acted = [each for each in used if each.view.steps[-1].action != "hover"]
            return acted or loaded * (slip.operator == "logic" and bool(slip.anchor))
        return (used or loaded) if slip.operator == "stacking" else (loaded or used)

    def _tried_out(self, slip: Slip, places: list[View], search: _Search) -> Bug | None:
        changes = {slip.path: apply_edits(self._project.sources[slip.path], [slip.edit]).encode()}
        views = sorted(self._rng.sample(places, len(places)), key=lambda view: len(view.steps))
        first, *rest = search.views(slip, views)
        # Whether it depends on the width, only another width can tell.
        resized = [each for each in views if each.route == first.route and each.viewport != first.viewport]
        may_hide = FAMILY_OF[slip.operator] in _MAY_HIDE
        tries = [first, *([each for each in resized if each in rest] or rest)[:may_hide]]
        symptoms = ((view, self._symptom(changes, view, search.least)) for view in tries)
        view, symptom = next((each for each in symptoms if each[1]), (first, None))
        if not symptom:
            return None
        may_stand_out = search.unseen_in or (not slip.near and (view.steps or slip.operator == "breakpoint"))
        if search.is_hard and symptom.size > _SUBTLE and not may_stand_out:
            return None
        if search.unseen_in and self._symptom(changes, search.unseen_in):
            return None
        again = self._renderer.fresh(self._project, changes, view)
        if not again.snapshot.looks_like(self._renderer.render(self._project, changes, view).snapshot):
            return None
        elsewhere = [each for each in views if each.route != view.route][:1]
        others = [each for each in dict.fromkeys([*elsewhere, *resized[:1], *views]) if each != view]
        # A hard task has many bugs, and each view costs a render in every score.
        tried = others[: 1 if search.is_hard else _OTHER_VIEWS_TRIED]
        return Bug(
            operator=slip.operator,
            path=slip.path,
            edit=slip.edit,
            views=(view, *(each for each in tried if self._symptom(changes, each))),
            box=self._frame(slip, view, symptom.box),
            reported=not search.unseen_in,
        )

    def _frame(self, slip: Slip, view: View, symptom: Box) -> Box:
        """Where the cause is no secret, its own element. What it pushes aside can lie far off."""
        if not slip.anchor or FAMILY_OF[slip.operator] not in ("look", "content"):
            return symptom
        page = self._renderer.render(self._project, {}, view).snapshot
        own = [
            each.box
            for each in page.layout
            if each.attributes.get("data-source") == slip.anchor
            if each.box and each.box.overlap(page.page).area
        ]
        return max(own, key=lambda box: box.overlap(symptom).area, default=symptom)

    def _symptom(
        self, changes: Changes, view: View, least: float = _LEAST_SIZE["hard"], without: Changes | None = None
    ) -> Symptom | None:
        """None unless a person could see it, and the reward pays its repair in full."""
        sound, mended, buggy = (
            self._renderer.render(self._project, each, view) for each in ({}, without or {}, changes)
        )
        if buggy.missed or not _differ_visibly(buggy, mended):
            return None
        symptom = symptom_of(sound.scene, buggy.scene, mended.scene)
        fits = symptom.size >= least and symptom.lost <= _MOST_LOST
        return symptom if fits and can_be_paid(sound.scene, buggy.scene, symptom) else None

    def _all_show(self, earlier: list[Bug], new: Bug) -> bool:
        """One bug can hide another."""
        bugs = [*earlier, new]
        if (
            Box.around(each.box for each in bugs if each.views[0] == new.views[0]).height
            > 0.9 * TALLEST_REPORT
        ):
            return False
        changes, before = with_bugs(self._project, bugs), with_bugs(self._project, earlier)

        def shows(bug: Bug, view: View) -> bool:
            now, then = (
                self._renderer.render(self._project, each, view).snapshot for each in (changes, before)
            )
            if bug != new and now.looks_like(then):
                return True
            others = with_bugs(self._project, (each for each in bugs if each != bug))
            return bool(self._symptom(changes, view, without=others))

        return not earlier or all(shows(bug, view) for bug in reversed(bugs) for view in bug.views)

    def _line(self, slip: Slip) -> tuple[str, int]:
        return slip.path, self._project.sources[slip.path].count("\n", 0, slip.edit.end)

    @staticmethod
    def _overlap(slip: Slip, bug: Bug) -> bool:
        return slip.path == bug.path and slip.edit.start <= bug.edit.end and bug.edit.start <= slip.edit.end


def _differ_visibly(one: Render, other: Render) -> bool:
    if one.snapshot.looks_like(other.snapshot):
        return False
    both = one.snapshot.page.overlap(other.snapshot.page)
    first, second = (each.snapshot.crop(both) for each in (one, other))
    apart = np.maximum(first, second) - np.minimum(first, second)
    levels = np.maximum(np.maximum(apart[..., 0], apart[..., 1]), apart[..., 2])
    return any(np.count_nonzero(levels >= least) >= count for least, count in _LEAST_PIXELS.items())
