# GRPO on debugging episodes with tools, on one 80 GB GPU with vLLM in the same process. It has not been run on one.
# Add your own project with: --set env.tasks=FOLDER
version: 1
method: grpo-episodes
env_id: Web2Code-debug-v0
model: Qwen/Qwen3-VL-4B-Instruct
steps: 500
env: {reward: strict, steps: 6}
prompt: {max_pixels: 2000000}
resources: {workers: 8}
lora: {rank: 32, alpha: 32, targets: '.*language_model.*_proj'}
trl:
  model_init_kwargs: {dtype: bfloat16}
  learning_rate: 0.00001
  num_generations: 8
  per_device_train_batch_size: 1
  gradient_accumulation_steps: 16
  # What the tools give counts against this.
  max_completion_length: 20000
  max_tool_calling_iterations: 6
  use_vllm: true
  vllm_mode: colocate
  vllm_gpu_memory_utilization: 0.35
  vllm_max_model_length: 28000
