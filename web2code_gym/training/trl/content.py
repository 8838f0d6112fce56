"""Our prompts, in the shapes that TRL reads."""

import io
from typing import Any

from PIL import Image

from web2code_gym.training.messages import Said

Block = dict[str, Any]


def blocks(said: Said) -> list[Block]:
    return [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else {"type": "image", "image": Image.open(io.BytesIO(part)).convert("RGB")}
        for part in said.parts
    ]


def prompt_and_images(said: Said) -> dict[str, Any]:
    content = blocks(said)
    images = [block.pop("image") for block in content if block["type"] == "image"]
    return {"prompt": [{"role": "user", "content": content}], "images": images}


def text_of(completion: str | list[Block]) -> str:
    content = completion if isinstance(completion, str) else completion[-1].get("content") or ""
    return content if isinstance(content, str) else "".join(block.get("text", "") for block in content)
