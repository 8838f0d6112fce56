"""A prototype picture and a screenshot -> a visual score, block by block."""

from typing import Protocol

from web2code_gym.browser import Pixels


class PictureJudge(Protocol):
    def compare(self, prototype: Pixels, screenshot: Pixels) -> float: ...
