"""Tiny models of both families, with their real processors, in folders that vLLM loads."""

import json

import torch
from models.small_model import download
from training import tiny_model
from transformers import (
    AutoConfig,
    AutoModelForImageTextToText,
    AutoProcessor,
    Qwen2VLImageProcessor,
    Qwen3VLProcessor,
    Qwen3VLVideoProcessor,
)

HEAD = 64  # vLLM's attention for CPUs takes no smaller one.
HARMLESS = "<<<<<<< SEARCH\n</body>\n=======\n<!-- seen --></body>\n>>>>>>> REPLACE"
ANSWERS = [HARMLESS] + [
    f"<tool_call>\n{json.dumps({'name': 'submit_patch', 'arguments': {'patch': patch}})}\n</tool_call>"
    for patch in (HARMLESS, "garbage")
]


def save_qwen(folder):
    """It samples one of `ANSWERS`, each a single token, so that rewards differ and episodes go on."""
    plain = tiny_model.processor()
    tokenizer = plain.tokenizer
    tokenizer.add_tokens(ANSWERS)
    model = tiny_model.random_model(tokenizer, HEAD)
    answers = tokenizer.convert_tokens_to_ids(ANSWERS)
    [line_break] = tokenizer.encode("\n", add_special_tokens=False)
    _teach(model, {line_break: answers} | {answer: [tokenizer.eos_token_id] for answer in answers})
    model.generation_config.eos_token_id = tokenizer.eos_token_id
    model.save_pretrained(folder)
    pictures = Qwen2VLImageProcessor(patch_size=16, size={"shortest_edge": 1024, "longest_edge": 65_536})
    videos = Qwen3VLVideoProcessor(size={"shortest_edge": 4096, "longest_edge": 65_536})
    Qwen3VLProcessor(pictures, tokenizer, videos, chat_template=plain.chat_template).save_pretrained(folder)
    return folder


@torch.no_grad()
def _teach(model, followers):
    """Gives each token a direction of its own, which the output layer reads."""
    for axis, (token, nexts) in enumerate(followers.items()):
        model.get_input_embeddings().weight[token, axis] = 1
        model.get_output_embeddings().weight[nexts, axis] = 2


def save_smolvlm(folder):
    """It cuts each picture into tiles, with words between them."""
    config = AutoConfig.from_pretrained(download())
    layer = {"num_hidden_layers": 1, "intermediate_size": 32, "num_attention_heads": 2}
    config.text_config.update(layer | {"hidden_size": 2 * HEAD, "head_dim": HEAD, "num_key_value_heads": 1})
    config.vision_config.update(layer | {"hidden_size": 32})
    torch.manual_seed(0)
    AutoModelForImageTextToText.from_config(config).save_pretrained(folder)
    AutoProcessor.from_pretrained(download(), size={"longest_edge": 1024}).save_pretrained(folder)
    return folder
