"""The rules of an episode, as functions of its state."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from web2code_gym.browser import Browser, Snapshot
from web2code_gym.corruption.injection import SURROUNDINGS
from web2code_gym.corruption.locating import follow_box, sound_box
from web2code_gym.envs.observation import Observation, observe
from web2code_gym.envs.renders import Renders
from web2code_gym.envs.settings import Settings
from web2code_gym.envs.state import State
from web2code_gym.envs.timing import Stopwatch
from web2code_gym.errors import PageError, PatchError
from web2code_gym.rewards import paper_score
from web2code_gym.workspace import apply_edits, apply_patch


@dataclass(frozen=True)
class Outcome:
    state: State
    """Still in the same turn, with the attempt counted."""
    reward: float
    feedback: str
    info: dict[str, Any]


class Referee:
    def __init__(self, settings: Settings, browser: Browser) -> None:
        self._settings = settings
        self.renders = Renders(browser)

    def prepare(self, state: State) -> None:
        self.renders.begin(state.task.stages[: state.turns - state.turn + 1])

    def judge(self, state: State, patch: str, watch: Stopwatch) -> Outcome:
        if not isinstance(patch, str):
            raise TypeError(f"An action is the text of a patch, not {type(patch).__name__}.")
        try:
            with watch.phase("patch"):
                page = apply_patch(state.current, patch)
            with watch.phase("render"):
                output, feedback = self.renders.own(page), ""
        except PatchError as error:
            page, output, feedback = state.current, self.renders.own(state.current), str(error)
        except PageError as error:
            page, output, feedback = (
                state.current,
                self.renders.own(state.current),
                f"{error} The patch was undone.",
            )
        with watch.phase("score"):
            sound, broken = self.renders.true(state.sound), self.renders.true(state.broken)
            paper = paper_score(sound.pixels, broken.pixels, output.pixels)
        penalty = self._settings.invalid_penalty if feedback else 0.0
        return Outcome(
            replace(state, current=page, attempt=state.attempt + 1, paid=paper.score),
            paper.score - state.paid - penalty,
            feedback,
            {"applied": not feedback, **paper._asdict()},
        )

    def advance(self, state: State) -> State | None:
        """What follows a judged attempt: another one, a later turn, or None at the end."""
        if state.attempt < self._settings.attempts and not self._is_exact(state):
            return state
        page = state.current if self._settings.history == "chained" else None
        for turn in range(state.turn + 1, state.turns):
            following = State.at_turn(state.task, state.task_index, turn, page)
            if not self._is_mended(following):
                return following
        return None

    def observe(self, state: State, feedback: str) -> Observation:
        sound, broken, page = (
            self.renders.true(state.sound),
            self.renders.true(state.broken),
            self.renders.own(state.current),
        )
        box = follow_box(state.step, sound, broken, page)
        reference = (sound, sound_box(state.step, sound)) if self._settings.reference else None
        return observe(state.current.html, feedback, page, box, reference)

    def _is_exact(self, state: State) -> bool:
        """The page looks like the target, but for damage that the turn began with."""
        output = self.renders.own(state.current)
        if output.looks_like(self.renders.true(state.sound)):
            return True
        with suppress(PageError):
            mended = apply_edits(state.start.html, state.repairs(state.start))
            return output.looks_like(self.renders.own(state.start.with_html(mended)))
        return False

    def _is_mended(self, state: State) -> bool:
        """The turn's defects are gone, from the source or at least from the picture."""
        if state.current.digest == state.broken.digest:
            return False
        if not state.repairs(state.current):
            return True
        sound, broken, page = (
            self.renders.true(state.sound),
            self.renders.true(state.broken),
            self.renders.own(state.current),
        )
        if page.looks_like(sound):
            return True
        wanted = sound.crop(sound_box(state.step, sound).grown(SURROUNDINGS))

        def shows_wanted(snapshot: Snapshot) -> bool:
            box = follow_box(state.step, sound, broken, snapshot)
            return np.array_equal(snapshot.crop(box.grown(SURROUNDINGS)), wanted)

        # A target that only moved within empty space looks the same, mended or not.
        return shows_wanted(page) and not shows_wanted(broken)
