"""Our renders against plain Playwright full-page screenshots: python -m benchmarks.pixels TASK_SET"""

import sys
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from tests.reference import REPEATABLE, plain_page, plain_screenshot
from web2code_gym.browser import Browser, Pixels
from web2code_gym.browser.locate import find_chromium
from web2code_gym.corruption.task_set import TaskSet


def mismatch(ours: Pixels, plain: Pixels) -> str:
    if ours.shape != plain.shape:
        return f"ours is {ours.shape[1]}x{ours.shape[0]}, plain is {plain.shape[1]}x{plain.shape[0]}"
    gaps = np.abs(ours.astype(np.int16) - plain).max(axis=2)
    return f"{np.count_nonzero(gaps):,} pixels differ, by at most {gaps.max()} of 255" if gaps.any() else ""


def main() -> None:
    task_set = TaskSet(Path(sys.argv[1]))
    pages, equal = task_set.manifest.pages, 0
    with Browser() as browser, sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=find_chromium(), args=REPEATABLE)
        for stored in pages:
            workspace = task_set.load(stored).workspace
            with plain_page(chromium, workspace.assets) as page:
                plain = plain_screenshot(page, workspace.html, animations="disabled")
            if found := mismatch(browser.render(workspace).pixels, plain):
                print(f"{stored.name}: {found}")
            equal += not found
        print(f"{equal} of {len(pages)} pages are equal in every pixel (Chromium {browser.about().version})")
    sys.exit(0 if equal == len(pages) else "Some pages differ.")


if __name__ == "__main__":
    main()
