"""The rules of a Web2Code-page episode. docs/page.md is the manual."""

import math
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from cachetools import LRUCache

from web2code_gym.browser import Pixels, Snapshot
from web2code_gym.browser.png import decode_png
from web2code_gym.browser.snapshot import Recording
from web2code_gym.envs.core import Description, EnvCore, Options, Review, Transition
from web2code_gym.envs.custom_reward import PageView, RewardStep, custom_reward
from web2code_gym.envs.grounding import why_ungrounded
from web2code_gym.envs.page import prompts, reporting
from web2code_gym.envs.page.config import PageConfig
from web2code_gym.envs.page.dataset import PageDataset, PageTask, View
from web2code_gym.envs.page.faults import page_faults, without_faults
from web2code_gym.envs.page.notes import file_notes, with_advice
from web2code_gym.envs.page.observation import AssetList, blank, list_assets, observation_space
from web2code_gym.envs.page.rendering import PageBrowser
from web2code_gym.envs.page.scoring import strict_info, visual_info
from web2code_gym.envs.page.state import PageState
from web2code_gym.envs.prompts import Chat, Message, PromptStyle
from web2code_gym.envs.render_cache import RenderCache
from web2code_gym.envs.spaces import Observation
from web2code_gym.envs.timing import Stopwatch
from web2code_gym.errors import PageError, PatchError, TaskSetError
from web2code_gym.limits import MAX_PATCH_BYTES
from web2code_gym.rewards.strict.faults import Fault, untried
from web2code_gym.rewards.visual.judge import Reference
from web2code_gym.workspace import ENTRY, Viewport, Workspace, apply_answer, content_hash
from web2code_gym.workspace.feedback import as_feedback, describe_notes
from web2code_gym.workspace.linked_files import unloaded_notes
from web2code_gym.workspace.listings import fence_around
from web2code_gym.workspace.reading import read_answer

PHASES = "patch", "render", "score", "observe"
_SUBMIT = re.compile(rf"^\W*{prompts.SUBMIT}\W*$", re.M)
_NO_PAGE = f"The answer holds no file {ENTRY}. Send the whole page, from <!DOCTYPE html> to </html>."
# The cache holds six of a policy's renders for each episode, and a step needs two for each view.
_VIEWS_IN_AN_EPISODES_ROOM = 3


class PageCore(EnvCore[PageState]):
    """Write a whole page from its screenshot.

    Action: text that holds index.html. Later attempts may also be a patch, or SUBMIT.
    Observation: `reference`, `screenshot`, `other_references`, `other_screenshots`, `viewports`, `assets`,
    `asset_sheet`, `html`, `instruction`, `feedback`.
    Reward: the visual score, strict or your own, less what the earlier attempts were paid.
    Info: `score`, its parts in `dimensions`, and in `viewports` the score by each window's name.
    End: terminated after the last attempt, on SUBMIT, or when the page is exact; never truncated.
    """

    Config = PageConfig
    # No page earns less than 0, so a small penalty puts garbage below every try.
    training_defaults = {"reward": "strict", "invalid_penalty": 0.1}  # noqa: RUF012
    # The usual limits would blur the words of a long page, and cut off its HTML.
    prompt_defaults = {"max_pixels": 6_000_000}  # noqa: RUF012
    sampling_defaults = {"max_tokens": 16_384}  # noqa: RUF012
    metrics = reporting.PageMetrics()
    prompt_keys = frozenset({"reference", "asset_sheet"})
    prompt = staticmethod(prompts.prompt)
    browser: PageBrowser
    config: PageConfig
    dataset: PageDataset

    def __init__(self, config: PageConfig, dataset: PageDataset | None = None, episodes: int = 1) -> None:
        super().__init__(config, dataset, episodes)
        self.observation_space, self._strict = observation_space(), config.reward == "strict"
        self.browser = PageBrowser(episodes, tried=self._strict)
        room = episodes * math.ceil(self.dataset.most_views / _VIEWS_IN_AN_EPISODES_ROOM)
        self.renders = RenderCache(self.browser, room, _VIEWS_IN_AN_EPISODES_ROOM + 1, paint=True)
        self._tasks: LRUCache[int, PageTask] = LRUCache(max(2, episodes))

    @classmethod
    def open_dataset(cls, config: PageConfig) -> PageDataset:
        return PageDataset(config)

    def reset(self, index: int, seed: int, options: Options) -> PageState:
        """Studies the target now, so that a step has only the policy's page."""
        task = self._task(index)
        for view in task.views:
            self._reference(view)
        if self._strict and task.target:
            self.renders.behaviour(task.target)
        return PageState(task_index=index)

    def step(self, state: PageState, action: str) -> Transition[PageState]:
        task, watch = self._task(state.task_index), Stopwatch(dict.fromkeys(PHASES, 0))
        before = page = self.files(state)
        applied, submitted = True, False
        try:
            with watch.phase("patch"):
                page, notes, submitted = _edited(before, action)
            with watch.phase("render"):
                notes += self._render(task, page)
            feedback = describe_notes(notes)
        except PatchError as error:
            applied, feedback = False, as_feedback(str(error))
        except PageError as error:
            applied, page, submitted = False, before, False
            feedback = as_feedback(f"{error} The answer was undone.")
        with watch.phase("score"):
            shown = self._snapshots(task, page)
            scores = {
                size: self._reference(view).score(each)
                for view, (size, each) in zip(task.views, shown.items(), strict=False)
            }
            info = {"applied": applied, **visual_info(scores)}
            if self._strict:
                info |= strict_info(info["score"], self._faults(task, page, info["score"]))
            earned = self._earned(task, action, before, page, info)
            earlier = self._snapshots(task, before)
            no_op = applied and bool(earlier) and all(shown[size].looks_like(earlier[size]) for size in shown)
        answered = replace(
            state, written=page.changes_from(task.assets), attempt=state.attempt + 1, paid=earned
        )
        done = submitted or answered.attempt >= self.config.attempts or info.get("strict", info["score"]) >= 1
        reward = earned - state.paid - (0.0 if applied else self.config.invalid_penalty)
        return Transition(answered, reward, info, feedback, done, no_op, watch.timings)

    def observe(self, state: PageState, feedback: str) -> Observation:
        task, page = self._task(state.task_index), self.files(state)
        targets, shown, assets = self._targets(task), self._snapshots(task, page), self._assets(task)
        # Copies, so that nothing done to an observation reaches a later score.
        references = [each.copy() for each in targets.values()]
        screenshots = [shown[size].pixels.copy() if shown else blank(size) for size in targets]
        left = self.config.attempts - state.attempt
        return {
            "reference": references[0],
            "screenshot": screenshots[0],
            "other_references": tuple(references[1:]),
            "other_screenshots": tuple(screenshots[1:]),
            "viewports": "\n".join(f"{width}x{height}" for width, height in targets),
            "assets": assets.names,
            "asset_sheet": decode_png(assets.sheet).copy(),
            "html": page.html,
            "instruction": prompts.instruction(
                list(targets),
                left,
                has_page=bool(shown),
                has_pictures=assets.has_pictures,
                strict=self._strict,
            ),
            "feedback": feedback,
        }

    def oracle(self, state: PageState) -> str:
        task = self._task(state.task_index)
        if not task.target:
            raise TaskSetError(f"{task.name} was built from screenshots, so it has no oracle.")
        html, fence = task.target.html.removesuffix("\n"), fence_around(task.target.html)
        if len((answer := f"{fence}html\n{html}\n{fence}").encode()) > MAX_PATCH_BYTES:
            raise TaskSetError(f"{task.name} has no oracle: its HTML is longer than an answer may be.")
        return answer

    def position(self, state: PageState) -> dict[str, Any]:
        return super().position(state) | {"page": self._task(state.task_index).name}

    def files(self, state: PageState) -> Workspace:
        return self._task(state.task_index).assets.with_files(state.written)

    @classmethod
    def follow_up(cls, observation: Observation, style: PromptStyle) -> Message:
        return prompts.prompt(observation, style, follows=True)

    @classmethod
    def why_ungrounded(cls, answer: str, prompt: Chat) -> str | None:
        return why_ungrounded(answer, prompt, one_page=False)

    def describe(self, state: PageState) -> Description:
        task, page = self._task(state.task_index), self.files(state)
        digest = content_hash(each.digest.encode() for each in (page, *(view.page for view in task.views)))
        return Description(task.name, digest, domain=task.domain, html=page.html)

    def pictures(self, state: PageState, observation: Observation) -> dict[str, bytes]:
        """The review has them, each target beside its answer."""
        return {}

    def review(self, state: PageState, transition: Transition[PageState]) -> Review:
        task = self._task(state.task_index)
        shown = self._snapshots(task, self.files(transition.state))
        answers = {size: each.pixels for size, each in shown.items()}
        return Review(reporting.side_by_side(self._targets(task), answers, transition.info))

    def _task(self, index: int) -> PageTask:
        if index not in self._tasks:
            self._tasks[index] = self.dataset.task(index)
        return self._tasks[index]

    def _target(self, view: View) -> Snapshot:
        if not (png := view.screenshot):
            return self.renders.true(view.page)
        return self.renders.derived(view.page, "picture", lambda: Snapshot(None, [], Recording(png)))

    def _targets(self, task: PageTask) -> dict[Viewport, Pixels]:
        return {view.page.viewport: self._target(view).pixels for view in task.views}

    def _reference(self, view: View) -> Reference:
        def study() -> Reference:
            target = self._target(view)
            return (
                Reference.of_picture(target.pixels, view.page.viewport.width)
                if view.screenshot
                else Reference.of_render(target)
            )

        return self.renders.derived(view.page, "reference", study)

    def _assets(self, task: PageTask) -> AssetList:
        return self.renders.derived(
            task.views[0].page, ("assets", task.assets.digest), lambda: list_assets(task.assets, self.browser)
        )

    def _render(self, task: PageTask, page: Workspace) -> list[str]:
        """Renders it in every window, and gives notes on the first. It is tried there while still loaded."""
        notes = file_notes(page, self.renders.own(page)) + with_advice(self.browser.notes(page))
        if self._strict:
            self.renders.behaviour(page)
        for view in task.views[1:]:
            try:
                self.renders.own(page.at(view.page.viewport))
            except PageError as error:
                raise PageError(f"In a window {view.page.viewport.width} px wide: {error}") from None
        return notes

    def _snapshots(self, task: PageTask, page: Workspace) -> dict[Viewport, Snapshot]:
        """Empty before the policy has a page, or if its scripts pass a limit in a later render."""
        sizes = [view.page.viewport for view in task.views] if ENTRY in page else []
        with suppress(PageError):
            return {size: self.renders.own(page.at(size)) for size in sizes}
        return {}

    def _faults(self, task: PageTask, page: Workspace, score: float) -> list[Fault]:
        tried = self.renders.tried
        if not score:
            return []
        if not (answer := tried(page)):
            is_excused = task.target and not tried(task.target)
            return [] if is_excused else [untried(page.viewport.width)._replace(cost=score)]
        goal = (task.target and tried(task.target)) or without_faults(answer, may_hide=len(task.views) > 1)
        return page_faults(answer, goal, score)

    def _earned(
        self, task: PageTask, action: str, before: Workspace, page: Workspace, info: dict[str, Any]
    ) -> float:
        """What the page is worth."""
        if isinstance(self.config.reward, str):
            return float(info["strict" if self._strict else "score"])

        def view(each: Workspace) -> PageView:
            shown = self._snapshots(task, each).get(each.viewport)
            return PageView(each, lambda: shown.pixels if shown else blank(each.viewport))

        target = PageView(task.target or task.assets, lambda: self._target(task.views[0]).pixels)
        return custom_reward(self.config.reward, RewardStep(info, action, view(before), view(page), target))


def _edited(page: Workspace, action: str) -> tuple[Workspace, list[str], bool]:
    """The page after the answer, notes on that, and whether it is handed in."""
    reading = read_answer(action, page, one_page=True)
    submitted = bool(_SUBMIT.search(reading.prose))
    if not reading.changes and ENTRY not in page:
        raise PatchError("\n".join([_NO_PAGE, *reading.notes]))
    if submitted and not reading.changes and not reading.notes:
        return page, [], True
    edited, notes = apply_answer(page, action, one_page=True)
    if not edited.html.strip():
        raise PatchError(_NO_PAGE)
    return edited, notes + unloaded_notes(page, edited, one_page=True), submitted
