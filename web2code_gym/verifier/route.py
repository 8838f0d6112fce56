"""Which prototype the browser should show after each case. It follows from the task alone."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from web2code_gym.pages.sites.workflows import Case, Workflow
from web2code_gym.verifier.grammar.words import squashed
from web2code_gym.verifier.grounding.prototypes import Prototype, Prototypes, is_home
from web2code_gym.verifier.readings import Reader

_STAYING = "hover", "scroll", "reveal", "wait", "refresh"


class _Leg(NamedTuple):
    verb: str
    label: str = ""


def _leads_home(label: str) -> bool:
    """A link called "Index" may lead to a list of terms."""
    return is_home(label) and squashed(label) != "index"


class Route:
    def __init__(
        self, reader: Reader, workflows: Sequence[Workflow] = (), prototypes: Prototypes | None = None
    ) -> None:
        """Without prototypes, none is ever expected."""
        self.reader, self.prototypes = reader, prototypes or Prototypes({})
        opening = (
            name
            for each in workflows
            for name, shot in each.prototype.items()
            if not min(shot.idx, len(each.content))
        )
        self.home = self.prototypes.all.get(next(opening, "")) or self.prototypes.named("home")
        # A label that led to a prototype once does so again, if the prototype bears it out.
        self._leads: dict[str, Prototype] = {}
        for workflow in workflows:
            for at, case in enumerate(workflow.content):
                legs = [each for each in self._legs(case) if each.verb not in _STAYING]
                if (taken := self._taken(workflow, at + 1)) and legs and legs[-1].verb == "click":
                    label = squashed(legs[-1].label)
                    if label and label in squashed(taken.title + taken.name):
                        self._leads[label] = taken

    def expected(self, workflow: Workflow) -> list[Prototype | None]:
        """Before the first case, and then after each."""
        history = [self._taken(workflow, 0) or self.home]
        found = history.copy()
        for at, case in enumerate(workflow.content):
            claims = self.reader.claims(case)
            for leg in self._legs(case):
                if leg.verb == "back":
                    history = history[:-1] or history
                elif leg.verb == "home" or (leg.verb == "click" and _leads_home(leg.label)):
                    history.append(self.home)
                elif leg.verb == "click":
                    history.append(self._leads.get(squashed(leg.label)))
                elif leg.verb not in _STAYING:
                    history[-1] = None
            names = (
                " ".join(term.text for term in each.terms)
                for each in claims
                if each.kind == "page" and not each.absent
            )
            named = [
                self.home if is_home(each) else self.prototypes.named(each, one_of_many=False)
                for each in names
                if each
            ]
            if any(each.kind in ("menu", "dialog") or "open" in each.states for each in claims) and not named:
                history[-1] = None
            history[-1] = self._taken(workflow, at + 1) or next(filter(None, named), None) or history[-1]
            found.append(history[-1])
        return found

    def last_label(self, case: Case) -> str:
        legs = [each for each in self._legs(case) if each.verb not in _STAYING]
        return legs[-1].label if legs and legs[-1].verb == "click" else ""

    def _taken(self, workflow: Workflow, played: int) -> Prototype | None:
        names = (
            name
            for name, shot in workflow.prototype.items()
            if min(shot.idx, len(workflow.content)) == played
        )
        return self.prototypes.all.get(next(names, ""))

    def _legs(self, case: Case) -> Iterator[_Leg]:
        for sentence in case.actions:
            if (actions := self.reader.action(sentence)) is None:
                yield _Leg("click")
            for step, moves in actions or ():
                if step and step.verb == "click" and re.search(r"\blogo\b", sentence):
                    yield _Leg("home")
                    continue
                for verb, target, value in moves or ():
                    label = " ".join(each.text for each in target.terms) if target else ""
                    home = (verb == "open" and value == "/") or (
                        verb == "click" and target and target.kind == "logo"
                    )
                    yield _Leg("home" if home else "click" if verb in ("visit", "open") else verb, label)
                if step and moves is None:
                    kind = (
                        "home"
                        if (step.verb, step.value) == ("open", "/")
                        else step.verb.replace("open", "click")
                    )
                    yield _Leg(kind, step.target.name if step.target else "")
