"""A run -> a data set for supervised fine-tuning, in the layout that `datasets` and TRL read."""

import json
import shutil
from pathlib import Path
from typing import Any

from web2code_gym.errors import RunError
from web2code_gym.training.runs.log import Run
from web2code_gym.training.runs.records import Step
from web2code_gym.workspace.folders import drafting


def export_sft(run: Run, out: Path, min_reward: float) -> int:
    """A row for each answer that applied and earned `min_reward`. `out` appears whole or not at all."""
    count = 0
    with drafting(out) as draft:
        (folder := draft / "train").mkdir()
        with (folder / "metadata.jsonl").open("w", encoding="utf-8") as rows:
            for episode in run.episodes():
                for step in episode.steps:
                    if step.info["applied"] and step.reward >= min_reward:
                        row = _row(run, episode.episode, step)
                        for name in row["file_names"]:
                            shutil.copyfile(run.blobs.path(name), folder / name)
                        rows.write(json.dumps(row) + "\n")
                        count += 1
        if not count:
            raise RunError(
                f"No answer in {run.folder} applied and earned {min_reward:g}. Lower --min-reward."
            )
    return count


def _row(run: Run, episode: int, step: Step) -> dict[str, Any]:
    def part(name: str) -> dict[str, Any]:
        return {"type": "image"} if name.endswith(".png") else {"type": "text", "text": run.blobs.part(name)}

    return {
        "file_names": [name for message in step.prompt for name in message.parts if name.endswith(".png")],
        "prompt": [{"role": each.role, "content": list(map(part, each.parts))} for each in step.prompt],
        "completion": [{"role": "assistant", "content": [{"type": "text", "text": step.answer}]}],
        "episode": episode,
        "turn": step.turn,
        "reward": step.reward,
    }
