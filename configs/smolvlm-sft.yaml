# Teaches SmolVLM-256M the form of an answer, on a CPU. It stops early, and smolvlm-grpo.yaml goes on from it.
version: 1
method: sft
model: HuggingFaceTB/SmolVLM-256M-Instruct
steps: 14
env: {reward: guarded, varied: true, operators: [reword], difficulty: easy, excerpt: 200}
prompt: {difference: 4, brief: true}
short_labels: true
# One tile of 384 px, which the model turns into 36 tokens. See benchmarks/reading.py for other sizes.
processor: {do_image_splitting: false, size: {longest_edge: 384}, max_image_size: {longest_edge: 384}, image_seq_len: 36}
# The language model only, so the vision tower stays frozen.
lora: {targets: '.*text_model.*_proj'}
trl:
  per_device_train_batch_size: 1
  gradient_accumulation_steps: 2
  learning_rate: 0.0005
  lr_scheduler_type: constant_with_warmup
  warmup_steps: 3
  # On a CPU without bfloat16 instructions, float32 is many times faster.
  model_init_kwargs: {dtype: float32}
