# GRPO over whole episodes on eight 80 GB GPUs. It has been run only shrunk, on a CPU.
# Each process starts its own workers:
#   torchrun --standalone --nproc-per-node 8 --no-python web2code train configs/grpo-episodes-multi-gpu.yaml
version: 1
method: grpo-episodes
model: Qwen/Qwen3-VL-8B-Instruct
steps: 1000
env: {reward: strict, excerpt: 8000, varied: true}
prompt: {crop: 96, max_pixels: 1000000}
curriculum: {window: 1024}
resources: {workers: 6}
lora: {rank: 32, alpha: 32, targets: '.*language_model.*_proj'}
trl:
  model_init_kwargs: {dtype: bfloat16}
  learning_rate: 0.00001
  num_generations: 8
  per_device_train_batch_size: 1
  gradient_accumulation_steps: 16
  # The later turns' pictures and HTML count against this.
  max_completion_length: 14000
  max_tool_calling_iterations: 4
  use_vllm: true
  vllm_mode: colocate
  vllm_gpu_memory_utilization: 0.4
  vllm_max_model_length: 20000
