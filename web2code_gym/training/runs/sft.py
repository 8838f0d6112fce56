"""A run -> a data set for supervised fine-tuning, in the layout that `datasets` and TRL read."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from web2code_gym.errors import RunError
from web2code_gym.training.runs.log import Run
from web2code_gym.training.runs.records import Step


def export_sft(run: Run, out: Path, min_reward: float) -> int:
    """A row for each answer that applied and earned `min_reward`. `out` appears whole or not at all."""
    out = out.expanduser().resolve()
    if out.exists() and any(out.iterdir()):
        raise RunError(f"{out} is not empty. Choose another folder.")
    out.parent.mkdir(parents=True, exist_ok=True)
    count = 0
    with tempfile.TemporaryDirectory(prefix=f".{out.name}-", dir=out.parent) as scratch:
        folder = Path(scratch, "draft", "train")
        folder.mkdir(parents=True)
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
        folder.parent.replace(out)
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
