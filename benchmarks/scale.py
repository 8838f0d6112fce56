"""Time and memory of a step on a page of usual size, and on one ten times that: python -m benchmarks.scale"""

import multiprocessing
import sys
import tempfile
import threading
import time
from pathlib import Path
from statistics import median

import gymnasium

from benchmarks.memory import megabytes
from web2code_gym.corruption.drawing import Recipe
from web2code_gym.tools.build import Plan, build_task_set
from web2code_gym.workspace.blocks import format_block

TIMES, CARDS, REPEATS = 10, 24, 4
STYLE = """body { margin: 0; font: 15px Arial }
main { display: grid; grid-template-columns: repeat(4, 1fr); gap: 20px }
article { height: 180px; padding: 16px; border: 1px solid #99a; border-radius: 8px } h3 { color: #17324d }
span { padding: 4px; background: #bfe8c5 } a { display: block; margin-top: 16px; color: #c2410c }"""
CARD = """<article><h3>Item {0}</h3><p>The price of item {0} is <b>{1}</b> a week, and it is in stock.</p>
<span>{0} left</span><a href="#">Order item {0}</a></article>"""


def page(cards: int) -> str:
    body = "\n".join(CARD.format(number, number * 37 % 101) for number in range(cards))
    return f"<!DOCTYPE html><html><head><style>{STYLE}</style></head><body><main>{body}</main></body></html>"


def measure(tasks: Path, kind: str, reward: str) -> tuple[float, float]:
    """The median step, which moves the whole page, and the peak memory."""
    peaks, seconds, done = [], [], threading.Event()

    def watch() -> None:
        while not done.wait(0.2):
            peaks.append(megabytes()[0])

    threading.Thread(target=watch, daemon=True).start()
    with gymnasium.make(f"web2code_gym:MTWeb2Code-{kind}-v0", tasks=tasks, reward=reward) as env:
        for repeat in range(REPEATS):
            env.reset(seed=0)
            for turn in range(2):
                patch = format_block("<body>", f'<body><div style="height: {9 + 2 * repeat + turn}px"></div>')
                began = time.perf_counter()
                assert env.step(patch)[4]["applied"]
                seconds.append(time.perf_counter() - began)
    done.set()
    return median(seconds), max(peaks)


def main() -> None:
    worst = 0.0
    with tempfile.TemporaryDirectory() as scratch:
        for kind in "micro", "macro":
            sets = []
            for cards in CARDS, CARDS * TIMES:
                (file := Path(scratch, "page.html")).write_text(page(cards))
                sets.append(Path(scratch, f"{kind}-{cards}"))
                build_task_set([file], sets[-1], Plan(Recipe(2, kind=kind)), lambda page: None)
            for reward in "paper", "guarded":
                with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as fresh:
                    (time1, memory1), (time10, memory10) = (
                        fresh.apply(measure, (each, kind, reward)) for each in sets
                    )
                worst = max(worst, time10 / time1, memory10 / memory1)
                print(
                    f"{kind}, {reward}: {1000 * time1:.0f} to {1000 * time10:.0f} ms ({time10 / time1:.1f}x),"
                    f" {memory1:.0f} to {memory10:.0f} MB ({memory10 / memory1:.1f}x)",
                    flush=True,
                )
    sys.exit(0 if worst <= TIMES else "It grows faster than the page.")


if __name__ == "__main__":
    main()
