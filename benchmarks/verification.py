"""A verification against one plain Playwright screenshot for each node: python -m benchmarks.verification"""

import sys
import time
from statistics import median

from playwright.sync_api import sync_playwright

from web2code_gym.browser.live import ORIGIN
from web2code_gym.browser.locate import find_chromium
from web2code_gym.pages.sites.generated import generate_site
from web2code_gym.pages.sites.task import LEVELS
from web2code_gym.sandbox import Sandbox, deployed
from web2code_gym.verifier import Verifier

TARGET, TASKS, SHOTS = 5.0, 4, 5


def plain_screenshot(browser, site, resolution) -> float:
    """A warm page loads the site's first page and captures all of it."""
    with deployed(site, Sandbox()) as deployment:
        proxy = {"server": deployment.proxy, "bypass": "<-loopback>"}
        with browser.new_context(viewport=resolution.model_dump(), proxy=proxy) as context:
            page, times = context.new_page(), []
            for _ in range(SHOTS + 1):
                began = time.perf_counter()
                page.goto(ORIGIN)
                page.screenshot(full_page=True)
                times.append(time.perf_counter() - began)
    return median(times[1:])


def ratio(verifier, browser, level: int, index: int) -> float:
    task = verifier.with_prototypes(generate_site(level, index, "test").task(0, {}))
    site = task.resources.with_files(task.solution)
    evidence = verifier.record(site, task.workflows)
    began = time.perf_counter()
    scores = verifier.score(task, evidence)
    spent = evidence.seconds + time.perf_counter() - began
    screens = {each.resolution for each in task.workflows}
    plain = {screen: plain_screenshot(browser, site, screen) for screen in screens}
    baseline = sum(
        plain[each.resolution] * (len(each.content) + len(each.prototype)) for each in task.workflows
    )
    print(f"L{level} {task.name}: score {scores.score:.3f}, {spent:.1f} s against {baseline:.1f} s")
    return spent / baseline


def main() -> None:
    with sync_playwright() as playwright, Verifier() as verifier:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        ratios = {
            level: [ratio(verifier, browser, level, index) for index in range(TASKS)] for level in LEVELS
        }
    for level, each in ratios.items():
        print(f"Level {level}: {median(each):.1f}x")
    sys.exit(0 if max(map(median, ratios.values())) < TARGET else "Above the target.")


if __name__ == "__main__":
    main()
