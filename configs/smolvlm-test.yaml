# SmolVLM-256M after smolvlm-sft.yaml and after smolvlm-grpo.yaml, on two turns of each of 100 test pages.
version: 1
run:
  env_id: MTWeb2Code-micro-v0
  episodes: 100
  env: {reward: guarded, varied: true, operators: [reword], difficulty: easy, excerpt: 200, turns: 2, history: golden}
  prompt: {difference: 4, brief: true}
  sampling: {max_tokens: 48, tokens: false}
  engine: {name: transformers, options: {dtype: float32}}
arms:
  sft: {policy: runs/smolvlm-sft/model}
  grpo: {policy: runs/smolvlm-grpo/model}
  grpo-blanked: {policy: runs/smolvlm-grpo/model, prompt: {blank: true}}
  # From smolvlm-sft.yaml with --set steps=30 --out runs/smolvlm-sft-longer
  sft-longer: {policy: runs/smolvlm-sft-longer/model, episodes: 50}
