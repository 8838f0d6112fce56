"""Scores groups as GRPO does, with whichever web2code_gym is on the path. `benchmarks.loop` runs it.

python benchmarks/loop_workload.py ENV_ID ARGUMENTS_AS_JSON < groups > rewards
"""

import json
import sys

from web2code_gym.training.trl import TrlTasks

with TrlTasks(sys.argv[1], env=json.loads(sys.argv[2])) as tasks:
    rewards = [
        tasks.reward(answers, [task] * len(answers), [0] * len(answers), [None] * len(answers))
        for task, answers in json.load(sys.stdin)
    ]
json.dump(rewards, sys.stdout)
