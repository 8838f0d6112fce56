"""What the policy sees of a turn."""

from typing import Any

import numpy as np
from gymnasium import spaces

from web2code_gym.browser import VIEWPORT_HEIGHT, VIEWPORT_WIDTH, Box, Snapshot
from web2code_gym.envs.text_space import UnicodeText
from web2code_gym.limits import MAX_FEEDBACK_CHARS, MAX_HTML_BYTES

Observation = dict[str, Any]
_PICTURE = (VIEWPORT_HEIGHT, VIEWPORT_WIDTH, 3)
_MOST_INSTRUCTION_BYTES = 20_000
_MOST_BYTES_PER_CHARACTER = 4

_WITH_REFERENCE = (
    "The screenshot shows part of a web page with defects inside the box {box}. The reference picture shows"
    " how that part should look, inside the box {reference_box}. Edit index.html so that it looks that way."
)
_WITHOUT_REFERENCE = (
    "The screenshot shows part of a web page with defects inside the box {box}: something there breaks a"
    " pattern that the rest of the page keeps. Edit index.html so that it follows the pattern again."
)
_HOW_TO_ANSWER = """ \
A defect can be one of layout, elements, text, colour or spacing, and a thin box marks where something is \
missing. Leave everything else as it is.

Answer with blocks like this one, where each SEARCH text occurs once in the file. A unified diff or the \
whole file also works.

<<<<<<< SEARCH
text as it is now
=======
text as it should be
>>>>>>> REPLACE"""


def observation_space() -> spaces.Dict:
    def picture() -> spaces.Box:
        return spaces.Box(0, 255, _PICTURE, np.uint8)

    def box() -> spaces.Box:
        return spaces.Box(0, np.array([VIEWPORT_WIDTH, VIEWPORT_HEIGHT] * 2), dtype=np.int32)

    return spaces.Dict(
        screenshot=picture(),
        reference=picture(),
        box=box(),
        reference_box=box(),
        html=UnicodeText(MAX_HTML_BYTES),
        instruction=UnicodeText(_MOST_INSTRUCTION_BYTES),
        feedback=UnicodeText(MAX_FEEDBACK_CHARS * _MOST_BYTES_PER_CHARACTER),
    )


def observe(
    html: str, feedback: str, page: Snapshot, box: Box, reference: tuple[Snapshot, Box] | None
) -> Observation:
    if reference is None:
        window = _window(box, page.page)
        picture, reference_box = np.zeros(_PICTURE, np.uint8), Box(0, 0, 0, 0)
    else:
        target, target_box = reference
        both = Box.around([box, target_box])
        # One window for both pages where it can be, so that the pictures can be laid over each other.
        window = target_window = _window(both, Box.around([page.page, target.page]))
        if window.overlap(both) != both:
            window, target_window = _window(box, page.page), _window(target_box, target.page)
        picture, reference_box = target.crop(target_window), _within(target_box, target_window)
    box = _within(box, window)
    task = _WITHOUT_REFERENCE if reference is None else _WITH_REFERENCE
    return {
        "screenshot": page.crop(window),
        "reference": picture,
        "box": np.array(box, np.int32),
        "reference_box": np.array(reference_box, np.int32),
        "html": html,
        "instruction": task.format(box=_spelled(box), reference_box=_spelled(reference_box)) + _HOW_TO_ANSWER,
        "feedback": feedback,
    }


def _window(box: Box, page: Box) -> Box:
    """Centred on the box as far as the page allows, and as far left as the box allows."""
    x = min(box.x, max(0, box.right - VIEWPORT_WIDTH))
    y = min(box.y, box.y + (box.height - VIEWPORT_HEIGHT) // 2, page.height - VIEWPORT_HEIGHT)
    return Box(x, max(0, y), VIEWPORT_WIDTH, VIEWPORT_HEIGHT)


def _within(box: Box, window: Box) -> Box:
    part = box.overlap(window)
    return Box(part.x - window.x, part.y - window.y, part.width, part.height)


def _spelled(box: Box) -> str:
    return f"(x={box.x}, y={box.y}, width={box.width}, height={box.height})"
