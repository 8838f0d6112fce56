"""What logs and reports hold of a repair episode."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Annotated

from pydantic import Field

from web2code_gym.browser import Box, Snapshot
from web2code_gym.corruption.operators import DEFAULT_OPERATORS, traits_of
from web2code_gym.corruption.rebasing import edits_between
from web2code_gym.envs.core import Description, Review, Transition
from web2code_gym.envs.difference import difference_picture
from web2code_gym.envs.metrics import Group, Info, Metrics, Number, Shape, Share
from web2code_gym.envs.pictures import boxed, jpeg, mark, whole_page
from web2code_gym.envs.repair import observation
from web2code_gym.envs.repair.explanation import explain, numbered_boxes
from web2code_gym.envs.repair.state import RepairState
from web2code_gym.errors import PatchError
from web2code_gym.workspace import Edit, content_hash, write_patch

_MOST_BLOCKS = 40
_COST_COLOUR = "#d9580b"
_Box = Annotated[list[Number], Field(min_length=4, max_length=4)]


class _Defect(Shape):
    operator: str
    dimension: str
    mended: Number | None
    box: _Box


class _Cost(Shape):
    what: str
    item: str
    cost: Number
    box: _Box
    width: Number | None = None


class _Scores(Shape):
    inbox: Number = 0
    rubric: dict[str, Number] = Field(default_factory=dict)
    guarded: Number = 0
    strict: Number = 0
    progress: Number = 0
    damage: Number = 0
    ahead: Number = 0
    defects: list[_Defect] = Field(default_factory=list)
    damages: list[_Cost] = Field(default_factory=list)
    faults: list[_Cost] = Field(default_factory=list)


class RepairMetrics(Metrics):
    shape = _Scores
    breakdowns: tuple[str, ...] = "turn", "dimension", "operator", "domain"
    judged = "inbox"
    shorter_prompt = "env.excerpt=4000"
    explain = staticmethod(explain)

    def groups(self, info: Info, operators: Sequence[str], dimensions: Sequence[str]) -> Iterator[Group]:
        if rubric := info.get("rubric"):
            yield from (Group("dimension", name, rating) for name, rating in rubric.items())
        else:
            yield from (Group("operator", name) for name in set(operators))
            # A stored step may name only its operators.
            built_in = (each.dimension for each in DEFAULT_OPERATORS if each.name in operators)
            yield from (Group("dimension", name) for name in set(dimensions or built_in))

    def shares(self, info: Info) -> Iterator[Share]:
        """A macro region has every dimension, and the judge rates those."""
        for defect in info.get("defects", ()) if "rubric" not in info else ():
            if defect["mended"] is not None:
                yield from (Share(name, defect[name], defect["mended"]) for name in ("operator", "dimension"))

    def ahead(self, info: Info) -> float | None:
        return info.get("ahead")

    def figures(self, info: Info) -> Mapping[str, float | None]:
        return {}


def describe(state: RepairState) -> Description:
    page, operators = state.task.page, tuple(defect.operator for defect in state.step)
    digest = content_hash([state.current.digest.encode(), state.target.digest.encode()])
    dimensions = tuple(traits_of(defect).dimension for defect in state.step)
    return Description(page.name, digest, state.turns, page.domain, operators, dimensions, state.current.html)


def review(
    before: RepairState,
    transition: Transition[RepairState],
    located: tuple[Snapshot, Box],
    reference: tuple[Snapshot, Box],
) -> Review:
    """`after` and `difference` show one window. The whole page is shown if a cost lies outside it."""
    (page, box), after = located, transition.result.current
    seen = observation.pictures(page, box, reference, after.viewport)
    x, y = seen["box"][:2].tolist()
    window = Box(box.x - x, max(0, box.y) - y, *after.viewport)
    costs = numbered_boxes(transition.info, after.viewport.width)
    pictures = {
        "target": boxed(seen["reference"], seen["reference_box"]),
        "after": boxed(seen["screenshot"], seen["box"]),
        "difference": difference_picture(page, reference[0], window),
    }
    inside = [(number, each._replace(x=each.x - window.x, y=each.y - window.y)) for number, each in costs]
    mark(pictures["after"], inside, _COST_COLOUR)
    if any(window.overlap(each) != each for _, each in costs):
        pictures["whole page"] = whole_page(page, window, costs, _COST_COLOUR)
    patch, oracle_patch = _patch(before.current.html, after.html), ""
    # The oracle's own answer takes renders in macro. This one has the same effect, and takes none.
    with suppress(PatchError):
        oracle_patch = before.oracle_patch()
    return Review({name: jpeg(each) for name, each in pictures.items()}, patch, oracle_patch)


def _patch(before: str, after: str) -> str:
    """What an answer did to the page, in one form whatever form it came in."""
    edits = edits_between(before, after) if before != after else []
    if len(edits) > _MOST_BLOCKS:
        edits = [Edit(0, len(before), after)]
    with suppress(PatchError):
        return write_patch(before, edits) if edits else ""
    return after
