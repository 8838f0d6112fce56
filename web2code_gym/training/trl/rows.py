"""The rows of TRL's data set, drawn on the workers ahead of their use."""

import io
from collections.abc import Callable
from functools import cache
from typing import Any, Literal

from PIL import Image

from web2code_gym.envs.prompts import Message
from web2code_gym.training.trl.labels import shortened
from web2code_gym.training.turns import Turns

Method = Literal["sft", "grpo", "grpo-episodes"]
Block = dict[str, Any]
Decode = Callable[[bytes], Image.Image]


def decode_picture(png: bytes) -> Image.Image:
    return Image.open(io.BytesIO(png)).convert("RGB")


def blocks(message: Message, decode: Decode = decode_picture) -> list[Block]:
    return [
        {"type": "text", "text": part} if isinstance(part, str) else {"type": "image", "image": decode(part)}
        for part in message.parts
    ]


def prompt_and_images(message: Message, decode: Decode) -> dict[str, Any]:
    content = blocks(message, decode)
    images = [block.pop("image") for block in content if block["type"] == "image"]
    return {"prompt": [{"role": "user", "content": content}], "images": images}


class Rows:
    """Row numbers -> columns.

    GRPO reads each prompt once for each answer, and that batch again for each accumulation step, though it
    uses only the first reading. So a batch keeps its level, and its rows share their decoded pictures.
    """

    def __init__(
        self, turns: Turns, method: Method, level: Callable[[], float | None], short_labels: bool
    ) -> None:
        self._turns, self._method, self._level_now = turns, method, level
        self._short_labels = short_labels
        self._per_task = 1 if method == "grpo-episodes" else turns.per_task
        self._batch: list[int] = []
        self._level: float | None = None
        self._picture = cache(decode_picture)
        self._stride = 0

    def __call__(self, batch: dict[str, list[int]]) -> dict[str, list[Any]]:
        numbers = batch["row"]
        if numbers != self._batch:
            # Each process of a trainer reads every so many rows, and its next ones are as far ahead again.
            self._stride = max(0, numbers[0] - self._batch[0]) if self._batch else 0
            self._batch, self._level, self._picture = list(numbers), self._level_now(), cache(decode_picture)
            self._draw_ahead(0, self._level)
        if self._stride:
            self._draw_ahead(self._stride, self._level_now())
        rows = list(map(self._row, numbers))
        return {name: [row[name] for row in rows] for name in rows[0]}

    def __reduce__(self) -> tuple[Any, ...]:
        """`datasets` pickles a transform for its fingerprint, and workers can't be pickled."""
        return str, (f"{self._method} {id(self._turns)}",)

    def _draw_ahead(self, rows: int, level: float | None) -> None:
        for slot in dict.fromkeys((number + rows) // self._per_task for number in self._batch):
            self._turns.request(
                self._turns.task_of(slot), level, self._per_task, with_oracle=self._method == "sft"
            )

    def _row(self, number: int) -> dict[str, Any]:
        slot, turn = divmod(number, self._per_task)
        task = self._turns.task_of(slot)
        names = {"task": task, "turn": turn, "level": self._level}
        if self._method == "grpo-episodes":
            return names | {"prompt": [{"role": "user", "content": []}]}
        if self._method == "grpo":
            return prompt_and_images(self._turns.turn(task, turn, self._level).message, self._picture) | names
        example = self._turns.example(slot, turn, self._level)
        label = shortened(example.oracle, example.about.html) if self._short_labels else example.oracle
        answer = {"role": "assistant", "content": [{"type": "text", "text": label}]}
        return prompt_and_images(example.message, self._picture) | {"completion": [answer]}
