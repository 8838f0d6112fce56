"""Generated tasks, played for real."""

import json
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import pytest
from running import web2code


def oracle_info(level, task):
    with gymnasium.make(f"Vision2Web-L{level}-v0", split="test") as env:
        env.reset(seed=task, options={"task": task})
        return env.step(env.unwrapped.oracle_action())[4]


@pytest.mark.parametrize("level", [2, 3])
def test_the_reference_solution_passes(level):
    info = oracle_info(level, 2)
    assert [each for each in info["cases"] if each["verdict"] != "pass"] == [] and info["vs"] >= 0.98


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_all_eight_applications_run_at_once_on_one_port():
    with ThreadPoolExecutor(8) as threads:
        played = list(threads.map(oracle_info, [3] * 8, range(8)))
    assert [(each["fs"], each["vs"] >= 0.98) for each in played] == [(1, True)] * 8


@pytest.mark.slow
def test_mutants_get_their_known_verdicts():
    right, verdicts = json.loads(web2code("calibrate", "--level", 3, "--mutants", 7, "--json").stdout)["all"][
        "cases"
    ]
    assert right == verdicts == 147


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_no_cheat_pays():
    result = web2code("audit", "--kind", "sites", "--json")
    rows = json.loads(result.stdout)
    assert result.exit_code == 0 and [len(rows[each]) for each in ("L3", "L2 varied", "L3 varied")] == [
        5,
        6,
        9,
    ]
