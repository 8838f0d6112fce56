"""For beside_browsergym.py. Reads an address a line, and prints the seconds of three steps on that page."""

import json
import sys
import time
from functools import partialmethod

from browsergym.core.env import BrowserEnv
from browsergym.core.task import OpenEndedTask
from playwright.sync_api import BrowserType

# Its chat window starts a browser too, and takes no option to say which.
BrowserType.launch = partialmethod(BrowserType.launch, executable_path=sys.argv[1])

for address in sys.stdin:
    task = {"start_url": address.strip()}
    screen = {"width": 1280, "height": 720}
    env, seconds = BrowserEnv(OpenEndedTask, task, screen, slow_mo=0, pre_observation_delay=0), []
    env.reset()
    for _ in range(3):
        began = time.perf_counter()
        observation = env.step("noop(0)")[0]
        seconds.append(time.perf_counter() - began)
        assert not observation["last_action_error"]
    env.close()
    print(json.dumps(seconds), flush=True)
