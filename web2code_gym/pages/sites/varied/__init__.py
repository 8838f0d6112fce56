"""Level 2 and 3 tasks that differ in pages, records, roles, rules, words and layout."""

from functools import partial

from web2code_gym.pages.page import Split
from web2code_gym.pages.sites.generated.blueprint import Blueprint
from web2code_gym.pages.sites.task import Level
from web2code_gym.pages.sites.varied.cases import write_tests
from web2code_gym.pages.sites.varied.data import draw_data
from web2code_gym.pages.sites.varied.design import draw_design
from web2code_gym.pages.sites.varied.solution import requirements, solution

__all__ = ["VARIED_LEVELS", "varied_site"]

VARIED_LEVELS: tuple[Level, ...] = 2, 3


def varied_site(level: Level, index: int, split: Split) -> Blueprint:
    data = draw_data(design := draw_design(level, int(index), split))
    return Blueprint(
        name=design.name,
        level=level,
        category=design.subject.category,
        requirements=requirements(design),
        resources=data.resources,
        prototypes={},
        workflows=(),
        solution=solution(design),
        write_tests=partial(write_tests, design, data),
    )
