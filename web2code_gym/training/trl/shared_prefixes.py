"""TRL's GRPO, in which a group's prompt and the words that its answers share are computed once."""

from collections.abc import Hashable, Mapping
from inspect import signature
from typing import Any

import numpy as np
import torch
from transformers import DynamicCache
from trl import GRPOTrainer
from trl.models import unwrap_model_for_generation

from web2code_gym.training.trl.prefix_tree import PrefixTree
from web2code_gym.training.vision_cache import SMOLVLM_TYPES, tensor_hash

_PICTURE_INPUTS = "pixel_values", "pixel_attention_mask"
_OTHER_SAMPLING = "use_vllm", "top_k", "min_p", "generation_kwargs"


class SharedPrefixTrainer(GRPOTrainer):
    """Replaces how tokens are sampled and how their log-probabilities are found. The loss is TRL's."""

    def __init__(self, **given: Any) -> None:
        args = given["args"]
        changed = [name for name in _OTHER_SAMPLING if getattr(args, name)]
        changed += [name for name in ("top_p", "repetition_penalty") if getattr(args, name) != 1]
        if changed:
            raise ValueError(f"share_prefixes samples by temperature alone, so leave out trl.{changed[0]}.")
        super().__init__(**given)
        config = self.model.config
        if config.model_type not in SMOLVLM_TYPES or config._attn_implementation not in ("sdpa", "eager"):
            raise ValueError("share_prefixes needs a SmolVLM model, with sdpa or eager attention.")

    @torch.no_grad()
    def _generate_single_turn(
        self, prompt_ids: list[list[int]], images: Any, fields: Mapping[str, Any], *_: Any, **__: Any
    ) -> tuple[list[list[int]], None, None]:
        given = {name: torch.as_tensor(np.array(fields[name])) for name in _PICTURE_INPUTS if name in fields}
        roots, pictures = _distinct(prompt_ids, given)
        tree, cache = PrefixTree(prompt_ids, roots), DynamicCache()
        answers: list[list[int]] = [[] for _ in prompt_ids]
        going, cached = list(range(len(answers))), 0
        with unwrap_model_for_generation(
            self.model_wrapped,
            self.accelerator,
            gradient_checkpointing_kwargs=self.args.gradient_checkpointing_kwargs,
        ) as model:
            # Transformers renamed this argument, and vLLM holds it to an earlier version.
            name = (
                "cache" if "cache" in signature(model.get_decoder().forward).parameters else "past_key_values"
            )
            while going and len(answers[going[0]]) < self.max_completion_length:
                ends = torch.tensor([tree.paths[row][-1] for row in going])
                more = {name: cache, "use_cache": True, **({} if cached else pictures)}
                logps, places = self._next_token_logps(model, tree, cached, ends, more)
                cached = len(tree)
                for row, token in zip(going, logps.exp()[places].multinomial(1)[:, 0].tolist(), strict=True):
                    answers[row].append(token)
                going = [row for row in going if answers[row][-1] not in self.eos_token_ids]
                for row in going:
                    tree.append(row, answers[row][-1])
        return answers, None, None

    def _get_per_token_logps_and_entropies(
        self,
        model: Any,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor,
        logits_to_keep: int,
        batch_size: int | None = None,
        **given: Any,
    ) -> tuple[torch.Tensor, torch.Tensor, None]:
        batches = torch.split(torch.arange(len(input_ids)), batch_size or len(input_ids))
        pictures = {name: given[name] for name in _PICTURE_INPUTS if given.get(name) is not None}
        logps, entropies = zip(
            *(
                self._answer_logps(
                    model,
                    input_ids[rows],
                    attention_mask[rows].bool(),
                    logits_to_keep,
                    {name: each[rows] for name, each in pictures.items()},
                )
                for rows in batches
            ),
            strict=True,
        )
        return torch.cat(logps), torch.cat(entropies), None

    def _answer_logps(
        self, model: Any, ids: torch.Tensor, real: torch.Tensor, width: int, given: dict[str, torch.Tensor]
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """For the last `width` columns, with their entropies. Padding has 0."""
        prompts = [row[mask].tolist() for row, mask in zip(ids[:, :-width], real[:, :-width], strict=True)]
        roots, pictures = _distinct(prompts, given)
        tree = PrefixTree([row[mask].tolist() for row, mask in zip(ids, real, strict=True)], roots)
        before = [
            node for path, each in zip(tree.paths, prompts, strict=True) for node in path[len(each) - 1 : -1]
        ]
        nodes = torch.tensor(before, dtype=torch.long)
        logps, places = self._next_token_logps(model, tree, 0, nodes, pictures | {"use_cache": False})
        answered = real[:, -width:]
        chosen = logps[places, ids[:, -width:][answered]]
        entropies = torch.special.entr(logps.exp()).sum(-1)[places]
        zeros = logps.new_zeros(answered.shape)
        return zeros.masked_scatter(answered, chosen), zeros.masked_scatter(answered, entropies)

    def _next_token_logps(
        self, model: Any, tree: PrefixTree, cached: int, nodes: torch.Tensor, more: Mapping[str, Any]
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """One row for each distinct node, and which row each of `nodes` has."""
        distinct, places = torch.unique(nodes, return_inverse=True)
        inputs = {**tree.inputs(cached, self.model.dtype), **more, "logits_to_keep": distinct - cached}
        with self.accelerator.autocast():
            logits = model(**{name: self._prepare_input(each) for name, each in inputs.items()}).logits[0]
        return (logits.float() / self.temperature).log_softmax(-1), places.to(logits.device)


def _distinct(
    prompts: list[list[int]], pictures: dict[str, torch.Tensor]
) -> tuple[list[Hashable], dict[str, Any]]:
    """For each row, the first one with the same prompt and pictures. And the pictures of those rows."""
    first: dict[Hashable, int] = {}
    roots: list[Hashable] = [
        first.setdefault((*prompt, tensor_hash(*(each[row] for each in pictures.values()))), row)
        for row, prompt in enumerate(prompts)
    ]
    return roots, {name: each[list(first.values())] for name, each in pictures.items()}
