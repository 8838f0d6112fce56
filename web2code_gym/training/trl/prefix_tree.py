"""Many sequences as one, in which what they begin with alike is there only once."""

from collections.abc import Hashable, Sequence

import torch


class PrefixTree:
    """A token attends to its ancestors alone and has its depth as its position, so its output is unchanged.

    Sequences share tokens only if they have the same root, which stands for all else that the model reads.
    """

    def __init__(self, sequences: Sequence[Sequence[int]], roots: Sequence[Hashable]) -> None:
        self.paths: list[list[int]] = [[] for _ in sequences]
        """The nodes of each sequence."""
        self._roots = roots
        self._nodes: dict[tuple[Hashable, int | None, int], int] = {}
        self._tokens: list[int] = []
        self._depths: list[int] = []
        for row, tokens in enumerate(sequences):
            for token in tokens:
                self.append(row, token)

    def __len__(self) -> int:
        return len(self._tokens)

    def append(self, row: int, token: int) -> None:
        path = self.paths[row]
        node = self._nodes.setdefault((self._roots[row], path[-1] if path else None, token), len(self))
        if node == len(self):
            self._tokens.append(token)
            self._depths.append(len(path))
        path.append(node)

    def inputs(self, start: int, dtype: torch.dtype) -> dict[str, torch.Tensor]:
        """A model's arguments for the nodes from `start` on. Those before are in its cache."""
        hidden = torch.finfo(dtype).min
        mask = torch.full((len(self) - start, len(self)), hidden, dtype=dtype)
        for path in map(torch.tensor, self.paths):
            new = path[path >= start, None]
            # A node is always numbered after its ancestors.
            mask[new - start, path] = (path > new).to(dtype) * hidden
        return {
            "input_ids": torch.tensor([self._tokens[start:]]),
            "position_ids": torch.tensor([self._depths[start:]]),
            "attention_mask": mask[None, None],
        }
