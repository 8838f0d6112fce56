"""GRPO turn by turn, for any VLM: python examples/trl_grpo.py MODEL STEPS"""

import sys

from trl import GRPOConfig, GRPOTrainer

from web2code_gym.training.trl import TrlTasks

model, steps = sys.argv[1], int(sys.argv[2])
arguments = GRPOConfig(
    "runs/my-grpo",
    max_steps=steps,
    num_generations=4,
    per_device_train_batch_size=4,
    shuffle_dataset=False,  # Rows are in random order, and reading them in turn lets workers draw ahead.
    bf16=False,
)
with TrlTasks(env={"difficulty": "easy", "excerpt": 2000}, prompt={"crop": 48}) as tasks:
    GRPOTrainer(model, tasks.reward, arguments, tasks.dataset("grpo")).train()
