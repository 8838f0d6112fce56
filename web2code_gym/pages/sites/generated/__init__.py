"""Tasks made from a seed, each with a reference solution and tests that rules can decide."""

from web2code_gym.pages.generator import TEST_PAGES
from web2code_gym.pages.page import Split
from web2code_gym.pages.sites.generated.application import application
from web2code_gym.pages.sites.generated.blueprint import Blueprint
from web2code_gym.pages.sites.generated.frontend import frontend
from web2code_gym.pages.sites.generated.webpage import webpage
from web2code_gym.pages.sites.task import Level

__all__ = ["TEST_TASKS", "Blueprint", "generate_site"]

TEST_TASKS: dict[Level, int] = {1: TEST_PAGES, 2: 24, 3: 24}


def generate_site(level: Level, index: int, split: Split) -> Blueprint:
    return {1: webpage, 2: frontend, 3: application}[level](int(index), split)
