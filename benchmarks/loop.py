"""What the whole loop costs in CPU, with Chromium and start-up, against the first release.

python -m benchmarks.loop [micro|macro|page|debug] [--groups N] [--episodes N] [--tasks SET]

A group is a task that no cache has seen, its prompts, and eight different answers that all have to be
rendered. The release had no page or debug environment, so those are measured alone.
"""

import argparse
import ctypes
import json
import os
import resource
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.debug import unseen
from benchmarks.guarded import answer
from tests.released.pinning import write_release
from web2code_gym.browser import Browser
from web2code_gym.envs.debug.oracle import patch_between
from web2code_gym.envs.registry import env_config, find_core
from web2code_gym.training.runs.log import Run

MOST_SHARE_OF_THE_RELEASE = 0.5
GROUP, ROUNDS = 8, 2
ROOT = Path(__file__).parents[1]
FAMILIES = {
    "micro": ("MTWeb2Code-micro-v0", {"reward": "guarded"}),
    "macro": ("MTWeb2Code-macro-v0", {"reward": "guarded"}),
    "page": ("Web2Code-page-v0", {}),
    "debug": ("Web2Code-debug-v0", {}),
}
_SET_CHILD_SUBREAPER = 36


def answers_to(family: str, core, task: int, rng: Random, scout: Browser) -> list[str]:
    state = core.reset(task, 0, {})
    if family == "debug":
        project = core.project(state)
        versions = (
            {path: unseen(path, project.files[path], rng.getrandbits(30)) for path in state.changes}
            for _ in range(GROUP)
        )
        return [patch_between(project, state.changes, each) for each in versions]
    if family == "page":
        html = core.dataset.task(task).target.html
        styles = (f"<style>p {{ margin-top: {pixels}px }}</style></head>" for pixels in range(1, GROUP + 1))
        return [html.replace("</head>", each, 1) for each in styles]
    return [answer(state, number, rng, scout) for number in range(GROUP)]


def groups(family: str, arguments: dict, count: int) -> list[tuple[int, list[str]]]:
    env_id, rng = FAMILIES[family][0], Random(0)
    with closing(find_core(env_id)(env_config(env_id, arguments))) as core, Browser() as scout:
        if count > core.dataset.size:
            sys.exit(f"So many groups need {count} tasks, and there are {core.dataset.size}. Lower --groups.")
        tasks = rng.sample(range(core.dataset.size), count)
        return [(task, answers_to(family, core, task, rng, scout)) for task in tasks]


def cpu_of(package: Path, *command: str, given: object = None) -> tuple[float, bytes]:
    """The seconds of a Python process and of all that it starts, and what it prints."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = subprocess.check_output(
        [sys.executable, "-P", *command],
        input=json.dumps(given).encode(),
        env=os.environ | {"PYTHONPATH": str(package)},
    )
    with suppress(ChildProcessError):
        while os.wait():
            pass
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, printed


def score_groups(package: Path, env_id: str, arguments: dict, some: list) -> tuple[float, int]:
    workload = str(ROOT / "benchmarks/loop_workload.py")
    seconds, printed = cpu_of(package, workload, env_id, json.dumps(arguments), given=some)
    return seconds, sum(map(len, json.loads(printed)))


def evaluate(package: Path, env_id: str, arguments: dict, episodes: int, seed: int) -> tuple[float, list]:
    """With the default reward. Also gives each step's state and reward."""
    policy = "random" if env_id.startswith("MT") else f"{ROOT / 'benchmarks/loop_policy.py'}:answer"
    options = [f"--policy={policy}", f"--episodes={episodes}", f"--seed={seed}"]
    options += [f"--tasks={arguments['tasks']}"] if "tasks" in arguments else []
    with TemporaryDirectory() as out:
        script = "from web2code_gym.cli import app; app()"
        seconds, _ = cpu_of(package, "-c", script, "eval", env_id, *options, f"--out={out}")
        played = [Run(Path(out)).episode(number) for number in range(episodes)]
    return seconds, [(step.state, step.reward) for each in played for step in each.steps]


def measure(packages: dict[str, Path], family: str, arguments: dict, count: int, episodes: int) -> dict:
    """The versions take turns, so that a change in the machine's speed meets both."""
    env_id, drawn = FAMILIES[family][0], groups(family, arguments, ROUNDS * count + 1)
    totals = {(loop, name): [0.0, 0] for loop in ("groups", "eval") for name in packages}
    for package in packages.values():  # Compiles the kernels.
        score_groups(package, env_id, arguments, drawn[-1:])
        evaluate(package, env_id, arguments, 1, 0)
    for number in range(ROUNDS):
        played = []
        for name, package in packages.items():
            scored = score_groups(package, env_id, arguments, drawn[number * count :][:count])
            seconds, steps = evaluate(package, env_id, arguments, episodes, number)
            for loop, found in ("groups", scored), ("eval", (seconds, len(steps))):
                totals[loop, name] = [a + b for a, b in zip(totals[loop, name], found, strict=True)]
            played.append(steps)
        # Macro's judge has been revised since.
        assert family != "micro" or played[0] == played[1], "The tasks or the paper scores have changed."
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", nargs="?", default="micro", choices=FAMILIES)
    parser.add_argument("--groups", type=int, default=30, help=f"in each of {ROUNDS} rounds")
    parser.add_argument("--episodes", type=int, default=30, help=f"in each of {ROUNDS} rounds")
    parser.add_argument("--tasks", help="a task set, instead of generated tasks")
    given = parser.parse_args()
    arguments = FAMILIES[given.family][1] | ({"tasks": given.tasks} if given.tasks else {})
    # Chromium's processes end as orphans. This makes them ours, so that their time is counted.
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
    with TemporaryDirectory() as released:
        packages = {"today": ROOT}
        if given.family in ("micro", "macro"):
            write_release(released)
            packages["release"] = Path(released)
        totals = measure(packages, given.family, arguments, given.groups, given.episodes)
    shares = []
    for (loop, name), (seconds, answers) in totals.items():
        line = (
            f"{loop:7} {name:8} {answers:4} answers  {seconds:6.1f} s  {answers / seconds:5.2f} a CPU-second"
        )
        if name == "release":
            shares.append(totals[loop, "today"][0] / seconds)
            line += f"  today takes {shares[-1]:.2f} of that time"
        print(line)
    sys.exit(0 if max(shares, default=0) <= MOST_SHARE_OF_THE_RELEASE else "Above half the release's CPU.")


if __name__ == "__main__":
    main()
