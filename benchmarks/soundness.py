"""The oracle scores 1, doing nothing less, and repeats agree: python -m benchmarks.soundness TASK_SET"""

import multiprocessing
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from statistics import mean

import gymnasium

PROCESSES, REPEATS = 4, 5
NUDGE = "<<<<<<< SEARCH\n</head>\n=======\n<style>body { padding-top: 3px }</style></head>\n>>>>>>> REPLACE"


def make(tasks: str) -> gymnasium.Env:
    return gymnasium.make("web2code_gym:MTWeb2Code-micro-v0", tasks=tasks)


def repeated(tasks: str) -> list[tuple[int, float]]:
    """A reset forgets the policy's pages, so every repeat is rendered anew."""
    scores = []
    with make(tasks) as env:
        for task in range(env.unwrapped.num_tasks):
            for _ in range(REPEATS):
                env.reset(options={"task": task})
                scores.append((task, env.step(NUDGE)[1]))
    return scores


def main() -> None:
    tasks = sys.argv[1]
    oracle, nothing = [], []
    with make(tasks) as env:
        for task in range(env.unwrapped.num_tasks):
            env.reset(options={"task": task})
            ended = False
            while not ended:
                nothing += env.unwrapped.score(env.unwrapped.state(), [""])
                # The comment makes it a page that the cache doesn't hold.
                marked = env.unwrapped.oracle_action() + "\n" + NUDGE.replace("padding-top: 3px", "/**/")
                oracle += env.unwrapped.score(env.unwrapped.state(), [marked])
                _, reward, ended, _, _ = env.step(env.unwrapped.oracle_action())
                oracle.append(reward)
    print(f"{len(nothing)} turns: oracle at least {min(oracle)}")
    print(f"doing nothing: mean {mean(nothing):.3f}, at most {max(nothing):.4f}")

    seen = defaultdict(set)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for scores in pool.map(repeated, [tasks] * PROCESSES):
            for task, score in scores:
                seen[task].add(score)
    unsteady = {task: scores for task, scores in seen.items() if len(scores) > 1}
    steady = f"one score on {len(seen) - len(unsteady)} of {len(seen)} tasks"
    print(f"{PROCESSES * REPEATS} repeats in {PROCESSES} processes: {steady}")
    sys.exit(0 if min(oracle) == 1 > max(nothing) and not unsteady else f"Failed. Unsteady: {unsteady}")


if __name__ == "__main__":
    main()
