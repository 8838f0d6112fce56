"""What a turn asks for, and its observation as a chat message."""

import math
from collections.abc import Sequence

import numpy as np

from web2code_gym.browser import Box, Pixels
from web2code_gym.corruption.task import Kind
from web2code_gym.envs.pictures import boxed, scaled_png
from web2code_gym.envs.prompts import Message, Part, PromptStyle, defused
from web2code_gym.envs.repair.difference import stacked_crops
from web2code_gym.envs.spaces import Observation
from web2code_gym.errors import ConfigError
from web2code_gym.models.messages import SHORTEST_SIDE
from web2code_gym.workspace import DEFAULT_VIEWPORT, Viewport
from web2code_gym.workspace.feedback import APPLIED
from web2code_gym.workspace.listings import fence_around

WHOLE_HEADING, PART_HEADING = "index.html:", "Parts of index.html:"
_PICTURES = ("Screenshot", "screenshot", "box"), ("Reference picture", "reference", "reference_box")
_DIFFERENCE = "What differs inside the box, with the screenshot above and the reference picture below:"
_FAULT: dict[Kind, str] = {
    "micro": "The screenshot shows part of a web page with defects inside the box {box}.",
    "macro": "A region is missing from the web page in the screenshot; the thin box {box} marks its place.",
}
_WITH_REFERENCE: dict[Kind, str] = {
    "micro": "The reference picture shows how that part should look, inside the box {box}."
    " Edit index.html so that it looks that way.",
    "macro": "The reference picture shows the region inside the box {box}. Write it back into index.html.",
}
_WITHOUT_REFERENCE: dict[Kind, str] = {
    "micro": "Something there breaks a pattern that the rest of the page keeps."
    " Edit index.html so that it follows the pattern again.",
    "macro": "Write it back into index.html from its description.",
}
_SCOPE: dict[Kind, str] = {
    "micro": "A defect can be one of layout, elements, text, colour or spacing, and a thin box marks where"
    " something is missing.",
    "macro": "Match its layout, elements, text, colours and spacing, and add any CSS that it needs.",
}
_SPARE_RULES = (
    "The classes of the site's stylesheets work even where index.html shows no rule for them."
    " Common names such as `card` may therefore be styled already."
)
_HOW_TO_ANSWER = """\
Answer with blocks like this one, where each SEARCH text occurs once in the file. {other_forms}

<<<<<<< SEARCH
text as it is now
=======
text as it should be
>>>>>>> REPLACE"""

_WITH_WHOLE_FILE = "A unified diff or the whole file also works."
_WITH_EXCERPT = "You see only parts of the file, so quote from one part at a time."


def viewport_of(observation: Observation) -> Viewport:
    return Viewport(*observation["screenshot"].shape[1::-1])


def instruction(
    kind: Kind,
    box: Box,
    reference_box: Box | None,
    caption: str,
    assets: Sequence[str],
    excerpted: bool,
    viewport: Viewport,
    spare_rules: bool,
) -> str:
    fault = _FAULT[kind].format(box=_spelled(box))
    task = (
        _WITH_REFERENCE[kind].format(box=_spelled(reference_box))
        if reference_box
        else _WITHOUT_REFERENCE[kind]
    )
    paragraphs = [f"{fault} {task} {_SCOPE[kind]} Leave everything else as it is."]
    if viewport != DEFAULT_VIEWPORT:
        paragraphs.append(
            f"The page is shown in a window {viewport.width} px wide and {viewport.height} px high."
        )
    if spare_rules and kind == "macro":
        paragraphs.append(_SPARE_RULES)
    if caption:
        paragraphs.append(f"How it should look: {caption}")
    if assets:
        paragraphs.append(f"It uses these files, in this order: {', '.join(assets)}")
    how = _HOW_TO_ANSWER.format(other_forms=_WITH_EXCERPT if excerpted else _WITH_WHOLE_FILE)
    return "\n\n".join([*paragraphs, how])


def prompt(observation: Observation, style: PromptStyle) -> Message:
    source = observation["excerpt" if "excerpt" in observation else "html"]
    fence = fence_around(source)
    heading = WHOLE_HEADING if source == observation["html"] else PART_HEADING
    request = _briefly(observation, style) if style.brief else observation["instruction"]
    if feedback := observation["feedback"]:
        verdict = "" if feedback.startswith(APPLIED) else "Your last answer changed nothing. "
        request = f"{verdict}{feedback}\n\n{request}"
    page = f"\n{source}\n\n" if style.brief else f"\n{heading}\n{fence}html\n{source}\n{fence}\n\n"
    margin = style.difference
    pictures = _pictures(observation, style) if margin is None else _difference(observation, style, margin)
    return Message("user", (*pictures, defused(page), defused(request)))


def _briefly(observation: Observation, style: PromptStyle) -> str:
    """What differs from turn to turn. A trained model needs no reminder of the rest."""
    lines = _sizes(observation) if style.difference is None else ["Patch:"]
    return "\n".join([*lines, *filter(None, map(observation.get, ("caption", "assets")))])


def _sizes(observation: Observation) -> list[str]:
    now, wanted = (Box(*observation[box].tolist()) for _, _, box in _PICTURES)
    viewport = viewport_of(observation)
    lines = [f"Window: {viewport.width}x{viewport.height}"] * (viewport != DEFAULT_VIEWPORT)
    lines += [f"Box: {now.width}x{now.height}"]
    if wanted.area:
        changes = zip(Box._fields, np.subtract(wanted, now), strict=True)
        lines += [f"{name} {change:+}" for name, change in changes if change]
        lines += [f"Wanted: {wanted.width}x{wanted.height}"] * (wanted[2:] != now[2:])
    return lines


def _difference(observation: Observation, style: PromptStyle, margin: int) -> list[Part]:
    if not observation["reference_box"].any():
        raise ConfigError("prompt.difference needs the reference picture, which reference=False leaves out.")
    # Blanked before they are compared, so that not even the size of the cut tells what differs.
    now, wanted = (_pixels(observation, name, style) for _, name, _ in _PICTURES)
    boxes = Box.around(Box(*observation[box].tolist()) for _, _, box in _PICTURES)
    picture = stacked_crops(now, wanted, boxes, margin)
    scale = min(1.0, math.sqrt(style.max_pixels / math.prod(picture.size)))
    return ["Now and wanted:" if style.brief else _DIFFERENCE, scaled_png(picture, scale)]


def _pixels(observation: Observation, name: str, style: PromptStyle) -> Pixels:
    pixels: Pixels = observation[name]
    return np.full_like(pixels, 255) if style.blank else pixels


def _pictures(observation: Observation, style: PromptStyle) -> list[Part]:
    shown = _PICTURES if observation["reference_box"].any() else _PICTURES[:1]
    part = window = Box(0, 0, *viewport_of(observation))
    if style.crop is not None:
        # One part of both pictures, so that a shift shows as a shift.
        boxes = Box.around(Box(*observation[box].tolist()) for _, _, box in shown)
        part = boxes.grown(max(style.crop, (SHORTEST_SIDE - min(boxes[2:]) + 1) // 2)).overlap(window)
    scale = min(1.0, math.sqrt(style.max_pixels / len(shown) / part.area))
    notes = ["with the box outlined in pink"]
    notes += [f"cut to x={part.x}..{part.right}, y={part.y}..{part.bottom}"] * (part != window)
    notes += [f"at {scale:.0%} of its size"] * (scale < 1)
    parts: list[Part] = []
    for name, pixels, box in shown:
        drawn = _pixels(observation, pixels, style)
        picture = boxed(drawn, observation[box]).crop((part.x, part.y, part.right, part.bottom))
        label = f"{name}:" if style.brief else f"{name}, {', '.join(notes)}:"
        parts += label, scaled_png(picture, scale)
    return parts


def _spelled(box: Box) -> str:
    return f"(x={box.x}, y={box.y}, width={box.width}, height={box.height})"
