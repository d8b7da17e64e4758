"""The stack of Transformer layers in SigLIP 2's towers and in OWL-ViT, for inference.

`transformers` has the same arithmetic, but takes seconds to import, and in bfloat16 on a CPU it
spends more time on attention and activations than on the weights.
"""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor
from torch.nn.functional import layer_norm, linear

_HEAD_WIDTH = 64


class Layers:
    """Weights are named as in the Hugging Face checkpoints, below `encoder.layers`."""

    def __init__(
        self, weights: Mapping[str, Tensor], activation: Callable[[Tensor], Tensor], epsilon: float
    ) -> None:
        self.weights, self._activation, self._epsilon = weights, activation, epsilon
        self._depth = sum(name.endswith("layer_norm1.bias") for name in weights)

    def __call__(self, states: Tensor, wanted: slice = slice(None)) -> Tensor:
        """Map [item, position, width] to the same. The last layer works only on `wanted`."""
        for number in range(self._depth):
            layer = f"encoder.layers.{number}"
            own = wanted if number == self._depth - 1 else slice(None)
            normal = self.norm(f"{layer}.layer_norm1", states)
            attended = attend(
                self.linear(f"{layer}.self_attn.q_proj", normal[:, own].contiguous()),
                self.linear(f"{layer}.self_attn.k_proj", normal),
                self.linear(f"{layer}.self_attn.v_proj", normal),
            )
            states = self.linear(f"{layer}.self_attn.out_proj", attended).add_(states[:, own])
            states += self.feed_forward(f"{layer}.mlp", self.norm(f"{layer}.layer_norm2", states))
        return states

    def feed_forward(self, name: str, states: Tensor) -> Tensor:
        return self.linear(f"{name}.fc2", self._activation(self.linear(f"{name}.fc1", states)))

    def linear(self, name: str, states: Tensor) -> Tensor:
        return linear(states, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def norm(self, name: str, states: Tensor) -> Tensor:
        scale, shift = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return layer_norm(states, scale.shape, scale, shift, self._epsilon)


def attend(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """Each is [item, position, width]. At these lengths plain products beat the fused kernel."""
    queries, keys, values = (
        each.unflatten(-1, (-1, _HEAD_WIDTH)).transpose(1, 2).contiguous()
        for each in (queries * _HEAD_WIDTH**-0.5, keys, values)
    )
    weights = torch.softmax(queries @ keys.mT, dim=-1)
    return torch.matmul(weights, values).transpose(1, 2).flatten(2)
