"""Chat messages, and what all families' prompts have in common."""

import math
import re
from collections.abc import Mapping
from typing import Literal, NamedTuple, Self

import numpy as np
from PIL import Image
from pydantic import Field, NonNegativeInt, model_validator

from web2code_gym.browser import Pixels
from web2code_gym.envs.pictures import scaled_png
from web2code_gym.models.messages import ApiMessage, picture_part
from web2code_gym.validation import Section
from web2code_gym.workspace import DEFAULT_VIEWPORT

Part = str | bytes
"""Text, or a PNG."""

# Tokenizers read these as a picture or the end of a turn. No HTML tag has a bar or an underscore.
_SPECIAL_TOKEN = re.compile(r"(<(?:image|(?=[^\s<>]{0,60}[_|｜])[\w|｜▁]{1,60}))>")


class Message(NamedTuple):
    """A prompt's last part is its request, which is all that a text-only history keeps of it."""

    role: Literal["user", "assistant"]
    parts: tuple[Part, ...]

    def openai(self) -> ApiMessage:
        if self.role == "assistant":
            return {"role": self.role, "content": self.parts[0]}
        content = [
            {"type": "text", "text": part} if isinstance(part, str) else picture_part(part)
            for part in self.parts
        ]
        return {"role": self.role, "content": content}


Chat = tuple[Message, ...]


class PromptStyle(Section):
    """How one turn is shown. docs/evaluation.md explains each field."""

    max_pixels: int = Field(default=2 * math.prod(DEFAULT_VIEWPORT), ge=2 * 16_384)
    crop: NonNegativeInt | None = None
    difference: NonNegativeInt | None = None
    blank: bool = False
    brief: bool = False

    @model_validator(mode="after")
    def _has_one_cut(self) -> Self:
        if self.crop is not None and self.difference is not None:
            raise ValueError("crop and difference are two ways to cut the pictures. Choose one.")
        return self


def plain_prompt(
    pictures: Mapping[str, Pixels], texts: Mapping[str, object], request: str, style: PromptStyle
) -> Message:
    """Each picture under its name, each text that is not empty under a heading, and then the request."""
    scale = min(1.0, math.sqrt(3 * style.max_pixels / max(1, sum(each.size for each in pictures.values()))))
    shrunk = f", at {scale:.0%} of its size" if scale < 1 else ""
    parts: list[Part] = []
    for name, pixels in pictures.items():
        drawn = Image.fromarray(np.full_like(pixels, 255) if style.blank else pixels)
        parts += defused(f"{name}, {drawn.width}x{drawn.height} px{shrunk}:"), scaled_png(drawn, scale)
    sections = (
        f"\n\n# {key.replace('_', ' ').capitalize()}\n\n{text}" for key, text in texts.items() if str(text)
    )
    return Message("user", (*parts, defused("".join(sections) + "\n\n"), defused(request.lstrip())))


def defused(text: str) -> str:
    return _SPECIAL_TOKEN.sub(r"\1 >", text)
