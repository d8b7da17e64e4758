"""The parts of the paper's recurrent network."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from onsight.models.network import attention_bias


def gru_update(from_input: Tensor, from_state: Tensor, state: Tensor) -> Tensor:
    """Finish a GRU step whose two linear maps have been applied. Gates are in PyTorch's order."""
    sizes = [2 * state.size(-1), state.size(-1)]
    input_gates, input_candidate = from_input.split(sizes, -1)
    state_gates, state_candidate = from_state.split(sizes, -1)
    reset, keep = (input_gates + state_gates).sigmoid_().chunk(2, -1)
    return torch.lerp(torch.addcmul(input_candidate, reset, state_candidate).tanh_(), state, keep)


class Gru(nn.Module):
    """Its maps are apart, so that inputs known ahead are mapped once for all positions."""

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.input = nn.Linear(input_size, 3 * size)
        self.state = nn.Linear(size, 3 * size)

    def forward(self, from_input: Tensor, state: Tensor) -> Tensor:
        return gru_update(from_input, self.state(state), state)


class BidirectionalGru(nn.Module):
    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.rightward, self.leftward = Gru(input_size, size), Gru(input_size, size)

    def forward(self, embedded: Tensor, mask: Tensor) -> Tensor:
        """Map [sentence, word, input] to [sentence, word, 2 * size]."""
        # Mirroring each sentence within its length leaves the padding last in both directions.
        sentences, length = mask.shape
        positions = torch.arange(length, device=mask.device)
        mirrored = torch.where(mask, mask.sum(1, keepdim=True) - 1 - positions, positions)
        order = (mirrored + length * torch.arange(sentences, device=mask.device)[:, None]).flatten()

        def mirror(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, order).view(values.shape)

        backwards = _read(self.leftward, mirror(embedded))
        return torch.cat([_read(self.rightward, embedded), mirror(backwards)], -1)


def _read(gru: Gru, embedded: Tensor) -> Tensor:
    states = [embedded.new_zeros(len(embedded), gru.state.in_features)]
    for from_input in gru.input(embedded.transpose(0, 1).contiguous()):
        states.append(gru(from_input, states[-1]))
    return torch.stack(states[1:], 1)


class GatedTanh(nn.Linear):
    def __init__(self, input_size: int, size: int) -> None:
        super().__init__(input_size, 2 * size)

    def forward(self, input: Tensor) -> Tensor:
        value, gate = super().forward(input).chunk(2, -1)
        return value.tanh() * gate.sigmoid()


class Aligned(NamedTuple):
    """The second half of an annotation, `weights @ items`, which is never computed."""

    weights: Tensor
    items: Tensor


class AnnotationMap(nn.Module):
    """W [own; L aligned], computed as W1 own + weights (W2 L items)."""

    def __init__(
        self, own_size: int, size: int, aligned_size: int = 0, lifted_size: int = 0
    ) -> None:
        super().__init__()
        self.own = nn.Linear(own_size, size, bias=False)
        second_size = lifted_size or aligned_size
        self.aligned = nn.Linear(second_size, size, bias=False) if aligned_size else None
        self.lift = nn.Linear(aligned_size, lifted_size, bias=False) if lifted_size else None

    def forward(self, own: Tensor, aligned: Aligned | None) -> Tensor:
        mapped: Tensor = self.own(own)
        if self.aligned is None or aligned is None:
            return mapped
        matrix = self.aligned.weight
        items = aligned.items
        if self.lift is not None:
            # Whichever order of the two products is cheaper.
            if items.numel() * (1 / len(matrix) + 1 / items.size(-1)) > items.size(-1):
                matrix = matrix @ self.lift.weight
            else:
                items = self.lift(items)
        return torch.baddbmm(mapped, aligned.weights.to(mapped.dtype), linear(items, matrix))


class Attention(nn.Module):
    """Additive attention. The map of its result (W_z or W_c) is applied to the values ahead."""

    def __init__(self, state_size: int, size: int, *annotation_sizes: int) -> None:
        super().__init__()
        own_size, *aligned_sizes = annotation_sizes
        self.keys_and_values = AnnotationMap(own_size, size + state_size, *aligned_sizes)
        self.query = nn.Linear(state_size, size, bias=False)
        self.energy = nn.Linear(size, 1, bias=False)

    def remember(self, own: Tensor, aligned: Aligned | None, mask: Tensor) -> list[Tensor]:
        """Return the doubled keys, the values and the bias, which serve every position."""
        both = self.keys_and_values(own, aligned)
        keys, values = both.split([self.query.out_features, self.query.in_features], -1)
        bias = attention_bias(mask, both.dtype)
        return [2 * keys[:, None], values.contiguous(), bias[:, None]]

    def forward(
        self, state: Tensor, keys: Tensor, values: Tensor, bias: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Map [sentence, beam, state] to the context and the weights [sentence, beam, item]."""
        # tanh(x) = 2 sigmoid(2x) - 1 is three times faster so, and the softmax ignores the 1.
        hidden = torch.add(keys, self.query(state)[:, :, None], alpha=2).sigmoid_()
        weights = torch.add(bias, self.energy(hidden)[..., 0], alpha=2).softmax(-1)
        return weights @ values, weights
