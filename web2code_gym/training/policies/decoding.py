"""Sampled tokens -> the text that is scored."""

from collections.abc import Sequence
from typing import Any

from web2code_gym.workspace.reasoning import marks_reasoning


class AnswerDecoder:
    """Leaves out special tokens, except those that mark reasoning: without them a draft looks final."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self._kept: dict[int, bool] = {}

    def __call__(self, ids: Sequence[int]) -> str:
        return str(self._tokenizer.decode(list(filter(self._keeps, ids)), skip_special_tokens=False))

    def _keeps(self, token: int) -> bool:
        if token not in self._kept:
            spelt, plain = (
                self._tokenizer.decode([token], skip_special_tokens=skip) for skip in (False, True)
            )
            self._kept[token] = spelt == plain or marks_reasoning(spelt)
        return self._kept[token]
