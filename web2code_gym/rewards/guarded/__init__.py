"""The guarded reward: progress on a turn's defects, less damage. docs/rewards.md explains the design."""

from web2code_gym.rewards.guarded.turn import GuardedScore, Turn

__all__ = ["GuardedScore", "Turn"]
