"""A long run with hostile patches and killed browsers: python -m benchmarks.soak TASK_SET [STEPS]

Episodes follow a fixed set of scripts. A calm first pass gives each step's right reward. A comment makes
every later page one that no cache has seen.
"""

import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from itertools import count
from random import Random
from statistics import fmean
from typing import NamedTuple

import gymnasium
import psutil

from web2code_gym.workspace.blocks import format_block

SCRIPTS, HOSTILE_SHARE, SECONDS_BETWEEN_KILLS = 200, 0.1, 30
WINDOWS, MOST_GROWTH, HANG_SECONDS = 10, 0.1, 120
ORDINARY = {
    "nothing": "",
    "recoloured": "<style>p, td, a { color: #c03 !important }</style>",
    "moved": "<style>body { padding-top: 17px !important }</style>",
}
HOSTILE = {
    "too many elements": "<i></i>" * 60_000,
    "many elements": f"<p>{'<b>a</b> ' * 5000}",
    "deep": "<div>" * 5000 + "deep" + "</div>" * 5000,
    "too tall": '<div style="position: absolute; width: 9px; height: 1e7px"></div>',
    "costly CSS": "<style>body > * { filter: blur(30px) drop-shadow(0 0 90px red) }</style>",
    "endless motion": "<style>@keyframes a { to { rotate: 9deg } } * { animation: a 1ms infinite }</style>",
    "meta refresh": '<meta http-equiv="refresh" content="0; url=about:blank">',
    "frames": '<iframe src="index.html"></iframe><iframe srcdoc="<iframe srcdoc=inner></iframe>"></iframe>'
    * 10,
    "shadow tree": "<div><template shadowrootmode=closed><p>shown</template><p>left out</div>",
    "script": "<script>for (;;);</script><img src=x onerror='for (;;);'>",
    "invalid Unicode": "<p>\ud800\0\uffff</p>",
    "odd Unicode": "<p>&#xD800;&#0;\u202e" + "e\u0301\u0302\u0303" * 500 + "</p>",
}
# Half a minute each time, so it is in one script only.
HANGING = "<style>.h :has(.h ~ .h ~ .h .x) { color: red } .h { backdrop-filter: blur(500px); position: fixed;"
HANGING += " inset: 0 }</style>" + "<div class=h></div>" * 20_000
ADDED = ORDINARY | HOSTILE | {"hanging": HANGING}


class Script(NamedTuple):
    task: int
    turns: tuple[tuple[bool, str], ...]
    """Whether the patch mends the turn, and what it adds."""


def draw_scripts(tasks: int, rng: Random) -> list[Script]:
    def turn() -> tuple[bool, str]:
        return rng.random() < 0.5, rng.choice(list(HOSTILE if rng.random() < HOSTILE_SHARE else ORDINARY))

    scripts = [Script(number % tasks, (turn(), turn(), turn())) for number in range(SCRIPTS)]
    return scripts + [Script(0, ((True, "nothing"), (False, name), turn())) for name in (*HOSTILE, "hanging")]


def play(env: gymnasium.Env, script: Script, mark: int) -> list[tuple[float, bool, float]]:
    """Each step's reward, whether it applied, and its seconds."""
    env.reset(options={"task": script.task})
    steps = []
    for mends, name in script.turns:
        patch = format_block("</body>", f"{ADDED[name]}<!--{mark}--></body>")
        patch = f"{env.unwrapped.oracle_action()}\n{patch}" if mends else patch
        began = time.monotonic()
        _, reward, ended, _, info = env.step(patch)
        steps.append((reward, info["applied"], time.monotonic() - began))
        if ended:
            break
    return steps


def kill_at_random(done: threading.Event, killed: list[psutil.Process], seen: set[psutil.Process]) -> None:
    rng = Random(1)
    while not done.wait(rng.expovariate(1 / SECONDS_BETWEEN_KILLS)):
        seen.update(family := psutil.Process().children(recursive=True))
        with suppress(psutil.NoSuchProcess, IndexError):
            # Debian starts Chromium from a shell, whose death would leave it running and out of our sight.
            (victim := rng.choice([each for each in family if "chrom" in each.exe()])).kill()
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


def main() -> None:
    total, rng, done = int([*sys.argv[2:], 20_000][0]), Random(0), threading.Event()
    killed, seen, wrong, hostile, outcomes, slowest = [], set(), 0, 0, Counter(), 0.0
    windows: list[list[tuple[float, float]]] = [[] for _ in range(WINDOWS)]
    with gymnasium.make("web2code_gym:MTWeb2Code-micro-v0", tasks=sys.argv[1], reward="guarded") as env:
        right = {script: play(env, script, 0) for script in draw_scripts(env.unwrapped.num_tasks, rng)}
        for script, steps in right.items():
            assert script.turns[0][1] != "nothing" or steps[0][0] == script.turns[0][0], (script, steps)
        threading.Thread(target=kill_at_random, args=(done, killed, seen), daemon=True).start()
        for episode in count(1):
            if outcomes.total() >= total:
                break
            script = list(right)[episode % len(right)]
            if any(name == "hanging" for _, name in script.turns) and episode // len(right) % 10:
                continue
            window = windows[outcomes.total() * WINDOWS // total]
            steps = play(env, script, episode)
            if [each[:2] for each in steps] != [each[:2] for each in right[script]]:
                wrong += 1
                print(f"episode {episode}, {script}: {steps} instead of {right[script]}", flush=True)
            outcomes.update("applied" if applied else "refused" for _, applied, _ in steps)
            hostile += sum(name not in ORDINARY for _, name in script.turns[: len(steps)])
            slowest = max(slowest, *(seconds for _, _, seconds in steps))
            window.append(anonymous_megabytes())
            progress = f"{outcomes.total()} steps, {len(killed)} kills, {window[-1][0]:.0f} MB"
            print(progress, end="\r" if sys.stderr.isatty() else "\n", file=sys.stderr)
        done.set()
        seen.update(psutil.Process().children(recursive=True))
    psutil.wait_procs(seen, timeout=5)
    left, drifts = sum(map(is_alive, seen)), []
    print(
        f"{dict(outcomes)}, {hostile} hostile, {len(killed)} kills, {wrong} wrong episodes,"
        f" slowest step {slowest:.1f} s, {left} processes left"
    )
    for at, name in enumerate(("with its browser", "Python alone")):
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
