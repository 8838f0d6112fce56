"""The networks. Each scores all the choices on offer with one set of weights."""

from typing import Any

import torch
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from torch import Tensor, nn

from web2code_gym.envs.discrete.menu import FEATURES
from web2code_gym.envs.discrete.properties import PROPERTIES

_WIDTH = 64
_NEVER = -1e4
# Adam moves a weight by about its learning rate a step, and these have far to go in a few thousand samples.
_HASTE = 60.0
Batch = dict[str, Any]


def _perceptron(inputs: int, outputs: int) -> nn.Module:
    """It starts at 0, so that all choices start out equal."""
    last = nn.Linear(_WIDTH, outputs)
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return nn.Sequential(nn.Linear(inputs, _WIDTH), nn.ReLU(), last)


class Repairer(TorchRLModule, ValueFunctionAPI):
    """Chooses an element and a property, and then a value for it."""

    def setup(self) -> None:
        count = len(PROPERTIES)
        self.by_property = nn.Parameter(torch.zeros(count))
        self.by_context = _perceptron(FEATURES + count, count)
        self.trust = nn.Parameter(torch.zeros(3))
        self.leave = nn.Parameter(torch.zeros(1))
        self.critic = _perceptron(FEATURES + count, 1)

    def _forward(self, batch: Batch, **_: Any) -> Batch:
        seen = batch[Columns.OBS]
        offered, fills_box = seen["offered"] > 0, seen["elements"][..., 1:2]
        in_general, where_it_fills, in_fit = _HASTE * self.trust
        belief = in_general + where_it_fills * fills_box + _HASTE / 3 * self.by_property
        # Only what the pictures suggest is weighed, so chance rewards of other edits teach nothing.
        edit = _promise(seen) * (belief + self.by_context(_context(seen)))
        value = (in_fit * seen["fit"]).masked_fill(~offered, _NEVER).log_softmax(-1)
        logits = (edit[..., None] + value).masked_fill(~offered, _NEVER).flatten(1)
        # Leaving the page beats a random edit, so learnt in haste it would end all trying.
        return {Columns.ACTION_DIST_INPUTS: torch.cat([logits, self.leave.expand(len(logits), 1)], 1)}

    def compute_values(self, batch: Batch, embeddings: Any = None) -> Tensor:
        values: Tensor = self.critic(_context(batch[Columns.OBS])[:, 0])[:, 0]
        return values


def _promise(seen: Batch) -> Tensor:
    """For each element and property: how sure the measurement is, times how well the best value fits it."""
    promise: Tensor = seen["fit"].amax(-1).clamp(min=0) * seen["evidence"][..., 0]
    return promise


def _context(seen: Batch) -> Tensor:
    return torch.cat([seen["elements"], _promise(seen)], -1)


class Saboteur(TorchRLModule, ValueFunctionAPI):
    def setup(self) -> None:
        features = self.observation_space["offers"].shape[-1]
        self.actor, self.critic = _perceptron(features, 1), _perceptron(features, 1)

    def _forward(self, batch: Batch, **_: Any) -> Batch:
        seen = batch[Columns.OBS]
        logits = self.actor(seen["offers"])[..., 0]
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(seen["offered"] == 0, _NEVER)}

    def compute_values(self, batch: Batch, embeddings: Any = None) -> Tensor:
        values: Tensor = self.critic(batch[Columns.OBS]["offers"].mean(1))[:, 0]
        return values
