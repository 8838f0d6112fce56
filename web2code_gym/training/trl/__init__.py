"""The data set, reward function and environment factory for TRL. See docs/trl.md."""

from web2code_gym.training.trl.tasks import TrlTasks

__all__ = ["TrlTasks"]
