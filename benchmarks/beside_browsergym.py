"""Our step beside BrowserGym's, page by page: python -m benchmarks.beside_browsergym TASK_SET PYTHON

PYTHON is an interpreter with browsergym-core, which pins an older Playwright than ours.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random
from statistics import median

import gymnasium

from benchmarks.patches import fresh_patch, timed
from web2code_gym.browser import Browser
from web2code_gym.browser.locate import find_chromium


def main() -> None:
    rng, ours, theirs = Random(0), [], []
    command = [sys.argv[2], Path(__file__).with_name("browsergym_steps.py"), find_chromium()]
    with (
        gymnasium.make("web2code_gym:MTWeb2Code-micro-v0", tasks=sys.argv[1]) as env,
        Browser() as scout,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as other,
    ):
        for task in range(env.unwrapped.num_tasks):
            env.reset(options={"task": task})
            with tempfile.TemporaryDirectory() as folder:
                env.unwrapped.export(folder)
                print(Path(folder, "index.html").as_uri(), file=other.stdin, flush=True)
                theirs += json.loads(other.stdout.readline())
            ended = False
            while not ended:
                page, moving = env.unwrapped.state().current, len(ours) % 2 == 1
                seconds, result = timed(env.step, fresh_patch(page, moving=moving, rng=rng, browser=scout)[0])
                ours, ended = [*ours, seconds], result[2]
    for name, seconds in ("ours", ours), ("BrowserGym, without its pause of 500 ms", theirs):
        print(f"{name}: {1000 * median(seconds):.0f} ms, the median of {len(seconds)} steps")


if __name__ == "__main__":
    main()
