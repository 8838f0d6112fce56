"""Our prompts, in the shapes that TRL reads."""

import io
from typing import Any

from PIL import Image

from web2code_gym.training.messages import Said
from web2code_gym.training.rollouts.examiner import Posed
from web2code_gym.workspace import ENTRY, changes
from web2code_gym.workspace.reading import read_changes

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


def teaches(posed: Posed) -> bool:
    """An answer that quotes what the prompt does not show would teach the model to make quotes up."""
    shown = "".join(part for part in posed.said.parts if isinstance(part, str))
    edits = (each for each in read_changes(posed.oracle, [ENTRY]) if isinstance(each, changes.Block))
    return bool(posed.oracle) and all(line.strip() in shown for edit in edits for line in edit.search)


def text_of(completion: str | list[Block]) -> str:
    content = completion if isinstance(completion, str) else completion[-1].get("content") or ""
    return content if isinstance(content, str) else "".join(block.get("text", "") for block in content)
