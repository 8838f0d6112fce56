"""Generated pages fit a phone and a tablet. Our browser has one window size, so Playwright measures."""

import pytest
from playwright.sync_api import sync_playwright
from reference import plain_page

from web2code_gym.browser.locate import find_chromium
from web2code_gym.pages.generator import TEST_PAGES, generate_page
from web2code_gym.pages.generator.plan import plan_page
from web2code_gym.workspace import Workspace


def sample():
    """The first page to show a layout, a domain, a language or a component."""
    first = {}
    for split in ("train", "test"):
        for index in range(TEST_PAGES):
            plan = plan_page(index, split)
            for trait in (plan.shell.name, plan.domain, plan.language, *(s.kind for s in plan.sections)):
                first.setdefault(trait, (index, split))
    return sorted(set(first.values()))


@pytest.fixture(scope="module")
def overflow():
    """By how many pixels a page is wider than the window, for each window width."""
    assets = {}
    with sync_playwright() as playwright:
        page = plain_page(playwright.chromium.launch(executable_path=find_chromium()), assets)

        def measure(workspace):
            assets.update(workspace.assets)
            page.set_content(workspace.html)
            excess = {}
            for width in (390, 768):
                page.set_viewport_size({"width": width, "height": 720})
                excess[width] = page.evaluate("document.documentElement.scrollWidth") - width
            return excess

        yield measure


@pytest.mark.parametrize("direction", ["ltr", "rtl"])
def test_overflow_is_noticed(overflow, direction):
    wide = f"<!DOCTYPE html><html dir={direction}><body style='margin: 0; width: 500px'>text"
    assert overflow(Workspace.of_page(wide)) == {390: 110, 768: 0}


@pytest.mark.parametrize(("index", "split"), sample())
def test_nothing_scrolls_sideways(overflow, index, split):
    assert overflow(generate_page(index, split).workspace) == {390: 0, 768: 0}
