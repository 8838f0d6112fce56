"""A site and its workflows -> evidence, and its scores."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from web2code_gym.browser import Pixels
from web2code_gym.browser.live import Viewport, Visitor
from web2code_gym.errors import PageError, TaskSetError
from web2code_gym.pages.sites.task import SiteTask, as_prototype
from web2code_gym.pages.sites.workflows import Workflow
from web2code_gym.sandbox import Sandbox, deployed
from web2code_gym.verifier.cases import Player
from web2code_gym.verifier.evidence import CaseResult, Evidence
from web2code_gym.verifier.judging import Judging
from web2code_gym.verifier.scoring import Scores, score_evidence
from web2code_gym.workspace import Workspace

_MOST_HANGS = 3


class Verifier:
    def __init__(self, sandbox: Sandbox | None = None, judging: Judging | None = None) -> None:
        self.sandbox, self.judging, self.visitor = sandbox or Sandbox(), judging or Judging(), Visitor()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.visitor.close()

    def verify(self, task: SiteTask, site: Workspace) -> Scores:
        return self.score(task, self.record(site, task.workflows))

    def score(self, task: SiteTask, evidence: Evidence) -> Scores:
        return score_evidence(task, evidence, self.judging.picture_judge())

    def record(
        self, site: Workspace, workflows: Sequence[Workflow], judging: Judging | None = None
    ) -> Evidence:
        return self.visitor.retried(lambda: self._record(site, workflows, judging or self.judging))

    def with_prototypes(self, task: SiteTask) -> SiteTask:
        """Takes them from its reference solution. Only the workflows that have pictures are played."""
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
        evidence = self.record(task.resources.with_files(task.solution), shortened, Judging())
        pictures = {name: as_prototype(shot) for name, shot in evidence.shots if shot is not None}
        faults = [each.reason for each in evidence.cases if each.verdict != "pass"]
        if faults or len(pictures) < len(evidence.shots):
            raise TaskSetError(
                f"The reference solution of {task.name} does not run here. {(faults or [evidence.log])[0]}"
            )
        return replace(task, prototypes=pictures)

    def _record(self, site: Workspace, workflows: Sequence[Workflow], judging: Judging) -> Evidence:
        with deployed(site, self.sandbox) as deployment:
            evidence, began, hangs = Evidence(bool(deployment.proxy)), time.perf_counter(), 0
            obstacle = "The site did not deploy."
            for workflow in workflows:
                results: list[CaseResult] = []
                shots: dict[str, Pixels] = {}
                if deployment.proxy and hangs < _MOST_HANGS:
                    try:
                        self._play(workflow, deployment.proxy, judging, results, shots)
                    except PageError as error:
                        obstacle, hangs = str(error), hangs + 1
                unreached = workflow.content[len(results) :]
                evidence.cases += [
                    *results,
                    *(CaseResult(workflow.index, each, "blocked", obstacle) for each in unreached),
                ]
                evidence.shots += [(name, shots.get(name)) for name in workflow.prototype]
            evidence.log, evidence.seconds = deployment.log(), time.perf_counter() - began
        return evidence

    def _play(
        self,
        workflow: Workflow,
        proxy: str,
        judging: Judging,
        results: list[CaseResult],
        shots: dict[str, Pixels],
    ) -> None:
        with self.visitor.visit(proxy, Viewport(**workflow.resolution.model_dump())) as user:
            player, count = Player(workflow.index, user, judging, results), len(workflow.content)
            for played in range(count + 1):
                for name, shot in workflow.prototype.items():
                    if min(shot.idx, count) == played:
                        shots[name] = user.window.screenshot(whole=shot.fullpage)
                if played < count:
                    player.play(workflow.content[played])
