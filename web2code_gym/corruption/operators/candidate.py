"""A defect that has been proposed but not yet seen in a render."""

from dataclasses import dataclass

from web2code_gym.corruption.peers import Tell
from web2code_gym.corruption.task import Operator
from web2code_gym.workspace import Edit


@dataclass(frozen=True)
class Candidate:
    operator: Operator
    elements: tuple[int, ...]
    """Positions on the golden page."""
    edits: tuple[Edit, ...]
    tell: Tell = Tell.NONE
    dropped_classes: tuple[str, ...] = ()
    """Each must stay in use: a rule that styles nothing would point at the answer."""
