# Shows that SFT runs, on a CPU. It is too short to learn.
version: 1
method: sft
model: HuggingFaceTB/SmolVLM-256M-Instruct
steps: 3
env: {difficulty: easy, excerpt: 300, varied: true}
prompt: {crop: 24}
# One tile of 256 px for each picture, which the model turns into 16 tokens.
processor: {do_image_splitting: false, max_image_size: {longest_edge: 256}, image_seq_len: 16}
lora: {targets: '.*text_model.*_proj'}
trl: {per_device_train_batch_size: 1, learning_rate: 0.0005}
