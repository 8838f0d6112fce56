"""What reference solutions score, and whether that repeats: python -m benchmarks.references

Every test task is played once. The first eight of a level are played ten times, and for Level 3 all at once.
--varied plays the varied tasks, and --repeats N changes the ten.
"""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import gymnasium

from web2code_gym.pages.sites.generated import TEST_TASKS
from web2code_gym.pages.sites.varied import VARIED_LEVELS

LEAST_VS = 0.98
REPEATED, REPEATS = 8, 10


def played(level: int, varied: bool, repeats: int, task: int) -> list[tuple[float, float | None]]:
    """Each repeat draws other test data."""
    scores = []
    with gymnasium.make(f"web2code_gym:Vision2Web-L{level}-v0", split="test", varied=varied) as env:
        for seed in range(repeats if task < REPEATED else 1):
            env.reset(seed=seed, options={"task": task})
            info = env.step(env.unwrapped.oracle_action())[4]
            scores.append((info["vs"], info["fs"]))
            for case in info["cases"]:
                if case["verdict"] != "pass":
                    print(
                        f"L{level} task {task}, seed {seed}: {case['objective']}: {case['reason']}",
                        flush=True,
                    )
    return scores


def main() -> None:
    parser, sound = argparse.ArgumentParser(), True
    parser.add_argument("--varied", action="store_true")
    parser.add_argument("--repeats", type=int, default=REPEATS)
    given = parser.parse_args()
    for level in sorted(VARIED_LEVELS if given.varied else TEST_TASKS, reverse=True):
        count = TEST_TASKS[level]
        with ThreadPoolExecutor(REPEATED if level == 3 else 1) as threads:
            tasks = list(threads.map(partial(played, level, given.varied, given.repeats), range(count)))
        every = [scores for task in tasks for scores in task]
        lowest, passing = min(vs for vs, _ in every), sum(fs in (1, None) for _, fs in every)
        steady = sum(len(set(task)) == 1 for task in tasks[:REPEATED])
        print(
            f"Level {level}: {count} tasks in {len(every)} episodes, of which {passing} fail no case."
            f" Lowest VS {lowest:.4f}. {steady} of {REPEATED} score the same {given.repeats} times.",
            flush=True,
        )
        sound &= lowest >= LEAST_VS and passing == len(every) and steady == REPEATED
    sys.exit(0 if sound else "A reference solution falls short.")


if __name__ == "__main__":
    main()
