"""The rows that one step of configs/grpo-one-gpu.yaml reads, against decoding each row's pictures.

python -m benchmarks.grpo_rows
"""

import sys
import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

from web2code_gym.training.train_config import TrlConfig, read_train_config
from web2code_gym.training.trl import TrlTasks

TARGET = 20


def read_a_step(tasks: TrlTasks, trl: dict[str, Any]) -> tuple[float, float]:
    """CPU seconds, and megabytes of pictures. The trainer holds all of a step's batches at once."""
    readings = trl["gradient_accumulation_steps"]
    batch = [row // trl["num_generations"] for row in range(readings * trl["per_device_train_batch_size"])]
    dataset, start = tasks.dataset("grpo"), time.thread_time()
    held = [dataset.__getitems__(batch) for _ in range(readings)]
    seconds = time.thread_time() - start
    pictures = {id(picture): picture for rows in held for row in rows for picture in row["images"]}
    # Pillow keeps four bytes for an RGB pixel.
    return seconds, sum(4 * each.width * each.height for each in pictures.values()) / 1e6


def main() -> None:
    recipe = read_train_config(Path(__file__).parents[1] / "configs/grpo-one-gpu.yaml", {})
    assert isinstance(recipe, TrlConfig)
    with TrlTasks(env=recipe.env, prompt=recipe.prompt, curriculum=recipe.curriculum) as tasks:
        read_a_step(tasks, recipe.trl)  # Draws the tasks, which workers do ahead of time.
        ours = read_a_step(tasks, recipe.trl)
        with patch("web2code_gym.training.trl.rows.cache", lambda decode: decode):
            plain = read_a_step(tasks, recipe.trl)
    ratios = [before / after for before, after in zip(plain, ours, strict=True)]
    for unit, before, after, ratio in zip(("s", "MB"), plain, ours, ratios, strict=True):
        print(f"{after:.2f} {unit} against {before:.2f}: {ratio:.0f}x (target {TARGET}x)")
    sys.exit(min(ratios) < TARGET)


if __name__ == "__main__":
    main()
