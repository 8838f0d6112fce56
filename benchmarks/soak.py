"""A long run of all environments in one process, with hostile answers and killed browsers and builders.

python -m benchmarks.soak TASK_SET [STEPS] [FAMILY...]

Episodes follow a fixed set of scripts. A calm first pass gives each step's right reward. The page
environments play the task set, and the others two generated tasks each.
"""

import math
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress
from itertools import count
from random import Random
from statistics import fmean
from typing import NamedTuple

import gymnasium
import psutil

import web2code_gym  # noqa: F401
from benchmarks.soak_answers import FAMILIES, ORDINARY

HOSTILE_SHARE, SECONDS_BETWEEN_KILLS, GENERATED_TASKS = 0.1, 30, 2
WINDOWS, MOST_GROWTH, HANG_SECONDS = 10, 0.1, 120
MOST_PASSES_BETWEEN = 14
ON_THE_TASK_SET = "micro", "macro", "page"


class Script(NamedTuple):
    family: str
    task: int
    turns: tuple[tuple[bool, str], ...]
    """Whether the answer is right, and what it adds."""


class Played(NamedTuple):
    reward: float
    applied: bool
    hostile: bool
    seconds: float


def draw_scripts(name: str, tasks: int, rng: Random) -> list[Script]:
    """Each hostile answer is in one script of its own, and may also follow other answers."""
    family = FAMILIES[name]
    quick = [each for each in family.hostile if each != "hanging"]

    def turn() -> tuple[bool, str]:
        return rng.random() < 0.5, rng.choice(quick if rng.random() < HOSTILE_SHARE else list(ORDINARY))

    firsts = [(True, each) for each in ("nothing", *family.hostile)] + [turn() for _ in range(family.scripts)]
    return [
        Script(name, number % tasks, (first, *(turn() for _ in range(family.turns - 1))))
        for number, first in enumerate(firsts)
    ]


def play(env: gymnasium.Env, script: Script, mark: int) -> list[Played]:
    env.reset(options={"task": script.task}, seed=0)
    steps = []
    for mends, name in script.turns:
        for answer in FAMILIES[script.family].answers(env.unwrapped, mends, name, mark):
            began = time.monotonic()
            _, reward, terminated, truncated, info = env.step(answer)
            steps.append(Played(reward, info["applied"], name not in ORDINARY, time.monotonic() - began))
            if terminated or truncated:
                return steps
    return steps


def is_ours(process: psutil.Process) -> bool:
    """A site's own server is spared: its death would rightly be the site's fault."""
    with suppress(psutil.NoSuchProcess):
        # Debian starts Chromium from a shell, whose death would leave it running and out of our sight.
        return "chrom" in process.exe() or process.exe().endswith("/node")
    return False


def kill_at_random(done: threading.Event, killed: list[psutil.Process], seen: set[psutil.Process]) -> None:
    rng = Random(1)
    while not done.wait(rng.expovariate(1 / SECONDS_BETWEEN_KILLS)):
        seen.update(family := psutil.Process().children(recursive=True))
        with suppress(psutil.NoSuchProcess, IndexError):
            (victim := rng.choice(list(filter(is_ours, family)))).kill()
            killed.append(victim)


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def anonymous_megabytes() -> tuple[float, float]:
    """With the browser and without. Pages of files are left out: the system takes those back at will."""
    sizes = []
    for process in psutil.Process(), *psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            memory = process.memory_info()
            sizes.append((memory.rss - memory.shared) / 1e6)
    return sum(sizes), sizes[0]


def calm_pass(envs: dict[str, gymnasium.Env]) -> dict[Script, list[Played]]:
    right, rng = {}, Random(0)
    for name, env in envs.items():
        scripts = draw_scripts(
            name, env.unwrapped.num_tasks if name in ON_THE_TASK_SET else GENERATED_TASKS, rng
        )
        right |= {script: play(env, script, 0) for script in scripts}
        assert max(each.reward for each in right[scripts[0]]) > 0.99, f"{name} does not pay a right answer."
        seconds = sorted((sum(step.seconds for step in right[each]), each.turns[0][1]) for each in scripts)
        print(f"{name}: {sum(each for each, _ in seconds):.0f} s; slowest {seconds[-3:]}", file=sys.stderr)
    return dict(rng.sample(list(right.items()), len(right)))


def main() -> None:
    total, names = int([*sys.argv[2:], 20_000][0]), sys.argv[3:] or list(FAMILIES)
    killed, seen, wrong, hostile, played, slowest = [], set(), 0, 0, Counter(), 0.0
    done, windows = threading.Event(), [[] for _ in range(WINDOWS)]
    with ExitStack() as stack:
        envs = {}
        for name in names:
            tasks = {"tasks": sys.argv[1]} if name in ON_THE_TASK_SET else {}
            envs[name] = stack.enter_context(
                gymnasium.make(FAMILIES[name].env_id, **FAMILIES[name].arguments, **tasks)
            )
        right = calm_pass(envs)
        unplayed = set(right)
        threading.Thread(target=kill_at_random, args=(done, killed, seen), daemon=True).start()
        for episode in count(1):
            if (enough := played.total() >= total) and not unplayed:
                break
            passes, place = divmod(episode, len(right))
            expected = right[script := list(right)[place]]
            allowed = FAMILIES[script.family].seconds_for_each_pass
            period = math.ceil(sum(each.seconds for each in expected) / allowed)
            is_due = (passes + place) % min(period, MOST_PASSES_BETWEEN) == 0
            # The run ends with any script that has not yet had its turn.
            if not (script in unplayed if enough else is_due):
                continue
            unplayed.discard(script)
            window = windows[min(played.total() * WINDOWS // total, WINDOWS - 1)]
            steps = play(envs[script.family], script, episode)
            if [each[:2] for each in steps] != [each[:2] for each in expected]:
                wrong += 1
                print(f"episode {episode}, {script}: {steps} instead of {expected}", flush=True)
            played[script.family] += len(steps)
            hostile += sum(each.hostile for each in steps)
            slowest = max(slowest, *(each.seconds for each in steps))
            window.append(anonymous_megabytes())
            progress = f"{played.total()} steps, {len(killed)} kills, {window[-1][0]:.0f} MB, {slowest:.0f} s"
            print(progress, end="\r" if sys.stderr.isatty() else "\n", file=sys.stderr)
        done.set()
        seen.update(psutil.Process().children(recursive=True))
    # After hours, a dead process's id may belong to a thread, which can't be waited for.
    psutil.wait_procs(list(filter(is_alive, seen)), timeout=5)
    left, drifts = sum(map(is_alive, seen)), []
    print(
        f"{dict(played)}, {hostile} hostile, {len(killed)} kills, {wrong} wrong episodes,"
        f" slowest step {slowest:.1f} s, {left} processes left"
    )
    for at, name in enumerate(("with its browsers", "Python alone")):
        means = [fmean(sample[at] for sample in window) for window in windows]
        drifts.append(max(abs(each / means[1] - 1) for each in means[1:]))
        print(
            f"MB in each tenth, {name}: {' '.join(f'{each:.0f}' for each in means)}; drift {drifts[-1]:.1%}"
        )
    sys.exit(
        "A target is missed." if wrong or left or slowest > HANG_SECONDS or max(drifts) > MOST_GROWTH else 0
    )


if __name__ == "__main__":
    main()
