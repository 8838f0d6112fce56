"""Plays the cases of one workflow: by rule where that decides, and else by the agent."""

from web2code_gym.browser.live import User
from web2code_gym.pages.sites.task import as_prototype
from web2code_gym.pages.sites.workflows import Case
from web2code_gym.verifier.agent import Agent
from web2code_gym.verifier.evidence import PASS, CaseResult, Finding
from web2code_gym.verifier.executor import first_failure, perform
from web2code_gym.verifier.judging import Judging
from web2code_gym.verifier.wording import read_action, read_validation


class Player:
    def __init__(self, workflow: int, user: User, judging: Judging, results: list[CaseResult]) -> None:
        """Each case's result is added to `results`."""
        self._workflow, self._user, self._results = workflow, user, results
        self._rules_act, self._rules_check = judging.agent_for != "all", judging.agent_for == "rest"
        self._agent = judging.agent and Agent(judging.agent, judging.agent_steps, user, results)
        self._asked = self._adrift = False

    def play(self, case: Case) -> None:
        self._user.window.alerts.clear()
        self._asked = False
        verdict, reason = found if (found := self._act(case)) != PASS else self._validate(case)
        if verdict == "fail" and self._adrift:
            verdict, reason = "undecided", f"An earlier action could not be carried out by rule. {reason}"
        picture = b"" if verdict == "pass" else as_prototype(self._user.window.screenshot(whole=False))
        self._results.append(CaseResult(self._workflow, case, verdict, reason, self._asked, picture))

    def _act(self, case: Case) -> Finding:
        for index, action in enumerate(case.actions):
            if self._rules_act and (step := read_action(action)):
                if not (missing := perform(self._user, step)):
                    continue
                if step.literal:
                    return Finding("fail", missing)
            if not self._agent:
                self._adrift = True
                return Finding("undecided", f"Rules can't carry out: {action}")
            self._asked = True
            if (found := self._agent.act(case, index)) != PASS:
                return found
        return PASS

    def _validate(self, case: Case) -> Finding:
        read = {each: self._rules_check and read_validation(each) for each in case.validations}
        sentences = {check: sentence for sentence, checks in read.items() for check in checks or ()}
        if failed := first_failure(self._user, list(sentences)):
            return Finding("fail", f"Not so: {sentences[failed]}")
        for sentence in (each for each, checks in read.items() if not checks):
            if not self._agent:
                return Finding("undecided", f"Rules can't check: {sentence}")
            self._asked = True
            if not self._agent.confirms(case, sentence):
                return Finding("fail", f"Not so: {sentence}")
        return PASS
