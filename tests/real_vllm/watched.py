"""Runs a script, and notes which tokens vLLM sampled from and which the trainer computed its loss on.

python watched.py FOLDER SCRIPT ARGUMENT...
"""

import json
import os
import runpy
import sys
from pathlib import Path

from trl import GRPOTrainer
from trl.generation.vllm_client import VLLMClient
from vllm import LLM

NOTES = Path(sys.argv[1], f"tokens-{os.getenv('RANK', '0')}.jsonl")


def note(side, rows):
    with NOTES.open("a") as file:
        file.writelines(json.dumps({side: list(row)}) + "\n" for row in rows)


def watch(owner, name, after):
    original = getattr(owner, name)

    def watched(self, *arguments, **options):
        result = original(self, *arguments, **options)
        after(result, *arguments, **options)
        return result

    setattr(owner, name, watched)


def in_process(outputs, *_, **__):
    note("vllm", ([*each.prompt_token_ids, *each.outputs[0].token_ids] for each in outputs))


def served(reply, url, json=None, **_):
    if url.endswith("/generate"):
        note("vllm", (json["token_ids"] + choice["token_ids"] for choice in reply["choices"]))


def trained(loss, model, inputs):
    prompts, answers = (
        [
            ids[mask.bool()].tolist()
            for ids, mask in zip(inputs[f"{part}_ids"], inputs[f"{part}_mask"], strict=True)
        ]
        for part in ("prompt", "completion")
    )
    note("trainer", map(list.__add__, prompts, answers))


watch(LLM, "generate", in_process)
watch(VLLMClient, "_post", served)
watch(GRPOTrainer, "_compute_loss", trained)
# TRL sends weights to a server through NCCL alone, which needs two GPUs.
VLLMClient.init_communicator = VLLMClient.update_named_params = lambda *_, **__: None

sys.argv = sys.argv[2:]
runpy.run_path(sys.argv[0], run_name="__main__")
