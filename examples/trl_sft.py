"""SFT on the oracle's patches: python examples/trl_sft.py MODEL STEPS"""

import sys

from trl import SFTConfig, SFTTrainer

from web2code_gym.training.trl import TrlTasks

model, steps = sys.argv[1], int(sys.argv[2])
arguments = SFTConfig(
    "runs/my-sft",
    max_steps=steps,
    per_device_train_batch_size=1,
    max_length=None,  # Cutting a prompt short would part it from its pictures.
    remove_unused_columns=False,
    bf16=False,
)
with TrlTasks(env={"difficulty": "easy", "excerpt": 2000}, prompt={"crop": 48}) as tasks:
    SFTTrainer(model, arguments, train_dataset=tasks.dataset("sft")).train()
