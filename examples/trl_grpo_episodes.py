"""GRPO over whole episodes, for a VLM with tool calls: python examples/trl_grpo_episodes.py MODEL STEPS"""

import sys

from trl import GRPOConfig, GRPOTrainer

from web2code_gym.training.trl import TrlTasks

model, steps = sys.argv[1], int(sys.argv[2])
arguments = GRPOConfig(
    "runs/my-episodes",
    max_steps=steps,
    num_generations=4,
    per_device_train_batch_size=4,
    max_completion_length=6000,  # The later turns' pictures and HTML count against this.
    shuffle_dataset=False,
    bf16=False,
)
with TrlTasks(env={"difficulty": "easy", "excerpt": 2000}, prompt={"crop": 48}) as tasks:
    rows = tasks.dataset("grpo-episodes")
    GRPOTrainer(model, tasks.reward, arguments, rows, environment_factory=tasks.environment_factory).train()
