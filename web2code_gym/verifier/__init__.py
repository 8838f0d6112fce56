"""Drives a deployed site through a task's workflows, and records the evidence."""

from web2code_gym.verifier.evidence import CaseResult, Evidence, Verdict
from web2code_gym.verifier.judging import Judging
from web2code_gym.verifier.scoring import Scores
from web2code_gym.verifier.verifying import Verifier

__all__ = ["CaseResult", "Evidence", "Judging", "Scores", "Verdict", "Verifier"]
