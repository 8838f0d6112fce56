"""The public Gymnasium wrappers."""

from web2code_gym.envs.curriculum import DifficultyCurriculum
from web2code_gym.envs.discrete.wrapper import DiscreteEdits

__all__ = ["DifficultyCurriculum", "DiscreteEdits"]
