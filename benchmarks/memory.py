"""Peak memory of one environment with its browser: python -m benchmarks.memory TASK_SET"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from random import Random

import gymnasium
import psutil

TARGET_MB = 700
PASSES = 3


def megabytes() -> tuple[float, float]:
    """PSS counts a page that Chromium's processes share once; summed RSS counts it in each."""
    pss = rss = 0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            pss, rss = pss + memory.pss, rss + memory.rss
    return pss / 1e6, rss / 1e6


def private_megabytes(process: psutil.Process) -> float:
    """What it shares is Ray's object store, which has a fixed size."""
    memory = process.memory_info()
    return (memory.rss - memory.shared) / 1e6


@contextmanager
def sampling() -> Iterator[list[tuple[float, float]]]:
    """A list that grows by ten samples of `megabytes` a second."""
    samples, done = [], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            samples.append(megabytes())

    threading.Thread(target=watch, daemon=True).start()
    yield samples
    done.set()


def main() -> None:
    rng = Random(0)
    with sampling() as samples, gymnasium.make("web2code_gym:MTWeb2Code-micro-v0", tasks=sys.argv[1]) as env:
        for number in range(PASSES):
            for task in range(env.unwrapped.num_tasks):
                env.reset(options={"task": task})
                ended = False
                while not ended:
                    spacer = f'<div style="height: {rng.uniform(9, 60):.2f}px"></div></head>'
                    patch = f"<<<<<<< SEARCH\n</head>\n=======\n{spacer}\n>>>>>>> REPLACE"
                    _, _, ended, _, info = env.step(patch)
                    assert info["applied"]
            pss, rss = map(max, zip(*samples, strict=True))
            print(f"peak after pass {number + 1}: {pss:.0f} MB PSS ({rss:.0f} MB summed RSS)")
    sys.exit(0 if pss < TARGET_MB else f"Above the target of {TARGET_MB} MB.")


if __name__ == "__main__":
    main()
