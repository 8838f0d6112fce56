"""The rules of a Vision2Web episode. docs/vision2web.md is the manual."""

from collections.abc import Set
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from PIL import Image

from web2code_gym.browser.live import Viewport
from web2code_gym.browser.png import encode_png
from web2code_gym.envs.core import Description, EnvCore, Options, Review, Transition
from web2code_gym.envs.custom_reward import PageView, RewardStep, custom_reward
from web2code_gym.envs.grounding import why_ungrounded
from web2code_gym.envs.pictures import jpeg
from web2code_gym.envs.sites.actions import Action, read_action, written_by
from web2code_gym.envs.sites.config import RewardConfig, SiteConfig
from web2code_gym.envs.sites.dataset import SiteDataset
from web2code_gym.envs.sites.observation import observation_space, observe
from web2code_gym.envs.sites.oracle import oracle_answer
from web2code_gym.envs.sites.prompts import prompt
from web2code_gym.envs.sites.reporting import SiteMetrics, review
from web2code_gym.envs.sites.state import DEPLOYMENT_TRIES, SiteState
from web2code_gym.envs.spaces import Observation
from web2code_gym.envs.timing import Stopwatch
from web2code_gym.errors import PageError, PatchError
from web2code_gym.limits import MAX_LOG_CHARS
from web2code_gym.pages.sites.task import Level, SiteTask
from web2code_gym.sandbox import START, run_command
from web2code_gym.verifier import Verifier
from web2code_gym.workspace import ENTRY, Workspace, apply_answer
from web2code_gym.workspace.applying import apply_changes
from web2code_gym.workspace.feedback import as_feedback, describe_notes, opening
from web2code_gym.workspace.folders import checked
from web2code_gym.workspace.linked_files import unloaded_notes


class SiteCore(EnvCore[SiteState]):
    """Build a site from its prototypes.

    Action: text that holds files or patches, and the commands SHELL, PREVIEW and SUBMIT.
    Observation: the prototypes, requirements, resources and files, a screenshot and the logs.
    Reward: the level's score at the end, or with `gain` each change in it.
    End: terminated on a submission that starts, the third that does not, or the last step; never truncated.
    """

    level: ClassVar[Level]
    Config = SiteConfig
    # No site scores under 0, so an unusable answer ranks below every site.
    training_defaults = {"invalid_penalty": 0.1}  # noqa: RUF012
    metrics = SiteMetrics()
    prompt_keys = frozenset({"prototypes"})
    prompt = staticmethod(prompt)
    follow_up = staticmethod(partial(prompt, follows=True))
    why_ungrounded = staticmethod(partial(why_ungrounded, one_page=False))
    config: SiteConfig
    dataset: SiteDataset

    def __init__(self, config: SiteConfig, dataset: SiteDataset | None = None, episodes: int = 1) -> None:
        super().__init__(config, dataset, episodes)
        self.verifier, self.observation_space = Verifier(config.rules()), observation_space()

    @classmethod
    def open_dataset(cls, config: SiteConfig) -> SiteDataset:
        return SiteDataset(cls.level, config)

    @classmethod
    def revision(cls, config: SiteConfig) -> int:
        """Revision 1 compared pixels alone, read no loose wording, and had no packages."""
        return 2

    def close(self) -> None:
        self.verifier.close()

    def task(self, state: SiteState) -> SiteTask:
        return self.dataset.task(state.task_index, state.seed, self.verifier)

    def files(self, state: SiteState) -> Workspace:
        return self.task(state).resources.with_files(state.changes)

    def reset(self, index: int, seed: int, options: Options) -> SiteState:
        task = self.dataset.task(index, seed, self.verifier)
        # Before the policy is asked, so that no step waits for OCR or learns that there is none.
        self.verifier.prepare(task, judged=not self.config.judge)
        first = task.workflows[0].resolution
        return SiteState(task_index=index, seed=seed, viewport=Viewport(first.width, first.height))

    def step(self, state: SiteState, action: str) -> Transition[SiteState]:
        return self.pay(self.config, state, action, self.act(state, action))

    def observe(self, state: SiteState, feedback: str) -> Observation:
        return observe(self.task(state), self.files(state), state, self.config, feedback)

    def oracle(self, state: SiteState) -> str:
        """Writes the reference solution and submits it."""
        return oracle_answer(self.task(state))

    def position(self, state: SiteState) -> dict[str, Any]:
        task = self.task(state)
        return {"task": state.task_index, "site": task.name, "category": task.category, "step": state.attempt}

    def final_attempt(self, state: SiteState) -> SiteState:
        return replace(state, attempt=self.config.steps - 1)

    def describe(self, state: SiteState) -> Description:
        task, html = self.task(state), (state.changes.get(ENTRY) or b"").decode(errors="replace")
        # A command's output may differ when it is run again, so only the task is held to be the same.
        return Description(task.name, f"{task.name} {state.attempt}", domain=task.category, html=html)

    def pictures(self, state: SiteState, observation: Observation) -> dict[str, bytes]:
        named = zip(self.task(state).prototypes, observation["prototypes"], strict=True)
        return {
            f"prototype: {name}": jpeg(Image.fromarray(each)) for name, each in named if not state.attempt
        }

    def review(self, state: SiteState, transition: Transition[SiteState]) -> Review:
        return review(transition.state, transition.result)

    def act(self, state: SiteState, answer: str) -> Transition[SiteState]:
        """The first half of a step. It pays nothing."""
        watch = Stopwatch({})
        with watch.phase("act"):
            after, applied, feedback = self._apply(
                replace(state, attempt=state.attempt + 1, shell_log=""), answer
            )
        done = after.submitted or after.attempt >= self.config.steps or after.failed_tries == DEPLOYMENT_TRIES
        no_op = applied and after.changes == state.changes
        return Transition(
            after, 0.0, {"applied": applied, "step": after.attempt}, feedback, done, no_op, watch.timings
        )

    def pay(
        self, config: RewardConfig, before: SiteState, answer: str, acted: Transition[SiteState]
    ) -> Transition[SiteState]:
        """The second half. With `gain` or without, an episode's rewards add up to its final score."""
        state, watch = acted.state, Stopwatch({**acted.timings, "verify": 0})
        penalty = 0.0 if acted.info["applied"] else config.invalid_penalty
        if not (acted.done or (config.gain and state.changes != before.changes)):
            return replace(acted, reward=0.0 - penalty, timings=watch.timings)
        task = self.task(state)
        gave_up = state.failed_tries == DEPLOYMENT_TRIES
        with watch.phase("verify"):
            evidence = self.verifier.record(Workspace({}) if gave_up else self.files(state), task, config)
            evidence.stopped = state.stopped if gave_up else evidence.stopped
            scores = self.verifier.score(task, evidence, config)
        info, earned = acted.info | scores.as_json(), scores.score
        if config.reward:
            start, now = (
                PageView(self.files(each), each.picture)
                for each in (replace(state, changes={}, screenshot=b""), state)
            )
            target = PageView(
                task.resources.with_files(task.solution), lambda: task.prototype(next(iter(task.prototypes)))
            )
            earned = custom_reward(config.reward, RewardStep(info, answer, start, now, target))
        reward, state = earned - state.paid - penalty, replace(state, paid=earned)
        return replace(acted, state=state, reward=reward, info=info, timings=watch.timings, result=scores)

    def _apply(self, state: SiteState, answer: str) -> tuple[SiteState, bool, str]:
        """The state after the answer, whether it could be used, and the feedback."""
        before = files = self.files(state)
        try:
            action, notes = read_action(answer, files)
            if action.changes:
                files, more_notes = apply_changes(files, action.changes)
                files, notes = checked(files), notes + more_notes
            files, log, more_notes = self._run(action.shell, files, files.changes_from(before).keys())
            state, notes = replace(state, shell_log=log), notes + more_notes
        except PatchError as error:
            return state, False, as_feedback(str(error))
        state, failure = self._carry_out(state, files, action)
        files = self.files(state)
        notes = [failure] * bool(failure) + notes + unloaded_notes(before, files, served=START in files)
        return state, True, describe_notes(notes)

    def _run(
        self, commands: list[str], files: Workspace, patched: Set[str]
    ) -> tuple[Workspace, str, list[str]]:
        """The files after the commands, their log, and notes. The answer's patch has changed `patched`."""
        logs, notes, written = [], [], patched & files.keys()
        for command in commands:
            if path := written_by(command):
                files, more_notes = apply_answer(files, f"SHELL {command}\n")
                files, lost = checked(files), written & {path}
                notes += more_notes
            else:
                files, log = run_command(files, command, self.verifier.sandbox)
                logs.append(f"$ {command[:200]}\n{log}")
                lost = written - files.keys()
            written -= lost
            notes += [
                f"{each} was written, and then {opening(command)} removed or replaced it. Files and patches "
                "take effect before all commands."
                for each in sorted(lost)
            ]
        return files, "\n".join(logs)[-MAX_LOG_CHARS:], notes

    def _carry_out(self, state: SiteState, files: Workspace, action: Action) -> tuple[SiteState, str]:
        changes = files.changes_from(self.task(state).resources)
        changed = changes != state.changes
        state = replace(state, changes=changes)
        if asked := action.preview:
            state = replace(state, path=asked.path or state.path, viewport=asked.viewport or state.viewport)
        if not (changed or asked or action.submits):
            return state, ""
        state, is_up = self.verifier.visitor.retried(lambda: self._look(state, files), scored=False)
        if action.submits and not is_up:
            failure = f"The site was not handed in: it did not start. {state.stopped}"
            return replace(state, failed_tries=state.failed_tries + 1), failure
        return replace(state, submitted=action.submits), ""

    def _look(self, state: SiteState, files: Workspace) -> tuple[SiteState, bool]:
        picture, console = b"", ""
        with self.verifier.deployed(files) as site:
            try:
                if site.proxy:
                    with self.verifier.visitor.visit(site.proxy, state.viewport, state.path) as user:
                        picture = encode_png(user.window.screenshot(whole=True))
                        console = "\n".join(user.window.console)[-MAX_LOG_CHARS:]
            except PageError as error:
                console = str(error)
            stopped, log = site.stopped(), site.log()
            seen = replace(state, screenshot=picture, deploy_log=log, console_log=console, stopped=stopped)
            return seen, bool(site.proxy)


class Level1Core(SiteCore):
    level = 1


class Level2Core(SiteCore):
    level = 2
    training_defaults = {**SiteCore.training_defaults, "varied": True}  # noqa: RUF012


class Level3Core(SiteCore):
    level = 3
    training_defaults = Level2Core.training_defaults
