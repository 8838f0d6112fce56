from random import Random

import fuzzing
import pytest


@pytest.mark.parametrize(
    ("target", "count"),
    [("patches", 500), ("sentences", 2000), ("workflows", 200), ("task_sets", 15), ("run_logs", 100)],
)
def test_a_mutated_input_is_read_or_refused(shop_tasks, tmp_path, target, count):
    for attempt in getattr(fuzzing, target)(shop_tasks, tmp_path):
        for seed in range(count):
            attempt(Random(seed))
