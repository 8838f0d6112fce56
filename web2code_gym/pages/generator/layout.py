"""Chooses a page's blocks, fills in their words, and arranges them in rows and columns."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from web2code_gym.pages.generator.components import component
from web2code_gym.pages.generator.domains import Block
from web2code_gym.pages.generator.shells import Shell
from web2code_gym.pages.generator.wording import Writer

_PAGE_HEIGHTS = {"app": (950, 1400), "site": (1500, 1950)}
_MAX_PAGE_HEIGHT = 2050
_MAX_SECTION_HEIGHT = 480
_MIN_SECTIONS = 4
_SIDE_WIDTH = 340
_SIDE_SHARE = {"app": 0.7, "site": 0.45}


@dataclass(frozen=True)
class Section:
    kind: str
    variant: str
    panel: bool
    title: str
    text: str
    action: str
    picture: str
    labels: list[str]
    rows: list[list[str]]
    columns: int
    width: int
    height: int


@dataclass(frozen=True)
class Row:
    shape: Literal["full", "even", "side-end", "side-start"]
    columns: tuple[tuple[Section, ...], ...]

    @property
    def sections(self) -> list[Section]:
        return [section for column in self.columns for section in column]

    @property
    def height(self) -> int:
        return max(sum(section.height for section in column) for column in self.columns)


class Composer:
    def __init__(self, rng: random.Random, shell: Shell, writer: Writer) -> None:
        self._rng = rng
        self._shell = shell
        self._writer = writer
        self._main_width = shell.content_width - _SIDE_WIDTH

    def compose(self, blocks: Sequence[Block]) -> tuple[Section, tuple[Row, ...]]:
        """The opening section and the rows under it, roughly in the order of `blocks`."""
        rng, shell = self._rng, self._shell
        lead = self._fill(rng.choice([b for b in blocks if component(b.kind).lead]), shell.content_width)
        waiting = [block for block in blocks if not component(block.kind).lead]
        waiting.sort(key=lambda block: rng.random() - 0.7 * block.core)

        wanted = rng.randint(*_PAGE_HEIGHTS[shell.family])
        height, sections = shell.chrome_height + lead.height, 0
        placed: list[tuple[float, Row]] = []
        while waiting and (height < wanted or sections < _MIN_SECTIONS):
            block = waiting.pop(0)
            row = self._row_around(block, waiting, crowded=sections < _MIN_SECTIONS - 1 < len(placed) + 2)
            if row and height + row.height + shell.row_gap <= _MAX_PAGE_HEIGHT:
                height += row.height + shell.row_gap
                sections += len(row.sections)
                placed.append((blocks.index(block) + rng.uniform(0, 2), row))
        return lead, tuple(row for _, row in sorted(placed, key=lambda entry: entry[0]))

    def _row_around(self, block: Block, waiting: list[Block], crowded: bool) -> Row | None:
        """Takes the block's companions out of `waiting`. A crowded page shares rows wherever it can."""
        narrow = [other for other in waiting if component(other.kind).narrow]
        if not component(block.kind).narrow:
            shares = crowded or self._rng.random() < _SIDE_SHARE[self._shell.family]
            if narrow and shares and self._fits_beside_a_side(block):
                return self._with_side(block, narrow, waiting)
            return Row("full", ((self._fill(block, self._shell.content_width),),))
        if not narrow:
            return None
        companions = narrow[: self._rng.randint(1, 2)]
        width = self._shell.content_width // (len(companions) + 1)
        first = self._fill(block, width, 340)
        for companion in companions:
            waiting.remove(companion)
        return Row("even", ((first,), *((self._fill(other, width, first.height),) for other in companions)))

    def _fits_beside_a_side(self, block: Block) -> bool:
        return component(block.kind).min_width <= self._main_width

    def _with_side(self, block: Block, narrow: list[Block], waiting: list[Block]) -> Row:
        main = self._fill(block, self._main_width, _MAX_SECTION_HEIGHT - self._rng.randint(0, 120))
        waiting.remove(narrow[0])
        side = self._fill(narrow[0], _SIDE_WIDTH, main.height)
        if self._rng.random() < 0.25:
            return Row("side-start", ((side,), (main,)))
        return Row("side-end", ((main,), (side,)))

    def _fill(self, block: Block, width: int, height: int | None = None) -> Section:
        """With as many of the block's rows as come closest to `height`."""
        spec, write = component(block.kind), self._writer.write
        fewest, most = spec.rows
        # In a list or grid, a lone row is a pattern to repeat.
        available = most if len(block.rows) == 1 and spec.row_height else min(most, len(block.rows))
        columns = max(1, min(4, available, width // spec.cell_width)) if spec.cell_width else 1
        count = available
        if spec.row_height:
            room = (height or self._rng.randint(260, _MAX_SECTION_HEIGHT)) - spec.height
            lines = max(round(room / spec.row_height), -(-fewest // columns), 1)
            count = columns * min(lines, available // columns)
        return Section(
            kind=block.kind,
            variant=self._rng.choice(spec.variants),
            panel=spec.panel,
            title=write(block.title),
            text=write(block.text),
            action=write(block.action),
            picture=write(block.picture),
            labels=[write(label) for label in block.labels],
            rows=[[write(cell) for cell in row] for row in self._pick_rows(block, count)],
            columns=columns,
            width=width,
            height=spec.height + spec.row_height * (count // columns),
        )

    def _pick_rows(self, block: Block, count: int) -> list[list[str]]:
        if len(block.rows) == 1:
            return block.rows * count
        return block.rows[:count] if block.ordered else self._rng.sample(block.rows, count)
