"""`step` against the plain way, side by side on the same patches: python -m benchmarks.step TASK_SET"""

import sys
import time
from random import Random
from statistics import median, quantiles

import gymnasium
from playwright.sync_api import sync_playwright

from benchmarks.patches import fresh_patch, timed
from tests.reference import padded, plain_page, plain_score, plain_screenshot, plain_ssim
from web2code_gym.browser import Browser
from web2code_gym.browser.locate import find_chromium
from web2code_gym.envs.repair.core import PHASES

TARGET = 12.0
EPISODES_PER_TASK = 2


def floor(scout: Browser, html: str) -> float:
    """Chromium's own load, paint and capture, in the tab that has just measured this page."""

    def load_and_capture(_, tab) -> float:
        began = time.perf_counter()
        tab.rewrite(html)
        tab.screenshot()
        return time.perf_counter() - began

    return scout._run(load_and_capture)


def measure(tasks: str) -> tuple[list[dict], list[float]]:
    rng, rows, cold_resets = Random(0), [], []
    env = gymnasium.make("web2code_gym:MTWeb2Code-micro-v0", tasks=tasks)
    with env, Browser() as scout, sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=find_chromium())
        for task in range(env.unwrapped.num_tasks):
            cold_resets.append(timed(env.reset, options={"task": task})[0])
            if not task:
                env.step("")  # Loads the SSIM kernel.
            for _ in range(EPISODES_PER_TASK):
                env.reset(options={"task": task})
                page = plain_page(chromium, env.unwrapped.state().current.assets)
                ended = False
                while not ended:
                    state, moving = env.unwrapped.state(), len(rows) % 2 == 1
                    patch, html = fresh_patch(state.current, moving=moving, rng=rng, browser=scout)
                    row = {"moving": moving, "floor": floor(scout, html)}
                    # These also warm the page.
                    golden, corrupted = (
                        plain_screenshot(page, w.html) for w in (state.target, state.corrupted)
                    )

                    row["ours"], (_, reward, ended, _, info) = timed(env.step, patch)

                    began = time.perf_counter()
                    golden, corrupted, output = padded(golden, corrupted, plain_screenshot(page, html))
                    ssim = plain_ssim(golden, output)
                    row["plain"] = time.perf_counter() - began

                    assert info["applied"]
                    row["gap"] = abs(reward - plain_score(golden, corrupted, output, ssim)[0])
                    rows.append(row | info["timings"])
                page.close()
            print(f"{task + 1}/{env.unwrapped.num_tasks}", end="\r", file=sys.stderr)
    return rows, cold_resets


def main() -> None:
    (rows, cold_resets), ratios = measure(sys.argv[1]), {}
    for name, kinds in {"all": (False, True), "in place": (False,), "moving": (True,)}.items():
        ours, plain, least = (
            [1000 * row[way] for row in rows if row["moving"] in kinds] for way in ("ours", "plain", "floor")
        )
        ratios[name] = median(plain) / median(ours)
        print(
            f"{name:9} {len(ours):4} steps  ours {median(ours):4.0f} ms (p95 {quantiles(ours, n=20)[-1]:.0f})"
            f"  plain {median(plain):4.0f} ms  {ratios[name]:.1f}x"
            f"  floor {median(least):4.0f} ms  {median(ours) / median(least):.2f}x above it"
        )
    print("median ms:", ", ".join(f"{p} {1000 * median(row[p] for row in rows):.1f}" for p in PHASES))
    print(f"reset to a task never seen: {1000 * median(cold_resets):.0f} ms")
    print(f"largest difference between the two scores: {max(row['gap'] for row in rows):.1e}")
    sys.exit(0 if ratios["all"] >= TARGET else f"Below the target of {TARGET}x.")


if __name__ == "__main__":
    main()
