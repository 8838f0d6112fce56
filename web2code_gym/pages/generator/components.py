"""How much room each component needs, so that a page can be laid out without a browser."""

from functools import cache

from pydantic import BaseModel, ConfigDict

from web2code_gym.pages.generator.resources import read_toml


class Component(BaseModel):
    """Lengths are in pixels, and heights are estimates."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    height: int  # without its rows
    row_height: int = 0
    rows: tuple[int, int] = (0, 0)  # fewest, most
    min_width: int = 0
    cell_width: int = 0  # set where the rows flow into a grid
    max_columns: int = 4
    lead: bool = False  # opens the page
    narrow: bool = False  # always shares its row
    half: bool = False  # may split a row evenly with another like it
    own_heading: bool = False  # its template places the title and the action
    own_action: bool = False
    panel: bool = True  # False where it draws its own surfaces
    variants: tuple[str, ...] = ("",)


@cache
def component(kind: str) -> Component:
    return Component.model_validate(read_toml("templates/components/sizes.toml")[kind])
