"""What a verification records, and the paper's scores for it."""

import re
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, Literal, NamedTuple

from web2code_gym.browser import Snapshot
from web2code_gym.pages.sites.workflows import Case

Verdict = Literal["pass", "fail", "blocked", "undecided"]
_FUNCTIONS = {
    "authentication": r"\b(sign|log)[ -]?(in|out|up)|password|regist",
    "files": r"upload|download|attach|video|audio",
    "search": r"search|filter|\bsort",
    "records": r"creat|\bedit|delet|\badd\b|remov|updat",
    "forms": r"\bform\b|submit",
    "navigation": r"navigat|\blink|\bmenu|\bpage\b",
}


class Finding(NamedTuple):
    verdict: Verdict
    reason: str = ""


PASS = Finding("pass")


@dataclass(frozen=True)
class CaseResult:
    workflow: int
    case: Case
    verdict: Verdict
    reason: str
    by_agent: bool = False
    screenshot: bytes = field(default=b"", repr=False)
    """A JPEG, of a case that did not pass."""


@dataclass
class Evidence:
    deployed: bool
    log: str = ""
    cases: list[CaseResult] = field(default_factory=list)
    """Set-up included."""
    shots: list[tuple[str, Snapshot | None]] = field(default_factory=list, repr=False)
    """Each with its prototype's name. None if it was never reached."""
    seconds: float = 0.0
    """From when the site was up."""
    stopped: str = ""
    """Why the site did not come up, or was up no longer when the tests ended."""


@dataclass(frozen=True)
class Scores:
    deployed: bool
    visual: list[tuple[str, float]]
    cases: list[CaseResult]
    """Those that count."""
    stopped: str = ""
    unused: tuple[str, ...] = ()
    """The task's prototypes that no workflow captures. They count only in the pooled VS."""

    @property
    def vs(self) -> float | None:
        return fmean(score for _, score in self.visual) if self.visual else None

    @property
    def fs(self) -> float | None:
        return fmean(each.verdict == "pass" for each in self.cases) if self.cases else None

    @property
    def score(self) -> float:
        return fmean(each for each in (self.vs, self.fs) if each is not None)

    def as_json(self) -> dict[str, Any]:
        return {
            "score": self.score,
            "vs": self.vs,
            "fs": self.fs,
            "deployed": self.deployed,
            "stopped": self.stopped,
            "undecided": sum(each.verdict == "undecided" for each in self.cases),
            "prototypes": [{"name": name, "score": score} for name, score in self.visual],
            "unused_prototypes": list(self.unused),
            "cases": [
                {
                    "workflow": each.workflow,
                    "objective": each.case.objective,
                    "function": function_of(each.case),
                    "verdict": each.verdict,
                    "reason": each.reason,
                    "by_agent": each.by_agent,
                }
                for each in self.cases
            ],
        }


def function_of(case: Case) -> str:
    """The official files name none, so it is guessed from the objective."""
    guesses = (name for name, words in _FUNCTIONS.items() if re.search(words, case.objective, re.I))
    return case.function or next(guesses, "other")
