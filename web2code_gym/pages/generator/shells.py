"""The frames around a page's content. Each belongs to one split, so test layouts are never trained on."""

from dataclasses import dataclass

from web2code_gym.pages.generator.domains import Family
from web2code_gym.pages.page import Split


@dataclass(frozen=True)
class Shell:
    name: str
    family: Family
    split: Split
    content_width: int  # at a viewport of 1280 px
    chrome_height: int  # header and footer together
    row_gap: int


SHELLS = (
    Shell("sidebar", "app", "train", 990, 160, 20),
    Shell("topbar", "app", "train", 1150, 170, 20),
    Shell("tabbed", "app", "train", 1220, 210, 20),
    Shell("rail", "app", "test", 1120, 160, 20),
    Shell("dock", "app", "test", 990, 170, 20),
    Shell("twin", "app", "test", 960, 100, 20),
    Shell("banded", "site", "train", 1150, 350, 80),
    Shell("masthead", "site", "train", 1150, 440, 44),
    Shell("portal", "site", "train", 1150, 480, 44),
    Shell("boxed", "site", "train", 1060, 330, 44),
    Shell("column", "site", "test", 950, 170, 44),
    Shell("journal", "site", "test", 950, 260, 44),
    Shell("floating", "site", "test", 1150, 440, 44),
)


def shells_for(family: Family, split: Split) -> list[Shell]:
    return [shell for shell in SHELLS if shell.family == family and shell.split == split]
