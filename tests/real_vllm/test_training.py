"""GRPO with real vLLM generating, each run in a process of its own."""

import json
from pathlib import Path

import pytest
import torch
from real_vllm.processes import free_port, program, run, serving
from safetensors.torch import load_file
from transformers import AutoConfig

ROOT = Path(__file__).parents[2]
WATCHED = Path(__file__).with_name("watched.py")
SIZES = {
    "steps": 2,
    "env.excerpt": 600,
    "prompt.max_pixels": 100_000,
    "resources.workers": 1,
    "trl.num_generations": 4,
    "trl.gradient_accumulation_steps": 8,
    "trl.vllm_max_model_length": 8192,
}
pytestmark = pytest.mark.timeout(1500)


def train(config, model, folder, changes, launcher=None):
    sets = [f"--set={key}={value}" for key, value in ({"model": model} | SIZES | changes).items()]
    command = program("web2code"), "train", ROOT / "configs" / config, "--out", folder / "run", *sets
    run(*launcher or [program("python")], WATCHED, folder, *command)
    history = json.loads((folder / "run/trainer_state.json").read_text())["log_history"]
    return [step for step in history if "reward" in step]


def tokens(folder, rank=0):
    """What vLLM read and wrote, and what the loss was computed on."""
    notes = list(map(json.loads, (folder / f"tokens-{rank}.jsonl").read_text().splitlines()))
    return [sorted(note[side] for note in notes if side in note) for side in ("vllm", "trainer")]


def has_learnt(folder):
    adapter = load_file(folder / "run/adapter/adapter_model.safetensors")
    return torch.cat([value.flatten() for name, value in adapter.items() if "lora_B" in name]).any()


def pictures_in(ids, model):
    return ids.count(AutoConfig.from_pretrained(model).vision_start_token_id)


def test_the_config_for_one_gpu(qwen, tmp_path):
    steps = train("grpo-one-gpu.yaml", qwen, tmp_path, {})
    sampled, trained = tokens(tmp_path)
    assert sampled == trained and len(trained) == 2 * 16 and pictures_in(trained[0], qwen) == 2
    assert len(steps) == 2 and any(0 < step["web2code/invalid"] < 1 for step in steps)
    assert has_learnt(tmp_path) and (tmp_path / "run/model/model.safetensors").exists()


def test_the_config_for_episodes_on_two_ranks(qwen, tmp_path):
    torchrun = program("torchrun"), "--nproc-per-node", 2, "--master-addr", "127.0.0.1"
    launcher = [*torchrun, "--master-port", free_port()]
    changes = {"trl.gradient_accumulation_steps": 4, "trl.max_completion_length": 5000}
    steps = train("grpo-episodes-multi-gpu.yaml", qwen, tmp_path, changes, launcher)
    by_rank = [tokens(tmp_path, rank) for rank in (0, 1)]
    for sampled, trained in by_rank:
        # vLLM reads an episode again for each turn, and the trainer reads it once.
        assert len(trained) == 2 * 4 and all(episode in sampled for episode in trained)
        assert all(any(episode[: len(turn)] == turn for episode in trained) for turn in sampled)
        assert max(pictures_in(episode, qwen) for episode in trained) >= 4
    assert by_rank[0] != by_rank[1]
    assert len(steps) == 2 and all(step["tools/failure_frequency"] == 0 for step in steps)
    assert has_learnt(tmp_path)


def test_server_mode_without_its_weight_transfer(qwen, tmp_path):
    with serving(qwen, "--logprobs-mode", "processed_logprobs") as address:
        changes = {"steps": 1, "trl.vllm_mode": "server", "trl.vllm_server_base_url": address}
        [step] = train("grpo-one-gpu.yaml", qwen, tmp_path, changes)
    sampled, trained = tokens(tmp_path)
    assert sampled == trained and len(trained) == 16 and pictures_in(trained[0], qwen) == 2
    assert step["sampling/sampling_logp_difference/mean"] < 0.05


def test_an_example_with_vllm_workers_and_pictures_in_tiles(smolvlm, tmp_path):
    example = (ROOT / "examples/trl_grpo.py").read_text()
    vllm = 'use_vllm=True, vllm_mode="colocate", vllm_max_model_length=4096, max_completion_length=8,'
    script = example.replace("bf16=False,", f"bf16=False, {vllm}")
    script = script.replace("TrlTasks(", 'TrlTasks(resources={"workers": 1}, ')
    (tmp_path / "mine.py").write_text(script)
    run(program("python"), WATCHED, tmp_path, "mine.py", smolvlm, 1, cwd=tmp_path)
    sampled, trained = tokens(tmp_path)
    tile = AutoConfig.from_pretrained(smolvlm).image_token_id
    assert sampled == trained and len(trained) == 4 and trained[0].count(tile) > 2 * 64
