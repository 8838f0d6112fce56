import re
from collections import Counter

import pytest

from web2code_gym.browser.views import View
from web2code_gym.pages.generator.theme import FONT_PACKAGES
from web2code_gym.projects.generated import TEST_PROJECTS, GeneratedProject, generate_project
from web2code_gym.workspace import Viewport


@pytest.fixture(scope="module")
def projects() -> list[GeneratedProject]:
    return [generate_project(index, "train") for index in range(80)]


def source_of(project: GeneratedProject) -> str:
    return b"".join(project.files.values()).decode()


def test_an_index_always_gives_the_same_project(projects):
    assert generate_project(3, "train") == projects[3]


def test_the_splits_share_no_project(projects):
    every = [*projects, *(generate_project(index, "test") for index in range(TEST_PROJECTS))]
    assert len({project.name for project in every}) == len(set(map(source_of, every))) == len(every)


def test_half_of_the_projects_are_react(projects):
    assert [project.stack for project in projects[:4]] == ["react", "plain", "react", "vue"]
    assert Counter(project.stack for project in projects) == {"react": 40, "plain": 20, "vue": 20}


@pytest.mark.parametrize("stack", ["react", "vue"])
def test_a_stack_has_one_build_configuration(projects, stack):
    first, *others = (
        {path: data for path, data in project.files.items() if not path.startswith(("src/", "index.html"))}
        for project in projects
        if project.stack == stack
    )
    assert set(first) == {"package.json", "tsconfig.json", "vite.config.ts"}
    assert all(other == first for other in others)


def test_a_plain_project_has_a_page_for_each_route_and_no_build(projects):
    for project in projects[1::4]:
        assert "package.json" not in project.files
        assert all((view.route[1:] or "index.html") in project.files for view in project.views)


def test_the_source_is_small_and_tidy(projects):
    for project in projects:
        source = source_of(project)
        assert 15_000 <= len(source.encode()) <= 25_000
        assert max(map(len, source.splitlines())) < 120
        assert not re.search(r"\[\[|\[%|\t| \n|\n\n\n", source)


def test_a_project_needs_no_network_clock_or_unknown_font(projects):
    for source in map(source_of, projects):
        assert not re.search(r"https?://(?!www\.w3\.org)|\bDate\b|Math\.random", source)
        assert set(re.findall(r'--font-\w+: "?([\w ]+)', source)) <= set(FONT_PACKAGES)


@pytest.mark.parametrize(
    "pattern",
    [r"--color-brand: (.+)", r"--radius-card: (.+)", r"--text-display: (.+)", r"© (\w+)", r"(\d+)px\) \{"],
)
def test_values_vary(projects, pattern):
    assert len({found[1] for project in projects if (found := re.search(pattern, source_of(project)))}) >= 6


def test_sections_move_between_routes(projects):
    assert len({project.files["src/App.tsx"] for project in projects[::2]}) > 30
    assert len({tuple(view.route == "/" for view in project.views) for project in projects}) > 3


def test_views_show_every_route_at_two_widths_and_name_real_controls(projects):
    for project in projects:
        routes, source = {view.route for view in project.views}, source_of(project)
        plain = {View(route, Viewport(*size)) for route in routes for size in [(1280, 720), (375, 812)]}
        interactions = set(project.views) - plain
        assert len(routes) == 3 and plain <= set(project.views)
        assert 10 <= len(interactions) <= 15
        assert all(1 <= len(view.steps) <= 2 for view in interactions)
        assert all(step.name in source and step.x is None for view in interactions for step in view.steps)
