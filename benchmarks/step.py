"""`step` against the plain way, side by side on the same patches: python -m benchmarks.step TASK_SET"""

import sys
import time
from random import Random
from statistics import median, quantiles

import gymnasium
from playwright.sync_api import sync_playwright

from benchmarks.patches import fresh_patch
from tests.reference import padded, plain_page, plain_score, plain_screenshot, plain_ssim
from web2code_gym.browser import Browser
from web2code_gym.browser.locate import find_chromium

TARGET = 4.0
EPISODES_PER_TASK = 2


def measure(tasks: str) -> list[dict]:
    rng, rows = Random(0), []
    env = gymnasium.make("web2code_gym:MTWeb2Code-micro-v0", tasks=tasks)
    with env, Browser() as scout, sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=find_chromium())
        env.reset(seed=0)
        env.step("")  # Loads the SSIM kernel.
        for task in range(env.unwrapped.num_tasks):
            for _ in range(EPISODES_PER_TASK):
                env.reset(options={"task": task})
                page = plain_page(chromium, env.unwrapped.state().current.assets)
                ended = False
                while not ended:
                    state, moving = env.unwrapped.state(), len(rows) % 2 == 1
                    patch, html = fresh_patch(state.current, moving=moving, rng=rng, browser=scout)
                    # These also warm the page.
                    golden, corrupted = (plain_screenshot(page, w.html) for w in (state.sound, state.broken))

                    began = time.perf_counter()
                    _, reward, ended, _, info = env.step(patch)
                    ours = time.perf_counter() - began

                    began = time.perf_counter()
                    golden, corrupted, output = padded(golden, corrupted, plain_screenshot(page, html))
                    ssim = plain_ssim(golden, output)
                    plain = time.perf_counter() - began

                    assert info["applied"]
                    gap = abs(reward - plain_score(golden, corrupted, output, ssim)[0])
                    rows.append(
                        {"moving": moving, "ours": ours, "plain": plain, "gap": gap, **info["timings"]}
                    )
                page.close()
            print(f"{task + 1}/{env.unwrapped.num_tasks}", end="\r", file=sys.stderr)
    return rows


def main() -> None:
    rows = measure(sys.argv[1])
    ratios = {}
    for name, kinds in {"all": (False, True), "in place": (False,), "moving": (True,)}.items():
        ours, plain = ([1000 * r[way] for r in rows if r["moving"] in kinds] for way in ("ours", "plain"))
        ratios[name] = median(plain) / median(ours)
        print(
            f"{name:9} {len(ours):4} steps  ours {median(ours):4.0f} ms (p90 {quantiles(ours, n=10)[-1]:.0f})"
            f"  plain {median(plain):4.0f} ms  {ratios[name]:.1f}x"
        )
    phases = ("patch", "render", "score", "observe")
    print("median ms:", ", ".join(f"{p} {1000 * median(row[p] for row in rows):.1f}" for p in phases))
    print(f"largest difference between the two scores: {max(row['gap'] for row in rows):.1e}")
    sys.exit(0 if ratios["all"] >= TARGET else f"Below the target of {TARGET}x.")


if __name__ == "__main__":
    main()
