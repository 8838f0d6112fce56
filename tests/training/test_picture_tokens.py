"""What vLLM is given in process: the prompt with one placeholder for each picture."""

from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from models.small_model import download
from PIL import Image
from training import tiny_model
from transformers import AutoProcessor

from web2code_gym import ConfigError
from web2code_gym.training.trl.vllm_prompts import PictureTokens

PROCESSORS = {
    "Qwen3-VL": cache(tiny_model.processor),
    "SmolVLM": cache(lambda: AutoProcessor.from_pretrained(download(), size={"longest_edge": 1024})),
}
SIDE = st.integers(48, 400)
PARTS = st.lists(st.sampled_from(["Mend it:", "\n", " <p>"]) | st.tuples(SIDE, SIDE), min_size=1, max_size=4)


def chat(parts):
    content = [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else {"type": "image", "image": Image.new("RGB", part)}
        for part in parts
    ]
    return [{"role": "user", "content": content}], [each["image"] for each in content if "image" in each]


@pytest.mark.parametrize("family", PROCESSORS)
@settings(max_examples=10)
@given(PARTS)
def test_collapsing_gives_the_tokens_of_the_chat_template(family, parts):
    processor, (messages, pictures) = PROCESSORS[family](), chat(parts)
    [expanded] = processor.apply_chat_template([messages], tokenize=True)
    plain = processor.tokenizer.encode(processor.apply_chat_template(messages))
    assert PictureTokens(processor).collapsed(list(expanded), pictures) == plain


def test_a_prompt_that_lacks_the_tokens_of_a_picture_is_refused():
    processor, (messages, pictures) = PROCESSORS["Qwen3-VL"](), chat([(64, 64)])
    [expanded] = processor.apply_chat_template([messages], tokenize=True)
    with pytest.raises(ConfigError, match="can't be handed to vLLM"):
        PictureTokens(processor).collapsed(list(expanded), pictures * 2)
