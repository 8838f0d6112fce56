# GRPO turn by turn on one 80 GB GPU, with vLLM in the same process. It has been run only shrunk, on a CPU.
# Qwen3-VL reads pictures at their own size, so small text stays legible, and both TRL and vLLM support it.
version: 1
method: grpo
model: Qwen/Qwen3-VL-4B-Instruct
steps: 1000
env: {reward: strict, excerpt: 8000, varied: true}
prompt: {crop: 96, max_pixels: 1000000}
curriculum: {window: 512}
resources: {workers: 8}
lora: {rank: 32, alpha: 32, targets: '.*language_model.*_proj'}
trl:
  model_init_kwargs: {dtype: bfloat16}
  learning_rate: 0.00001
  num_generations: 8
  per_device_train_batch_size: 2
  gradient_accumulation_steps: 32
  max_completion_length: 1024
  use_vllm: true
  vllm_mode: colocate
  vllm_gpu_memory_utilization: 0.35
  vllm_max_model_length: 8192
