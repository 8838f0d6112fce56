"""What logs and reports hold of a building episode."""

from collections.abc import Mapping, Sequence

from PIL import Image

from web2code_gym.envs.core import Review
from web2code_gym.envs.metrics import Info, Metrics, Number, Shape
from web2code_gym.envs.pictures import jpeg
from web2code_gym.envs.sites.state import SiteState
from web2code_gym.pages.sites.task import LEVELS
from web2code_gym.verifier import Scores
from web2code_gym.workspace import DEVICES

_MOST_FAILURES_SHOWN = 24


class _Prototype(Shape):
    name: str
    score: Number


class _Case(Shape):
    objective: str
    function: str
    verdict: str
    reason: str


class _Verdicts(Shape):
    deployed: bool
    vs: Number | None
    fs: Number | None
    undecided: int
    prototypes: list[_Prototype]
    cases: list[_Case]
    # A stored step may lack these two.
    stopped: str = ""
    unused_prototypes: list[str] = []  # noqa: RUF012


class SiteMetrics(Metrics):
    shape = _Verdicts
    breakdowns = ()
    headline = "vs", "fs", "dsr"
    bounds = 0.0, 1.0
    judged = "vs"
    levels, levels_heading = len(LEVELS), "Mean of the three levels"

    def figures(self, info: Info) -> Mapping[str, float | None]:
        devices = {each["name"]: each["score"] for each in info["prototypes"] if each["name"] in DEVICES}
        return devices | {"vs": info["vs"], "fs": info["fs"], "dsr": info["deployed"], "score": info["score"]}

    def cases(self, info: Info) -> Sequence[Mapping[str, str]]:
        return list(info["cases"])

    def remark(self, info: Info) -> str:
        scores = ", ".join(f"{each['name']} {each['score']:.2f}" for each in info["prototypes"])
        parts = "It did not deploy." * (not info["deployed"]), self.stopped(info), scores
        return " ".join(filter(None, parts))

    def stopped(self, info: Info) -> str:
        return str(info.get("stopped", ""))

    def pooled(self, info: Info) -> Mapping[str, Sequence[float]]:
        """As the official harness counts: each picture once, and 0 if it is never captured."""
        pictures = dict.fromkeys(info.get("unused_prototypes", ()), 0.0)
        pictures |= {each["name"]: each["score"] for each in info["prototypes"]}
        return {"vs": list(pictures.values()), "fs": [each["verdict"] == "pass" for each in info["cases"]]}


def review(state: SiteState, scores: Scores | None) -> Review:
    site = {"site": jpeg(Image.fromarray(state.picture()))} if state.screenshot else {}
    failures = [each for each in (scores.cases if scores else ()) if each.screenshot][:_MOST_FAILURES_SHOWN]
    return Review(site | {f"{each.verdict}: {each.case.objective}": each.screenshot for each in failures})
