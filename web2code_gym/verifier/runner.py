"""A site and its workflows -> evidence, and its scores."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache
from typing import Self

from web2code_gym.browser import Snapshot
from web2code_gym.browser.libraries import without_integrity
from web2code_gym.browser.live import Query, User, Viewport, Visitor
from web2code_gym.errors import PageError, TaskSetError
from web2code_gym.pages.sites.task import SiteTask, as_prototype
from web2code_gym.pages.sites.workflows import Case, Workflow
from web2code_gym.sandbox import Deployment, Sandbox, deployed
from web2code_gym.verifier.agent import Agent
from web2code_gym.verifier.config import VerifierConfig
from web2code_gym.verifier.executor import first_failure, perform
from web2code_gym.verifier.grounding.prototypes import Prototype, Prototypes
from web2code_gym.verifier.grounding.truth import Context, Truth
from web2code_gym.verifier.loose_executor import LooseExecutor
from web2code_gym.verifier.readings import Action, Reader, cases_of
from web2code_gym.verifier.references import References, Shots, beyond_the_menu
from web2code_gym.verifier.replay import Browsers
from web2code_gym.verifier.results import PASS, CaseResult, Evidence, Finding, Scores
from web2code_gym.verifier.route import Route
from web2code_gym.workspace import Workspace

_MOST_HANGS = 3


class Verifier:
    def __init__(self, sandbox: Sandbox | None = None, config: VerifierConfig | None = None) -> None:
        self.sandbox, self.config, self.visitor = sandbox or Sandbox(), config or VerifierConfig(), Visitor()
        self._references = References()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.visitor.close()

    def deployed(self, site: Workspace) -> AbstractContextManager[Deployment]:
        """Runs the site. Any of its text files may hold a tag with the hash of a library that we replace."""
        files = {path: data if b"\0" in data else without_integrity(data) for path, data in site.items()}
        return deployed(Workspace(files), self.sandbox)

    def verify(self, task: SiteTask, site: Workspace) -> Scores:
        return self.score(task, self.record(site, task))

    def score(self, task: SiteTask, evidence: Evidence, config: VerifierConfig | None = None) -> Scores:
        # Imported here so that the other environments are spared SciPy's memory.
        from web2code_gym.rewards.prototypes.vlm_judge import VlmPictureJudge

        model = (config or self.config).judge
        references = {} if model else self._references.of(task, self._solution_shots(task))

        def judged(name: str, shot: Snapshot) -> float:
            if model:
                return VlmPictureJudge(model).compare(task.prototype(name), shot.pixels)
            return beyond_the_menu(references[name].score(shot).score)

        visual = [(name, judged(name, shot) if shot else 0.0) for name, shot in evidence.shots]
        cases = [each for each in evidence.cases if each.case.validations]
        return Scores(evidence.deployed, visual, cases, evidence.stopped, task.unused_prototypes)

    def record(
        self,
        site: Workspace,
        tests: SiteTask | Sequence[Workflow],
        config: VerifierConfig | None = None,
        *,
        shots: bool = True,
    ) -> Evidence:
        """Workflows without their task have no prototypes and no translations."""
        config = config or self.config
        if isinstance(tests, SiteTask):
            workflows, route = tests.workflows, self.prepare(tests, judged=shots and not config.judge)
        else:
            workflows, route = tuple(tests), Route(Reader())
        return self.visitor.retried(lambda: self._record(site, workflows, route, config, shots))

    def prepare(self, task: SiteTask, *, judged: bool) -> Route:
        """Reads the task's translations and its new prototypes, for which the solution is played once.

        Prototypes are read for loose validations, and for the visual judge if the task will be `judged`.
        """
        reader, solved = Reader.of(task), self._solution_shots(task)
        if judged:
            self._references.of(task, solved)
        if not any(map(reader.claims, cases_of(task.workflows))):
            return Route(reader)
        if words := self._references.words(task, solved):
            return Route(reader, task.workflows, words)
        return Route(Reader(reader.translations, loosely=False))

    def prototype_words(self, task: SiteTask) -> Prototypes | None:
        return self._references.words(task, self._solution_shots(task))

    def with_prototypes(self, task: SiteTask) -> SiteTask:
        """Takes them from its reference solution."""
        evidence = self._solved(task)
        pictures = {name: as_prototype(shot.pixels) for name, shot in evidence.shots if shot}
        faults = [each.reason for each in evidence.cases if each.verdict != "pass"]
        if faults or len(pictures) < len(evidence.shots):
            raise TaskSetError(
                f"The reference solution of {task.name} does not run here. {(faults or [evidence.log])[0]}"
            )
        task = replace(task, prototypes=pictures)
        # Now, or the solution would have to be played again for its words.
        self._references.of(task, lambda: dict(evidence.shots))
        return task

    def _solution_shots(self, task: SiteTask) -> Callable[[], Shots]:
        return cache(lambda: dict(self._solved(task).shots))

    def _solved(self, task: SiteTask) -> Evidence:
        """Only the workflows that have pictures are played."""
        shortened = [
            each.model_copy(
                update={
                    "content": tuple(
                        case.model_copy(update={"validations": ()})
                        for case in each.content[: max(shot.idx for shot in each.prototype.values())]
                    )
                }
            )
            for each in task.workflows
            if each.prototype
        ]
        site, route = task.resources.with_files(task.solution), Route(Reader.of(task))
        return self.visitor.retried(lambda: self._record(site, shortened, route, VerifierConfig()))

    def _record(
        self,
        site: Workspace,
        workflows: Sequence[Workflow],
        route: Route,
        config: VerifierConfig,
        pictured: bool = True,
    ) -> Evidence:
        with self.deployed(site) as deployment:
            evidence, began, hangs = Evidence(bool(deployment.proxy)), time.perf_counter(), 0
            obstacle = "The site did not deploy."
            for workflow in workflows:
                results: list[CaseResult] = []
                shots: dict[str, Snapshot] = {}
                if deployment.proxy and hangs < _MOST_HANGS:
                    viewport, opened = Viewport(**workflow.resolution.model_dump()), False
                    try:
                        with self.visitor.visit(deployment.proxy, viewport) as user:
                            opened = True
                            CaseRunner(workflow.index, user, config, results, route).play_all(
                                workflow, shots if pictured else None
                            )
                    except PageError as error:
                        # Every workflow starts on the front page, so if that never opened, none can.
                        obstacle, hangs = str(error), hangs + 1 if opened else _MOST_HANGS
                unreached = workflow.content[len(results) :]
                evidence.cases += [
                    *results,
                    *(CaseResult(workflow.index, each, "blocked", obstacle) for each in unreached),
                ]
                evidence.shots += [(name, shots.get(name)) for name in workflow.prototype]
            evidence.stopped = deployment.stopped()
            evidence.log, evidence.seconds = deployment.log(), time.perf_counter() - began
        return evidence


class CaseRunner:
    """Plays the cases of one workflow: by rule where that decides, and else by the agent."""

    def __init__(
        self,
        workflow: int,
        user: User,
        config: VerifierConfig,
        results: list[CaseResult],
        route: Route | None = None,
    ) -> None:
        """Each case's result is added to `results`."""
        self._workflow, self._user, self._results = workflow, user, results
        self._rules_act, self._rules_check = config.agent_for != "all", config.agent_for == "rest"
        self._agent = config.agent and Agent(config.agent, config.agent_steps, user, results)
        self._asked = self._adrift = False
        self._route = route or Route(Reader())
        self._reader, self._loose = self._route.reader, LooseExecutor(user)
        self._browsers = Browsers(user)

    def play_all(self, workflow: Workflow, shots: dict[str, Snapshot] | None) -> None:
        """Each screenshot is added to `shots` under its prototype's name."""
        count, expected = len(workflow.content), self._route.expected(workflow)
        for played in range(count + 1):
            for name, shot in workflow.prototype.items():
                if shots is not None and min(shot.idx, count) == played:
                    shots[name] = self._user.window.snapshot(whole=shot.fullpage)
            if played < count:
                self.play(workflow.content[played], expected[played + 1])
        self._browsers.close()

    def play(self, case: Case, expected: Prototype | None = None) -> None:
        """`expected` is the prototype that the page should match after the case's actions."""
        self._user.window.alerts.clear()
        self._asked = False
        verdict, reason = found if (found := self._act(case)) != PASS else self._validate(case, expected)
        if verdict == "fail" and self._adrift:
            verdict, reason = "undecided", f"An earlier action could not be carried out by rule. {reason}"
        picture = b"" if verdict == "pass" else as_prototype(self._user.window.screenshot(whole=False))
        self._results.append(CaseResult(self._workflow, case, verdict, reason, self._asked, picture))

    def _act(self, case: Case) -> Finding:
        self._loose.forget()
        compares = self._rules_check and bool(self._reader.claims(case))
        for index, sentence in enumerate(case.actions):
            if compares:
                self._loose.remember()
            if (fault := self._browsers.perform(sentence)) is not None:
                if fault:
                    return Finding("fail", fault)
                continue
            actions = self._reader.action(sentence) if self._rules_act else None
            found = Finding("undecided") if actions is None else PASS
            for action in actions or ():
                if (found := self._carry_out(action, sentence)) != PASS:
                    break
            if found.verdict == "undecided":
                if not self._agent:
                    self._adrift = True
                    return Finding("undecided", f"Rules can't carry out: {sentence}")
                self._asked, found = True, self._agent.act(case, index)
            if found != PASS:
                return found
        return PASS

    def _carry_out(self, action: Action, sentence: str) -> Finding:
        """A step that only describes its control is the second reading, for when its moves find nothing."""
        step, moves = action
        if step and step.literal and step.target and moves:
            # The exact reading stands wherever the page bears it out.
            section = step.target.section
            if self._user.find(step.target) and (not section or self._user.sees(Query(section))):
                moves = None
        outcomes = (self._loose.move(each, Context(self._route.prototypes)) for each in moves or ())
        done = next((each for each in outcomes if each != Truth.YES), Truth.of(moves is not None or None))
        if step and done != Truth.YES and len(moves or ()) < 2:
            self._loose.clicked = step.target.name if step.target else ""
            if not (missing := perform(self._user, step)):
                return PASS
            if step.literal:
                return Finding("fail", missing)
        if done == Truth.NO:
            return Finding("fail", f"Nothing can be reached for: {sentence}")
        return PASS if done == Truth.YES else Finding("undecided")

    def _validate(self, case: Case, expected: Prototype | None) -> Finding:
        read = {
            each: found
            for each in case.validations
            if self._rules_check and (found := self._reader.validation(each))
        }
        checks = {check: sentence for sentence, found in read.items() for check in found.checks}
        if failed := first_failure(self._user, list(checks)):
            return Finding("fail", f"Not so: {checks[failed]}")
        claims = [(sentence, claim) for sentence, found in read.items() for claim in found.claims]
        context = Context(self._route.prototypes, expected, self._route.home, self._route.last_label(case))
        named = any(each.holds and each.claim == "text" for each in checks)
        truths = self._loose.decide([claim for _, claim in claims], context, named) if claims else []
        open_ = {each for each in case.validations if each not in read}
        for (sentence, _), truth in zip(claims, truths, strict=True):
            if truth == Truth.NO:
                return Finding("fail", f"Not so: {sentence}")
            open_ |= {sentence} if truth != Truth.YES else set()
        for sentence in (each for each in case.validations if each in open_):
            if not self._agent:
                return Finding("undecided", f"Rules can't check: {sentence}")
            self._asked = True
            if not self._agent.confirms(case, sentence):
                return Finding("fail", f"Not so: {sentence}")
        return PASS
