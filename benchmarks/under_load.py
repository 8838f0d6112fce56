"""How often a scaled-down image differs when browsers compete for the cores: python -m benchmarks.under_load

Each render follows one that shows the same image larger, which leaves a copy in Chromium's cache.
"""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from web2code_gym.browser import Browser
from web2code_gym.browser.png import encode_png
from web2code_gym.workspace import Workspace

BROWSERS_PER_CORE = 2
RENDERS_PER_BROWSER = 300
AS_ELEMENT = "<img src=noise.png width={size}>"
AS_BACKGROUND = "<p style='background:url(noise.png) 0/cover;width:{size}px;height:{size}px'>"


def differing_renders(markup: str) -> int:
    noise = np.random.default_rng(0).integers(256, size=(500, 500, 3), dtype=np.uint8)
    assets = {"noise.png": encode_png(noise)}
    larger, smaller = (
        Workspace.of_page("<!DOCTYPE html>" + markup.format(size=size), assets) for size in (56, 29)
    )
    differing = 0
    with Browser() as browser:
        first = browser.render(smaller)
        for _ in range(RENDERS_PER_BROWSER):
            browser.render(larger)
            differing += not browser.render(smaller).looks_like(first)
    return differing


def main() -> None:
    browsers = BROWSERS_PER_CORE * len(os.sched_getaffinity(0))
    markups = [(AS_ELEMENT, AS_BACKGROUND)[number % 2] for number in range(browsers)]
    with ProcessPoolExecutor(browsers, multiprocessing.get_context("spawn")) as pool:
        differing = sum(pool.map(differing_renders, markups))
    print(f"With {browsers} browsers, {differing} of {browsers * RENDERS_PER_BROWSER:,} renders differ")


if __name__ == "__main__":
    main()
