# SmolVLM-256M before and after smolvlm-sft.yaml and smolvlm-grpo.yaml, on 100 easy turns of the test pages.
version: 1
run:
  env_id: MTWeb2Code-micro-v0
  episodes: 100
  env: {reward: guarded, difficulty: easy, turns: 1, excerpt: 300, caption: true}
  prompt: {crop: 16, brief: true}
  sampling: {max_tokens: 200, tokens: false}
  engine:
    name: transformers
    options: {dtype: float32}
    processor: {do_image_splitting: false, size: {longest_edge: 128}, max_image_size: {longest_edge: 128}, image_seq_len: 4}
arms:
  sft: {policy: runs/smolvlm-sft/model}
  sft-blanked: {policy: runs/smolvlm-sft/model, prompt: {blank: true}}
  # The base model has not learnt the form of an answer, so it is given the instructions.
  base: &base
    policy: HuggingFaceTB/SmolVLM-256M-Instruct
    prompt: {brief: false}
    engine: {options: {dtype: bfloat16}}
  base-blanked: {<<: *base, prompt: {brief: false, blank: true}}
  grpo: {policy: runs/smolvlm-grpo/model}
  grpo-blanked: {policy: runs/smolvlm-grpo/model, prompt: {blank: true}}
  grpo-no-caption: {policy: runs/smolvlm-grpo/model, env: {caption: false}}
