"""PPO and self-play, for real, in one process of their own that starts Ray once."""

import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.timeout(900)
def test_ppo_trains_resumes_and_hands_its_repairer_to_self_play(shop_tasks, tmp_path):
    subprocess.run(
        [sys.executable, Path(__file__).with_name("with_rllib.py"), shop_tasks, tmp_path], check=True
    )
    found = json.loads((tmp_path / "found.json").read_text())
    first, resumed, game = found["figures"]
    assert (first["steps"], resumed["steps"]) == (8, 16)
    assert resumed["invalid"] == 0 < resumed["score"] < 1
    # A network made anew would lie far off.
    assert all(0 < each < 0.02 for each in found["moves"]) and found["saboteur"] > 0
    assert {"mended", "saboteur_return", "repairer_return"} <= game.keys()
    assert found["gradients"][0] != found["gradients"][1]
    # RLlib hands every episode the same seed.
    assert found["met"][0] == found["met"][1] != found["met"][2] and found["games"] == 2
    tested = json.loads((tmp_path / "ppo/test.json").read_text())["guarded"]
    assert tested["nothing"]["mean"] == 0 and len(tested) == 4
