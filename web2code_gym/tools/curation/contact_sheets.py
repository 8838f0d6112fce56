"""Kept and dropped pages as labelled tiles, for a person to review. Holds one sheet at a time."""

import math
import textwrap
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from web2code_gym.browser import Pixels

_COLUMNS = 6
PAGES_PER_SHEET = 8 * _COLUMNS
_WIDTH, _PICTURE_HEIGHT = 320, 240
_BAR_HEIGHT, _NOTES_HEIGHT = 22, 50
_HEIGHT = _BAR_HEIGHT + _PICTURE_HEIGHT + _NOTES_HEIGHT
_GAP, _INSET = 12, 5
_KEPT, _DROPPED, _BACKGROUND = "#17663a", "#b3261e", "#20242c"


class ContactSheets:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._tiles: list[Image.Image] = []
        self._written = 0

    def add(self, name: str, pixels: Pixels | None, notes: list[str], *, kept: bool) -> None:
        self._tiles.append(_tile(name, pixels, " ".join(notes), kept))
        if len(self._tiles) == PAGES_PER_SHEET:
            self.flush()

    def flush(self) -> None:
        if not self._tiles:
            return
        columns, rows = min(len(self._tiles), _COLUMNS), math.ceil(len(self._tiles) / _COLUMNS)
        sheet = Image.new("RGB", _corner(rows, columns), _BACKGROUND)
        for index, tile in enumerate(self._tiles):
            sheet.paste(tile, _corner(*divmod(index, _COLUMNS)))
        self._written += 1
        sheet.save(self._folder / f"contact-sheet-{self._written:03}.png")
        self._tiles.clear()


def _corner(row: int, column: int) -> tuple[int, int]:
    return _GAP + column * (_WIDTH + _GAP), _GAP + row * (_HEIGHT + _GAP)


def _tile(name: str, pixels: Pixels | None, notes: str, kept: bool) -> Image.Image:
    tile = Image.new("RGB", (_WIDTH, _HEIGHT), "#3a404c")
    if pixels is not None:
        top = Image.fromarray(pixels[: pixels.shape[1] * _PICTURE_HEIGHT // _WIDTH])
        top.thumbnail((_WIDTH, _PICTURE_HEIGHT), Image.Resampling.LANCZOS)
        tile.paste(top, (0, _BAR_HEIGHT))
    draw, font = ImageDraw.Draw(tile), ImageFont.load_default(12)
    draw.rectangle((0, 0, _WIDTH, _BAR_HEIGHT - 1), _KEPT if kept else _DROPPED)
    # Pages of one site differ at the end of their names.
    label = name if len(name) <= 44 else f"...{name[-41:]}"
    draw.text((_INSET, 4), f"{'kept' if kept else 'dropped'}: {label}", "white", font)
    wrapped = textwrap.fill(notes, 52, max_lines=3, placeholder="...")
    draw.text((_INSET, _HEIGHT - _NOTES_HEIGHT + 2), wrapped, "white", font, spacing=3)
    return tile
