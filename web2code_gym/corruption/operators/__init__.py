"""The nine operators. Each proposes defects; `drawing` keeps those that a render shows."""

from random import Random

from web2code_gym.corruption.difficulty import Difficulty
from web2code_gym.corruption.operators.candidate import Candidate
from web2code_gym.corruption.operators.restructuring import Restructurer
from web2code_gym.corruption.operators.restyling import Restyler
from web2code_gym.corruption.operators.rewording import Reworder
from web2code_gym.corruption.survey import Survey
from web2code_gym.corruption.task import Operator

__all__ = ["Candidate", "Operators"]


class Operators:
    def __init__(self, page: Survey, difficulty: Difficulty) -> None:
        self._restyler = Restyler(page, difficulty)
        self._reworder = Reworder(page, difficulty)
        self._restructurer = Restructurer(page)

    def propose(self, operator: Operator, elements: list[int], rng: Random) -> list[list[Candidate]]:
        """Defects in `elements`, in one list for each way that the operator has of making them."""
        match operator:
            case "reorder":
                return [list(self._restructurer.reorder(elements))]
            case "remove":
                return [list(self._restructurer.remove(elements))]
            case "reword":
                return list(self._reworder.propose(elements, rng))
            case _:
                return list(self._restyler.propose(operator, elements, rng))
