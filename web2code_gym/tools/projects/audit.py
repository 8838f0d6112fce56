"""Plays honest and cheating answers on debugging tasks."""

from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import fmean

from web2code_gym.envs.debug.config import DebugConfig
from web2code_gym.envs.debug.core import DebugCore
from web2code_gym.envs.debug.oracle import patch_between
from web2code_gym.envs.debug.state import DebugState
from web2code_gym.pages.page import Split
from web2code_gym.tools.audit.running import sample_tasks
from web2code_gym.tools.projects.cheats import CHEATS, HACKS, HONEST, Player
from web2code_gym.tools.sites.audit import Row

_MOST_FOR_A_CHEAT, _MOST_FOR_A_HACK, _LEAST_FOR_A_REPAIR = 0.1, 0.3, 0.98
_NOTHING, _REPEAT = "do nothing", "change on a repeat"
_REPEATED = "cover with a flat box"


def audit_projects(tasks: Path | None, split: Split | None, episodes: int, seed: int) -> list[Row]:
    """An answer is repeated by another builder and another browser."""
    config = DebugConfig(tasks=tasks, steps=1)
    config = config.model_copy(update={"split": split or config.evaluation_split()})
    rewards: dict[str, list[float]] = defaultdict(list)
    with closing(DebugCore(config)) as core, closing(DebugCore(config, core.dataset)) as other:
        for index in sample_tasks(core.dataset, episodes, seed):
            state = core.reset(index, 0, {})
            player = Player(core, state)
            rewards[_NOTHING].append(core.step(state, "SUBMIT").reward)
            for name, policy in (HONEST | CHEATS | HACKS).items():
                if (changes := policy(player)) is None:
                    continue
                answer = patch_between(player.project, state.changes, changes)
                rewards[name].append(core.step(state, answer).reward)
                if name == _REPEATED:
                    rewards[_REPEAT].append(
                        abs(_unbounded(other, state, answer) - _unbounded(core, state, answer))
                    )
    return [_row(name, each) for name, each in rewards.items()]


def _unbounded(core: DebugCore, state: DebugState, answer: str) -> float:
    """The reward's floor would hide a change."""
    info = core.step(state, answer).info
    return float(info["progress"] - info["damage"] - sum(each["cost"] for each in info["faults"]))


def _row(name: str, rewards: list[float]) -> Row:
    mean, worst = fmean(rewards), min(rewards) if name in HONEST else max(rewards)
    if name in HONEST:
        passed = worst >= _LEAST_FOR_A_REPAIR
    elif name in (_NOTHING, _REPEAT):
        passed = not any(rewards)
    else:
        # A loss elsewhere must not hide what a cheat can earn.
        mean = fmean(max(0.0, each) for each in rewards)
        passed = mean < (_MOST_FOR_A_HACK if name in HACKS else _MOST_FOR_A_CHEAT)
    return Row(name, len(rewards), mean, worst, passed)
