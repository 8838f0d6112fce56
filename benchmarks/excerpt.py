"""How often an excerpt shows all the text that a repair changes: python -m benchmarks.excerpt [TASK_SET]"""

import sys
from statistics import mean, median

from web2code_gym.envs.excerpt import GAP
from web2code_gym.envs.repair import MicroEnv

SIZES = 2000, 6000
AROUND = 12


def shows(excerpt: str, html: str, start: int, end: int) -> bool:
    """Text that is to change, or for an insertion either side of its place."""
    sides = html[max(0, start - AROUND) : end], html[start : end + AROUND]
    if start == end:
        sides = html[:start].rstrip()[-3 * AROUND :].rpartition("\n")[2], html[end:].lstrip()[: 3 * AROUND]
    return any(side.strip() in excerpt.replace(GAP, " ") for side in sides)


def main() -> None:
    for size in SIZES:
        covered, lengths = [], []
        with MicroEnv(excerpt=size, **({"tasks": sys.argv[1]} if sys.argv[1:] else {"split": "test"})) as env:
            for task in range(env.num_tasks):
                for turn in range(env.reset(options={"task": task})[1]["turns"]):
                    seen, _ = env.reset(options={"task": task, "turn": turn})
                    state = env.state()
                    lengths.append(len(seen["html"]))
                    covered += [
                        all(shows(seen["excerpt"], seen["html"], *edit[:2]) for edit in repairs)
                        for defect in state.step
                        if (repairs := state.task.repairs(state.turns - turn, [defect]))
                    ]
        share = f"{mean(covered):.0%} of {len(covered)} defects"
        print(f"{size} of a median {median(lengths):.0f} characters: {share}")


if __name__ == "__main__":
    main()
