"""Snapshots -> scores."""

from web2code_gym.rewards.paper import PaperScore, paper_score

__all__ = ["PaperScore", "paper_score"]
