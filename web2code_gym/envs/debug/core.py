"""The rules of a debugging episode. docs/debug.md is the manual."""

from dataclasses import replace
from functools import partial
from typing import Any

from cachetools import LRUCache
from PIL import Image

from web2code_gym.corruption.bugs.slip import FAMILY_OF
from web2code_gym.envs.core import Description, EnvCore, Options, Review, Transition
from web2code_gym.envs.custom_reward import PageView, RewardStep, custom_reward
from web2code_gym.envs.debug import file_tools
from web2code_gym.envs.debug.commands import Action, read_action
from web2code_gym.envs.debug.config import DebugConfig
from web2code_gym.envs.debug.dataset import DebugDataset
from web2code_gym.envs.debug.observation import observation_space, observe
from web2code_gym.envs.debug.oracle import oracle_answer
from web2code_gym.envs.debug.page_tools import PageTools
from web2code_gym.envs.debug.prompts import prompt
from web2code_gym.envs.debug.rendering import Renderer, version
from web2code_gym.envs.debug.reporting import DebugMetrics, review
from web2code_gym.envs.debug.reports import reports_of
from web2code_gym.envs.debug.scoring import MENDED, Scorer
from web2code_gym.envs.debug.state import DebugState
from web2code_gym.envs.debug.task import Changes, Covered, DebugTask, with_bugs
from web2code_gym.envs.debug.tools import List, Read, Search, tool_schemas
from web2code_gym.envs.grounding import why_ungrounded
from web2code_gym.envs.pictures import jpeg
from web2code_gym.envs.spaces import Observation
from web2code_gym.envs.timing import Stopwatch
from web2code_gym.errors import BuildError, PageError, PatchError
from web2code_gym.projects.project import Project
from web2code_gym.workspace import Workspace
from web2code_gym.workspace.applying import apply_changes
from web2code_gym.workspace.feedback import as_feedback, describe_notes
from web2code_gym.workspace.folders import checked

_TASKS_KEPT = 64


class DebugCore(EnvCore[DebugState]):
    """Find and mend the bugs in a project's source.

    Action: text that holds patches and commands, or tool calls.
    Observation: the bug reports with pictures of expected and actual, and what the last commands gave.
    Reward: the strict reward, at the end.
    End: terminated on SUBMIT, on a patch alone that mends everything, or on the last step; never truncated.
    """

    Config = DebugConfig
    # Doing nothing earns 0, and so would an answer that can't be read.
    training_defaults = {"invalid_penalty": 0.1}  # noqa: RUF012
    prompt_defaults = {"max_pixels": 6_000_000}  # noqa: RUF012
    history = "full"
    metrics = DebugMetrics()
    prompt_keys = frozenset({"report", "expected"})
    prompt = staticmethod(prompt)
    follow_up = staticmethod(partial(prompt, follows=True))
    why_ungrounded = staticmethod(partial(why_ungrounded, one_page=False))
    tools = staticmethod(tool_schemas)
    config: DebugConfig
    dataset: DebugDataset

    def __init__(self, config: DebugConfig, dataset: DebugDataset | None = None, episodes: int = 1) -> None:
        super().__init__(config, dataset, episodes)
        self.renderer, self.observation_space = Renderer(self.browser), observation_space()
        self._tasks: LRUCache[int, tuple[DebugTask, tuple[Covered, ...]]] = LRUCache(_TASKS_KEPT)

    @classmethod
    def open_dataset(cls, config: DebugConfig) -> DebugDataset:
        return DebugDataset(config)

    def close(self) -> None:
        self.renderer.close()

    def project(self, state: DebugState) -> Project:
        return self.dataset.project(state.task_index)

    def files(self, state: DebugState) -> Workspace:
        return self.project(state).files.with_files(state.changes)

    def reset(self, index: int, seed: int, options: Options) -> DebugState:
        if index not in self._tasks:
            self._tasks[index] = self.dataset.task(index, self.renderer)
        task, survey = self._tasks[index]
        changes, view = with_bugs(self.dataset.project(index), task.bugs), task.bugs[0].views[0]
        steps, commands = self.config.budget(task.level)
        return DebugState(
            task_index=index,
            task=task,
            survey=survey,
            changes=changes,
            view=view,
            steps=steps,
            commands=commands,
        )

    def step(self, state: DebugState, action: str) -> Transition[DebugState]:
        watch, read = Stopwatch({}), None
        after = replace(state, attempt=state.attempt + 1, results="", pictures=(), patched=False)
        try:
            with watch.phase("act"):
                read = read_action(action, self.files(state), state.commands)
                after, notes = self._patched(after, read)
                after, feedback = self._run(after, read), describe_notes(read.notes + notes)
        except PatchError as error:
            read, feedback = None, as_feedback(str(error))
        info: dict[str, Any] = {"applied": read is not None, "step": after.attempt}
        done = after.attempt >= after.steps or bool(read and read.submits)
        reward = 0.0 if read else 0.0 - self.config.invalid_penalty
        with watch.phase("score"):
            scorer = self.scorer(after)
            if done or (read and after.patched and not read.tools and scorer.mends_the_reports()):
                scores = scorer.info()
                if done := done or scores["strict"] >= MENDED:
                    info |= scores
                    reward += self._paid(after, action, info)
        no_op = bool(read and read.changes and not after.patched)
        return Transition(after, reward, info, feedback, done, no_op, watch.timings)

    def scorer(self, state: DebugState) -> Scorer:
        survey = self.dataset.survey(state.survey)
        return Scorer(self.renderer, self.project(state), survey, state.task, state.changes)

    def observe(self, state: DebugState, feedback: str) -> Observation:
        return observe(self.renderer, self.project(state), state, self.config, feedback)

    def oracle(self, state: DebugState) -> str:
        return oracle_answer(self.project(state), state, self.config.oracle)

    def position(self, state: DebugState) -> dict[str, Any]:
        return {"task": state.task_index, "project": self.project(state).name, "step": state.attempt}

    def final_attempt(self, state: DebugState) -> DebugState:
        return replace(state, attempt=state.steps - 1)

    def describe(self, state: DebugState) -> Description:
        project, operators = self.project(state), tuple(each.operator for each in state.task.bugs)
        families = tuple(FAMILY_OF.get(each, "other") for each in operators)
        digest = f"{version(project, state.changes)} {state.attempt}"
        return Description(project.name, digest, 1, state.task.level, operators, families)

    def pictures(self, state: DebugState, observation: Observation) -> dict[str, bytes]:
        named = {
            f"report {number}: {name}": observation[name][number - 1]
            for number in range(1, len(observation["expected"]) + 1)
            for name in ("expected", "actual")
            if not state.attempt
        }
        return {name: jpeg(Image.fromarray(each)) for name, each in named.items()}

    def review(self, state: DebugState, transition: Transition[DebugState]) -> Review:
        return review(self.renderer, self.project(state), state, transition)

    def _patched(self, state: DebugState, action: Action) -> tuple[DebugState, list[str]]:
        """A patch after which the app does not build, or a reported view hangs, is refused whole."""
        if not action.changes:
            return state, []
        project, before = self.project(state), self.files(state)
        project.check_changes([each.path for each in action.changes if each.path in before], before)
        files, notes = apply_changes(before, action.changes)
        project.check_changes(checked(files).changes_from(before), files)
        changes = files.changes_from(project.files)
        try:
            for report in reports_of(state.task):
                self.renderer.render(project, changes, report.view, tried=True)
        except BuildError as error:
            raise PatchError(
                f"The patch was not applied, since the project would not build:\n{error}"
            ) from None
        except PageError as error:
            raise PatchError(f"The patch was not applied. {error}") from None
        return replace(state, changes=changes, patched=changes != state.changes), notes

    def _run(self, state: DebugState, action: Action) -> DebugState:
        project, results = self.project(state), []
        files = file_tools.readable(self.files(state))
        page = PageTools(self.renderer, project, state.task, state.changes, state.view)
        for number, tool in enumerate(action.tools, 1):
            match tool:
                case List():
                    result = file_tools.list_files(tool, files)
                case Search():
                    result = file_tools.search(tool, project, files)
                case Read():
                    result = file_tools.read(tool, files)
                case _:
                    result = page.run(tool)
            subject = getattr(tool, "text", "") or getattr(tool, "path", "") or getattr(tool, "name", "")
            results.append(f"## {number}. {type(tool).__name__.upper()} {subject}".rstrip() + f"\n{result}")
        text = "\n\n".join(results).replace("\0", "").encode(errors="replace").decode()
        left = state.commands - len(action.tools)
        return replace(state, view=page.view, results=text, pictures=tuple(page.pictures), commands=left)

    def _paid(self, state: DebugState, answer: str, info: dict[str, Any]) -> float:
        if isinstance(self.config.reward, str):
            return float(info[self.config.reward])
        project, view = self.project(state), state.task.bugs[0].views[0]

        def page(changes: Changes) -> PageView:
            files = project.files.with_files(changes)
            return PageView(files, lambda: self.renderer.render(project, changes, view).snapshot.pixels)

        pages = map(page, (with_bugs(project, state.task.bugs), state.changes, {}))
        return custom_reward(self.config.reward, RewardStep(info, answer, *pages))
