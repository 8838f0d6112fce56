"""The patch that mends a turn."""

from web2code_gym.envs.renders import Renders
from web2code_gym.envs.state import State
from web2code_gym.workspace import write_patch
from web2code_gym.workspace.stretches import Stretches


def oracle_patch(state: State, shown: Stretches, renders: Renders) -> str:
    """It quotes only what is `shown`, where it can."""
    return write_patch(state.current.html, state.repairs(state.current), shown)
