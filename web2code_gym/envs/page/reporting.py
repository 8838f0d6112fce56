"""What logs and reports hold of a page episode."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated

from PIL import Image
from pydantic import Field

from web2code_gym.browser import Box, Pixels
from web2code_gym.envs.metrics import Explanation, Group, Info, Line, Metrics, Number, Shape
from web2code_gym.envs.pictures import jpeg, mark
from web2code_gym.workspace import Viewport

_FAULT_COLOUR = "#d9580b"


class _Fault(Shape):
    what: str
    item: str
    cost: Number
    box: Annotated[list[Number], Field(min_length=4, max_length=4)]
    width: Number


class _Scores(Shape):
    dimensions: dict[str, Number] = Field(default_factory=dict)
    viewports: dict[str, Number] = Field(default_factory=dict)
    strict: Number = 0
    faults: list[_Fault] = Field(default_factory=list)


class PageMetrics(Metrics):
    shape = _Scores
    breakdowns = "dimension", "viewport", "domain"
    shorter_prompt = "prompt.max_pixels=2000000"
    whole_pages = True

    def groups(self, info: Info, operators: Sequence[str], dimensions: Sequence[str]) -> Iterator[Group]:
        yield from (Group("dimension", name, rating) for name, rating in info.get("dimensions", {}).items())
        if len(viewports := info.get("viewports", {})) > 1:
            yield from (Group("viewport", name, rating) for name, rating in viewports.items())

    def figures(self, info: Info) -> Mapping[str, float | None]:
        return {}

    def remark(self, info: Info) -> str:
        return why_zero(info) if info["applied"] else ""

    def explain(self, info: Info, reward: float, arguments: Info) -> Explanation:
        viewports = info.get("viewports", {})
        parts: list[Info] = [info.get("dimensions", {}), viewports if len(viewports) > 1 else {}]
        sums = [", ".join(f"{name} {value:.3f}" for name, value in each.items()) for each in parts if each]
        if faults := info.get("faults", ()):
            cost = sum(each["cost"] for each in faults)
            sums.append(f"score {info['score']:.3f} - faults {cost:.3f} = strict {info.get('strict', 0):.3f}")
        lines = [
            Line(
                "faults",
                f"{each['what']}: {each['item']}",
                f"{-each['cost']:.3f}",
                f"in a window {each['width']:g} px wide",
                str(number),
            )
            for number, each in enumerate(faults, 1)
        ]
        return Explanation(sums, lines)


def why_zero(info: Info) -> str:
    """For a page that was rendered. Empty unless it scores 0."""
    if info["score"]:
        return ""
    if not info.get("dimensions", {}).get("text"):
        return (
            "It has next to none of the reference's words as text that can be read."
            " Words in a picture, a canvas or an SVG don't count."
        )
    return "Its layout or its looks have nothing in common with the reference's."


def side_by_side(
    targets: Mapping[Viewport, Pixels], answers: Mapping[Viewport, Pixels], info: Info
) -> dict[str, bytes]:
    """For each window, JPEGs of the target and of the answer, on which that window's faults are marked."""
    pictures = {}
    for viewport, target in targets.items():
        window = f", {viewport.name}" * (len(targets) > 1)
        pictures[f"target{window}"] = jpeg(Image.fromarray(target))
        if viewport in answers:
            faults = enumerate(info.get("faults", ()), 1)
            boxes = [(str(at), Box(*each["box"])) for at, each in faults if each["width"] == viewport.width]
            mark(answer := Image.fromarray(answers[viewport]), boxes, _FAULT_COLOUR)
            pictures[f"answer{window}"] = jpeg(answer)
    return pictures
