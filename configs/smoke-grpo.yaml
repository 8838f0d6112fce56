# Shows that GRPO runs, on a CPU. It is too short to learn.
version: 1
method: grpo
model: HuggingFaceTB/SmolVLM-256M-Instruct
steps: 1
env: {reward: strict, difficulty: easy, excerpt: 300, turns: 1, varied: true}
prompt: {crop: 24}
processor: {do_image_splitting: false, max_image_size: {longest_edge: 256}, image_seq_len: 16}
lora: {targets: '.*text_model.*_proj'}
trl: {per_device_train_batch_size: 2, num_generations: 2, max_completion_length: 32}
