"""Pictures for prompts and for people."""

import io
import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from web2code_gym.browser import Box, Pixels, Snapshot
from web2code_gym.browser.png import encode_png
from web2code_gym.envs.spaces import Observation

_BOX_COLOUR = "#ff0080"
_CAPTION_HEIGHT = 56
_GUTTER = 16
_LABEL_HEIGHT = 28
_font = cache(ImageFont.load_default)


def boxed(pixels: Pixels, box: Sequence[int]) -> Image.Image:
    picture = Image.fromarray(pixels)
    x, y, width, height = map(int, box)
    corners = (
        max(0, x - 4),
        max(0, y - 4),
        min(picture.width - 1, x + width + 3),
        min(picture.height - 1, y + height + 3),
    )
    ImageDraw.Draw(picture).rectangle(corners, outline=_BOX_COLOUR, width=3)
    return picture


def label(picture: Image.Image, box: Box, text: str, colour: str) -> None:
    """Writes on a tab that stands on the box's top left corner. At the picture's top, it hangs."""
    draw, font = ImageDraw.Draw(picture), _font(_LABEL_HEIGHT - 4)
    width = draw.textlength(text, font) + 8
    x = max(0, min(box.x, picture.width - width))
    y = box.y - _LABEL_HEIGHT
    if y < 0:
        y = box.bottom if box.height < 2 * _LABEL_HEIGHT else 0
    draw.rectangle((x, y, x + width, y + _LABEL_HEIGHT), colour)
    draw.text((x + 4, y), text, "white", font)


def mark(picture: Image.Image, boxes: Sequence[tuple[str, Box]], colour: str) -> None:
    """Frames and labels those of the boxes that reach into the picture. The first lies on top."""
    for text, box in reversed(boxes):
        if (part := box.grown(2).overlap(Box(0, 0, *picture.size))).area:
            corners = part.x, part.y, part.right - 1, part.bottom - 1
            ImageDraw.Draw(picture).rectangle(corners, outline=colour, width=3)
            label(picture, part, text, colour)


def whole_page(page: Snapshot, window: Box, boxes: Sequence[tuple[str, Box]], colour: str) -> Image.Image:
    """The page at about the size of its window, cut into columns, with the window and the boxes marked."""
    area = page.page
    factor = math.ceil(math.sqrt(area.area / window.area))
    small = Image.fromarray(page.pixels).reduce(factor)

    def scaled(box: Box) -> Box:
        # What lies off the page is marked at the edge that it is beyond.
        x, y = min(max(0, box.x), area.width - 1), min(max(0, box.y), area.height - 1)
        return Box.between(*(each / factor for each in (x, y, max(x, box.right), max(y, box.bottom))))

    mark(small, [("window", scaled(window))], "#5d6678")
    mark(small, [(text, scaled(box)) for text, box in boxes], colour)
    columns = math.ceil(small.height / window.height)
    height = math.ceil(small.height / columns)
    sheet = Image.new("RGB", (columns * (small.width + _GUTTER) - _GUTTER, height), "#20242c")
    for column in range(columns):
        sheet.paste(small, (column * (small.width + _GUTTER), -column * height))
    return sheet


def scaled_png(picture: Image.Image, scale: float) -> bytes:
    size = max(1, int(picture.width * scale)), max(1, int(picture.height * scale))
    return encode_png(np.asarray(picture.resize(size, Image.Resampling.HAMMING) if scale != 1 else picture))


def jpeg(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=70)
    return file.getvalue()


def before_target_after(before: Observation, after: Observation, caption: str) -> Image.Image:
    return side_by_side(
        {
            "Before": boxed(before["screenshot"], before["box"]),
            "Target": boxed(before["reference"], before["reference_box"]),
            caption: boxed(after["screenshot"], after["box"]),
        }
    )


def side_by_side(panels: dict[str, Image.Image]) -> Image.Image:
    """Pictures of one size in a row, each under its caption."""
    width, height = next(iter(panels.values())).size
    sheet = Image.new(
        "RGB", (len(panels) * (width + _GUTTER) + _GUTTER, height + _CAPTION_HEIGHT + _GUTTER), "#20242c"
    )
    for column, (caption, picture) in enumerate(panels.items()):
        left = _GUTTER + column * (width + _GUTTER)
        ImageDraw.Draw(sheet).text((left, 10), caption, "white", _font(32))
        sheet.paste(picture, (left, _CAPTION_HEIGHT))
    return sheet
