"""A screenshot with a number on each control."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from web2code_gym.browser import Pixels
from web2code_gym.browser.live.user import Mark

_COLOUR = "#d10057"


def with_marks(screenshot: Pixels, marks: Sequence[Mark]) -> Pixels:
    picture = Image.fromarray(screenshot)
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(max(14, picture.width // 90))
    for number, (_, _, box) in enumerate(marks):
        draw.rectangle((box.x, box.y, box.right, box.bottom), outline=_COLOUR, width=2)
        corner = max(0, box.x), max(font.getbbox("0")[3], box.y)
        left, top, right, bottom = draw.textbbox(corner, str(number), font, "ld")
        draw.rectangle((left - 2, top - 2, right + 2, bottom + 2), _COLOUR)
        draw.text(corner, str(number), "white", font, "ld")
    return np.asarray(picture)
