"""A Qwen3-VL with random weights, small enough to train in seconds. Its template has tool calls."""

from importlib.resources import files

import torch
from models.small_model import download
from transformers import (
    AutoTokenizer,
    Qwen3VLConfig,
    Qwen3VLForConditionalGeneration,
    Qwen3VLProcessor,
)
from transformers.models.qwen2_vl.image_processing_pil_qwen2_vl import Qwen2VLImageProcessorPil

SPECIAL = ["<|vision_start|>", "<|vision_end|>", "<|image_pad|>", "<|video_pad|>"]


class WithoutVideo(Qwen3VLProcessor):
    """The video processor needs torchvision, which has no build for the CPU-only torch."""

    @classmethod
    def get_attributes(cls):
        return ["image_processor", "tokenizer"]

    def __init__(self, image_processor, tokenizer, chat_template):
        super(Qwen3VLProcessor, self).__init__(image_processor, tokenizer, chat_template=chat_template)
        for name, token in zip(("vision_start", "vision_end", "image", "video"), SPECIAL, strict=True):
            setattr(self, f"{name}_token", token)
            setattr(self, f"{name}_token_id", tokenizer.convert_tokens_to_ids(token))


def processor(*_, **__):
    source = AutoTokenizer.from_pretrained(download())
    tokenizer = source.train_new_from_iterator(["<div class=color: px; margin SEARCH REPLACE"], 400)
    tokenizer.add_special_tokens({"eos_token": "<|im_end|>", "extra_special_tokens": SPECIAL})
    tokenizer.padding_side = "left"
    pictures = Qwen2VLImageProcessorPil(patch_size=16, size={"shortest_edge": 1024, "longest_edge": 16384})
    template = files("trl").joinpath("chat_templates/qwen3_vl.jinja").read_text()
    return WithoutVideo(pictures, tokenizer, template)


def random_model(tokenizer, head=16):
    start, end, image, video = tokenizer.convert_tokens_to_ids(SPECIAL)
    sections = [head // 4, head // 8, head // 8]
    rope = {"rope_type": "default", "rope_theta": 10_000, "mrope_section": sections}
    text = {"hidden_size": 2 * head, "intermediate_size": 32, "num_hidden_layers": 1, "head_dim": head}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 1}
    vision = {"depth": 1, "hidden_size": 32, "intermediate_size": 32, "num_heads": 2}
    config = Qwen3VLConfig(
        text_config={**text, **heads, "vocab_size": len(tokenizer), "rope_parameters": rope},
        vision_config={**vision, "out_hidden_size": 2 * head, "deepstack_visual_indexes": []},
        image_token_id=image,
        video_token_id=video,
        vision_start_token_id=start,
        vision_end_token_id=end,
    )
    torch.manual_seed(0)
    return Qwen3VLForConditionalGeneration(config)


def save_model(folder):
    random_model(processor().tokenizer).save_pretrained(folder)
    return folder
