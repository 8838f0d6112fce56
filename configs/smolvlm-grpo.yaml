# GRPO from the model that smolvlm-sft.yaml leaves, on a CPU. The processor's settings come with that model.
version: 1
method: grpo
model: runs/smolvlm-sft/model
steps: 100
seed: 1
env: {reward: guarded, varied: true, operators: [reword], difficulty: easy, excerpt: 200}
prompt: {difference: 4, brief: true}
share_prefixes: true
lora: {targets: '.*text_model.*_proj'}
trl:
  # Four turns a step, with eight answers to each.
  per_device_train_batch_size: 32
  num_generations: 8
  max_completion_length: 48
  temperature: 0.8
  # Scaled group by group, tiny differences between wrong answers would count as much as a repair.
  scale_rewards: batch
  learning_rate: 0.0002
  warmup_steps: 3
  save_steps: 10
  # On a CPU without bfloat16 instructions, float32 is many times faster.
  model_init_kwargs: {dtype: float32}
