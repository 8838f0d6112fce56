"""How a task's sentences are read: by its translations, the exact rules or the loose grammar."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from web2code_gym.errors import TaskSetError
from web2code_gym.pages.sites.task import SiteTask
from web2code_gym.pages.sites.translations import TRANSLATIONS, Translations, read_translations
from web2code_gym.pages.sites.workflows import Case, Workflow
from web2code_gym.verifier.grammar import Claim, Move, read_claims, read_moves
from web2code_gym.verifier.grammar.tokens import QUOTED
from web2code_gym.verifier.replay_parser import read_replay
from web2code_gym.verifier.step_parser import Check, Step, read_action, read_validation


class Action(NamedTuple):
    """One or both readings of a rule sentence. With both, the step only describes its control."""

    step: Step | None
    moves: tuple[Move, ...] | None


class Validation(NamedTuple):
    checks: list[Check]
    claims: list[Claim]


class Reader:
    def __init__(self, translations: Translations | None = None, loosely: bool = True) -> None:
        """Unless `loosely`, loose validations are left unread."""
        self.translations, self._loosely = translations or Translations(), loosely

    @classmethod
    def of(cls, task: SiteTask) -> "Reader":
        """Raises `TaskSetError` if a translation is of no sentence of the task, or can't be read itself."""
        name = f"{TRANSLATIONS} of {task.name}"
        reader = cls(given := read_translations(task.translations, name))
        cases = list(cases_of(task.workflows))
        for entries, read, sentences in (
            (given.actions, reader.action, {each for case in cases for each in case.actions}),
            (given.validations, reader.validation, {each for case in cases for each in case.validations}),
        ):
            for sentence, entry in entries.items():
                if sentence not in sentences:
                    raise TaskSetError(f"{name} translates {sentence!r}, which the task's tests don't have.")
                if read(sentence) is None:
                    raise TaskSetError(f"In {name}, the rules can't read all of {list(entry.rules)}.")
        return reader

    def action(self, sentence: str) -> list[Action] | None:
        """One that replays requests has no steps here, since `Browsers` carries it out."""
        if read_replay(sentence) is not None:
            return []
        entry, found = self.translations.actions.get(sentence), []
        for rule in entry.rules if entry else [sentence]:
            step = read_action(rule)
            moves = None if step and step.literal and not _may_be_misread(rule, step) else read_moves(rule)
            if step is None and moves is None:
                return None
            found.append(Action(step, moves))
        return found

    def validation(self, sentence: str) -> Validation | None:
        entry, found = self.translations.validations.get(sentence), Validation([], [])
        for rule in entry.rules if entry else [sentence]:
            if checks := read_validation(rule):
                found.checks.extend(checks)
            elif self._loosely and (claims := read_claims(rule)):
                found.claims.extend(claims)
            else:
                return None
        return found

    def claims(self, case: Case) -> list[Claim]:
        return [
            claim for each in case.validations if (read := self.validation(each)) for claim in read.claims
        ]

    def unread(self, case: Case) -> tuple[list[str], list[str]]:
        """Its actions, and its validations."""
        return (
            [each for each in case.actions if self.action(each) is None],
            [each for each in case.validations if self.validation(each) is None],
        )


def _may_be_misread(rule: str, step: Step) -> bool:
    """The exact rules may take too many words for a label, or for the title of a section."""
    return bool(step.target and (step.target.section or not QUOTED.search(rule)))


def cases_of(workflows: Sequence[Workflow]) -> Iterator[Case]:
    return (case for workflow in workflows for case in workflow.content)
