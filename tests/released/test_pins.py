"""The tasks and paper scores of the first release never change."""

import json
import os
import subprocess
import sys

import pytest
from released import pinning

PINS = json.loads((pinning.V1 / "pins.json").read_text())


def pinned_by_the_release_here(case, folder):
    """Pixels decide what is drawn, and they depend on Chromium, the fonts and the processor."""
    pinning.write_release(folder)
    released = {**os.environ, "PYTHONPATH": str(folder)}
    return json.loads(subprocess.check_output([sys.executable, pinning.__file__, case], env=released))[case]


@pytest.mark.parametrize("case", pinning.CASES)
def test_tasks_and_paper_scores_are_those_of_the_release(case, tmp_path):
    if (found := pinning.pin(case)) != PINS[case]:
        assert found == pinned_by_the_release_here(case, tmp_path)
