"""What a verification records."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from web2code_gym.browser import Pixels
from web2code_gym.pages.sites.workflows import Case

Verdict = Literal["pass", "fail", "blocked", "undecided"]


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
    shots: list[tuple[str, Pixels | None]] = field(default_factory=list, repr=False)
    """Each with its prototype's name. None if it was never reached."""
    seconds: float = 0.0
    """From when the site was up."""
