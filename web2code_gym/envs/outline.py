"""An observation's box, drawn on its picture."""

from collections.abc import Sequence

from PIL import Image, ImageDraw

from web2code_gym.browser import Pixels

_BOX_COLOUR = "#ff0080"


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
