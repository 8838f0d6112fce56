"""How often a served model gives grades, and whether they follow the damage. docs/models.md has results.

python tests/models/measure_judge.py MODEL BASE_URL [PAGES] [MAX_TOKENS]
"""

import sys
import time
import warnings
from statistics import fmean

import numpy as np

from web2code_gym import ModelError
from web2code_gym.browser import Box, Browser, Snapshot
from web2code_gym.models import Endpoint
from web2code_gym.pages.generator import generate_page
from web2code_gym.rewards.rubric import Region
from web2code_gym.rewards.vlm_judge import VlmJudge

BOX = Box(0, 0, 1280, 720)


def region(pixels):
    return Region(Snapshot(pixels, []), BOX)


def main(model, base_url, pages=4, max_tokens=2048):
    judge = VlmJudge(Endpoint(model=model, base_url=base_url, max_tokens=max_tokens, cache=False))
    with Browser() as browser:
        tops = [browser.render(generate_page(i, "test").workspace).crop(BOX) for i in range(int(pages) + 1)]
    for index, top in enumerate(tops[:-1]):
        attempts = {
            "moved 2 px": np.roll(top, 2, axis=1),
            "another page": tops[index + 1],
            "blank": np.full_like(top, 255),
        }
        for name, attempt in attempts.items():
            start = time.monotonic()
            with warnings.catch_warnings(record=True) as fell_back:
                try:
                    rubric = judge.rate(region(top), region(attempt))
                    outcome = f"{'one by one' if fell_back else 'JSON'} {fmean(rubric):.2f} {tuple(rubric)}"
                except ModelError as error:
                    outcome = f"error: {error}"
            print(f"page {index}, {name}: {outcome} in {time.monotonic() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
