"""The driver's memory after 2,000 episodes against 200: python -m benchmarks.driver_memory TASK_SET"""

import sys
import tempfile
from pathlib import Path
from statistics import median

import psutil

from benchmarks.memory import private_megabytes
from web2code_gym.training.rollouts.runner import RunListener, roll_out
from web2code_gym.training.run_config import RunConfig

EARLY, LATE, WINDOW = 200, 2000, 20
MOST_GROWTH = 1.05


class Gauge(RunListener):
    def __init__(self) -> None:
        self.megabytes: list[float] = []

    def ended(self, record) -> None:
        self.megabytes.append(private_megabytes(psutil.Process()))


def main() -> None:
    config = RunConfig(
        env_id="MTWeb2Code-micro-v0",
        env={"tasks": sys.argv[1], "turns": 1},
        policy="random",
        episodes=LATE,
        group=4,
        resources={"workers": 2},
    )
    gauge = Gauge()
    with tempfile.TemporaryDirectory() as scratch:
        assert len(roll_out(config, Path(scratch), gauge).offsets) == LATE
    early, late = (median(gauge.megabytes[end - WINDOW : end]) for end in (EARLY, LATE))
    print(f"{early:.0f} MB after {EARLY} episodes, {late:.0f} MB after {LATE}: {late / early:.3f}x")
    sys.exit(0 if late / early <= MOST_GROWTH else f"Above the target of {MOST_GROWTH}x.")


if __name__ == "__main__":
    main()
