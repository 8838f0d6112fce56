"""Workspace -> snapshot, in Chromium."""

from web2code_gym.browser.browser import Browser
from web2code_gym.browser.png import Pixels
from web2code_gym.browser.snapshot import (
    VIEWPORT_HEIGHT,
    VIEWPORT_WIDTH,
    Box,
    Element,
    Layout,
    Snapshot,
    ancestors,
)

__all__ = [
    "VIEWPORT_HEIGHT",
    "VIEWPORT_WIDTH",
    "Box",
    "Browser",
    "Element",
    "Layout",
    "Pixels",
    "Snapshot",
    "ancestors",
]
