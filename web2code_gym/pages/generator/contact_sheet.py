"""`python -m web2code_gym.pages.generator.contact_sheet OUT`: generated pages side by side in one picture."""

import argparse
from collections.abc import Sequence

from PIL import Image, ImageDraw

from web2code_gym.browser import Browser
from web2code_gym.pages.generator import DOMAINS, generate_page
from web2code_gym.pages.page import Page

_COLUMNS = 6
_WIDTH = 310
_GAP = 12
_CAPTION_HEIGHT = 20


def draw_sheet(pages: Sequence[Page], browser: Browser) -> Image.Image:
    """Each page goes under the shortest column."""
    bottoms = [_GAP] * _COLUMNS
    placed = []
    for page in pages:
        picture = Image.fromarray(browser.render(page.workspace).pixels)
        picture.thumbnail((_WIDTH, picture.height), Image.Resampling.LANCZOS)
        column = bottoms.index(min(bottoms))
        placed.append((page.name, picture, _GAP + column * (_WIDTH + _GAP), bottoms[column]))
        bottoms[column] += _CAPTION_HEIGHT + picture.height + _GAP

    sheet = Image.new("RGB", (_GAP + _COLUMNS * (_WIDTH + _GAP), max(bottoms)), "#d5d8de")
    for name, picture, x, y in placed:
        ImageDraw.Draw(sheet).text((x, y), name, fill="black", font_size=14)
        sheet.paste(picture, (x, y + _CAPTION_HEIGHT))
    return sheet


def main() -> None:
    parser = argparse.ArgumentParser(description="Draws generated pages side by side.")
    parser.add_argument("out", help="picture to write, such as sheet.webp")
    parser.add_argument("--split", choices=("train", "test"), default="train")
    parser.add_argument("--start", type=int, default=0, help="index of the first page")
    parser.add_argument("--count", type=int, default=len(DOMAINS))
    options = parser.parse_args()
    try:
        pages = [generate_page(options.start + offset, options.split) for offset in range(options.count)]
    except IndexError as error:
        parser.error(str(error))
    with Browser() as browser:
        draw_sheet(pages, browser).save(options.out, quality=80)


if __name__ == "__main__":
    main()
