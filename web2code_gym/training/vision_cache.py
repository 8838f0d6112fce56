"""Runs a frozen vision tower once for each picture, however many answers and passes read it."""

from typing import Any

import torch
from cachetools import LRUCache
from transformers.modeling_outputs import BaseModelOutputWithPooling

from web2code_gym.workspace import content_hash

SMOLVLM_TYPES = "idefics3", "smolvlm"
"""Their towers take a batch of equal tiles, and their language models number tokens in one dimension."""
_BYTES_KEPT = 256 * 2**20


def tensor_hash(*tensors: torch.Tensor) -> str:
    raw = (each.detach().cpu().contiguous().view(torch.uint8).numpy().tobytes() for each in tensors)
    return content_hash([repr([each.shape for each in tensors]).encode(), *raw])


def cache_vision_tower(model: Any) -> None:
    """Leaves other kinds of model, and a tower that is being trained, as they are."""
    if model.config.model_type not in SMOLVLM_TYPES:
        return
    tower = next(module for name, module in model.named_modules() if name.endswith("vision_model"))
    if any(each.requires_grad for each in tower.parameters()):
        return
    encode = tower.forward
    kept: LRUCache[tuple[str, bool], torch.Tensor] = LRUCache(_BYTES_KEPT, lambda each: each.nbytes)

    @torch.no_grad()
    def forward(pixel_values: torch.Tensor, patch_attention_mask: torch.Tensor, **options: Any) -> Any:
        autocast = torch.is_autocast_enabled(pixel_values.device.type)
        keys = [
            (tensor_hash(*tile), autocast) for tile in zip(pixel_values, patch_attention_mask, strict=True)
        ]
        known = {key: kept[key] for key in keys if key in kept}
        if new := {key: row for row, key in enumerate(keys) if key not in known}:
            rows = list(new.values())
            output = encode(pixel_values[rows], patch_attention_mask[rows], **options)
            for key, tile in zip(new, output.last_hidden_state, strict=True):
                # A view would keep its whole batch alive.
                known[key] = kept[key] = tile.clone()
        states: Any = torch.stack([known[key] for key in keys])
        return BaseModelOutputWithPooling(last_hidden_state=states)

    tower.forward = forward
