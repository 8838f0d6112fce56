"""The strict reward, over the views in which a task's bugs show and a sample of the others."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from web2code_gym.browser import Box
from web2code_gym.browser.views import View
from web2code_gym.corruption.bugs.slip import FAMILY_OF
from web2code_gym.envs.debug.rendering import Render, Renderer, ViewSummary
from web2code_gym.envs.debug.sampling import sampled_views
from web2code_gym.envs.debug.showing import symptom_of, turn_of
from web2code_gym.envs.debug.task import Bug, Changes, Covered, DebugTask, with_bugs
from web2code_gym.errors import PageError
from web2code_gym.projects.project import Project
from web2code_gym.rewards.guarded.turn import GuardedScore
from web2code_gym.rewards.strict.comparison import TriedPage
from web2code_gym.rewards.strict.faults import Fault, find_faults, untried

Cost = dict[str, Any]
MENDED = 0.999
_MOST_LISTED = 20


class Scorer:
    """For one answer to one task."""

    def __init__(
        self,
        renderer: Renderer,
        project: Project,
        survey: Sequence[Covered],
        task: DebugTask,
        answer: Changes,
    ) -> None:
        self._renderer, self._project, self._survey, self._bugs = renderer, project, survey, task.bugs
        self._start, self._answer = with_bugs(project, task.bugs), answer
        self._scores: dict[View, GuardedScore] = {}

    def mends_the_reports(self) -> bool:
        """A quick test, before the whole score is worth asking for."""
        return not self._answer or all(self._share(bug, bug.views[0]) >= MENDED for bug in self._bugs)

    def info(self) -> dict[str, Any]:
        views = self.views()
        shares = {bug: float(np.mean([self._share(bug, view) for view in bug.views])) for bug in self._bugs}
        progress = round(sum(shares.values()) / len(shares), 9)
        damages = _worst_of_each([each for view in views for each in self._damages(view)])
        faults = _worst_of_each([each for view in views for each in self._faults(view, shares)])
        damage, flaws = (round(sum((each["cost"] for each in costs), 0.0), 9) for costs in (damages, faults))
        defects = [
            {
                "operator": bug.operator,
                "dimension": FAMILY_OF.get(bug.operator, "other"),
                "mended": share,
                "box": list(bug.box),
                "views": {str(view): self._share(bug, view) for view in bug.views},
            }
            for bug, share in shares.items()
        ]
        strict = max(-1.0, progress - damage - flaws)
        return {
            "score": max(0.0, strict),
            "strict": strict,
            "guarded": max(-1.0, progress - damage),
            "progress": progress,
            "damage": damage,
            "defects": defects,
            "damages": _listed(damages),
            "faults": _listed(faults),
            "views": list(map(str, views)),
        }

    def views(self) -> list[View]:
        """Those on the way count too, or a menu that never opens would pass for one that closes."""
        if self._answer in ({}, self._start):
            return []
        own = [step for bug in self._bugs for view in bug.views for step in (view, *view.earlier())]
        checked = list(dict.fromkeys(own))
        return checked + sampled_views(self._project, self._survey, self._start, self._answer, checked)

    def _render(self, changes: Changes, view: View) -> Render:
        return self._renderer.render(self._project, changes, view, tried=True)

    def _own(self, view: View) -> Render | None:
        try:
            return self._render(self._answer, view)
        except PageError:
            return None

    def _sound(self, view: View, own: Render) -> ViewSummary:
        """A fingerprint from another machine may match nothing, which only costs a render."""
        stored = (each.fingerprint for each in self._survey if each.view == view)
        return own.summary if own.summary.fingerprint in stored else self._renderer.sound(self._project, view)

    def _share(self, bug: Bug, view: View) -> float:
        if self._answer in ({}, self._start):
            return float(not self._answer)
        return float(np.nan_to_num(self._score(view).mended[self._shown_in(view).index(bug)]).round(9))

    def _shown_in(self, view: View) -> list[Bug]:
        return [bug for bug in self._bugs if view in bug.views]

    def _score(self, view: View) -> GuardedScore:
        if view not in self._scores:
            self._scores[view] = self._compared(view)
        return self._scores[view]

    def _compared(self, view: View) -> GuardedScore:
        bugs = self._shown_in(view)
        if not (answer := self._own(view)):
            return GuardedScore(np.zeros(len(bugs)), [])
        if answer.scene.digest == self._sound(view, answer).digest:
            return GuardedScore(np.ones(len(bugs)), [])
        buggy = self._render(self._start, view).scene
        if answer.scene.digest == buggy.digest:
            return GuardedScore(np.zeros(len(bugs)), [])
        sound = self._render({}, view).scene

        def score(among: list[Bug]) -> GuardedScore:
            others = (with_bugs(self._project, (each for each in self._bugs if each != bug)) for bug in among)
            alone = (self._renderer.render(self._project, each, view).scene for each in others)
            defects = [symptom_of(sound, buggy, each).defect for each in alone]
            return turn_of(sound, buggy, defects).score(buggy, answer.scene, lambda: None)

        first, rest = score(bugs), [each for each in self._bugs if each not in bugs]
        if not (first.damage and rest and len(self._bugs) > 1):
            return first
        # What the repair of any bug does here is no damage, also of one that is not judged here.
        return first._replace(damages=min(first, score(bugs + rest), key=lambda each: each.damage).damages)

    def _damages(self, view: View) -> Iterator[Cost]:
        for each in self._score(view).damages:
            box = list(Box.between(*each.rect))
            yield {"what": each.what, "item": each.item, "cost": each.cost, "box": box, "view": str(view)}

    def _faults(self, view: View, shares: dict[Bug, float]) -> Iterator[Cost]:
        earned = sum(share for bug, share in shares.items() if view in bug.views) / len(shares)
        faults: list[Fault] = [untried(view.viewport.width)]
        if own := self._own(view):
            answer, wanted = _tried(own), self._sound(view, own).behaviour
            sound = TriedPage(wanted, lambda: self._render({}, view).snapshot)
            # Where all is as on the sound page, the buggy one is not needed.
            is_clean = answer.behaviour.digest == wanted.digest or not (
                earned or find_faults(answer, sound, sound)
            )
            faults = (
                []
                if is_clean
                else find_faults(answer, sound, _tried(self._render(self._start, view)), (), earned)
            )
        for each in faults:
            yield each.as_json() | {"view": str(view)}


def _tried(render: Render) -> TriedPage:
    assert render.behaviour
    return TriedPage(render.behaviour, lambda: render.snapshot)


def _worst_of_each(costs: list[Cost]) -> list[Cost]:
    """The same harm is charged in the view where it is worst, however many show it."""
    groups: dict[tuple[str, str], dict[str, list[Cost]]] = {}
    for each in costs:
        groups.setdefault((each["what"], each["item"]), {}).setdefault(each["view"], []).append(each)
    worst = (
        max(views.values(), key=lambda own: sum(each["cost"] for each in own)) for views in groups.values()
    )
    return sorted((each for own in worst for each in own), key=lambda each: -each["cost"])


def _listed(costs: list[Cost]) -> list[Cost]:
    if len(costs) <= _MOST_LISTED:
        return costs
    first, rest = costs[: _MOST_LISTED - 1], costs[_MOST_LISTED - 1 :]
    cost = sum(each["cost"] for each in rest)
    return [
        *first,
        {"what": "other", "item": f"{len(rest)} more items", "cost": cost, "box": [0] * 4, "view": ""},
    ]
