"""The output layer and its loss in one pass, so that the logits never leave the cache."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, linear

IGNORED = -1
_LOGITS_A_BLOCK = 1 << 20
_FEWEST_ROWS = 256


def projected_cross_entropy(
    outputs: Tensor, weight: Tensor, bias: Tensor | None, target: Tensor, smoothing: float
) -> Tensor:
    """Equal the summed `cross_entropy` of `linear(outputs, weight, bias)`, but for IGNORED."""
    outputs, target = outputs.flatten(0, -2), target.flatten()
    if not (outputs.is_cpu and torch.is_grad_enabled()) or torch.compiler.is_compiling():
        # No shape here depends on the values, so a GPU need not wait for them.
        logits = linear(outputs, weight, bias)
        return cross_entropy(
            logits, target, ignore_index=IGNORED, reduction="sum", label_smoothing=smoothing
        )
    (real,) = (target != IGNORED).nonzero(as_tuple=True)
    outputs, target = outputs.index_select(0, real), target[real]
    # The loss is log(sum(exp(logits))) less two terms that are linear in the outputs.
    with torch.autocast("cpu", enabled=False):
        normaliser: Tensor = _normaliser(outputs, weight, bias)
        wanted = torch.lerp(weight.index_select(0, target), weight.mean(0), smoothing)
        loss = normaliser - (outputs * wanted).sum()
        if bias is not None:
            loss = loss - torch.lerp(bias.index_select(0, target), bias.mean(), smoothing).sum()
    return loss


class _SummedNormaliser(torch.autograd.Function):
    """The sum over rows of logsumexp(linear(outputs, weight, bias)), a block at a time."""

    @staticmethod
    def forward(ctx: Any, outputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        total, matrix = weight.new_zeros(()), weight.to(outputs.dtype)
        offsets = None if bias is None else bias.to(outputs.dtype)
        by_outputs, by_bias = [], weight.new_zeros(len(weight))
        by_weight = torch.zeros_like(weight) if weight.requires_grad else None
        for block in outputs.split(max(_FEWEST_ROWS, _LOGITS_A_BLOCK // len(weight) // 64 * 64)):
            logits = linear(block, matrix, offsets)
            shares = logits.softmax(-1)
            total += (logits.amax(-1).to(total.dtype) - shares.amax(-1).to(total.dtype).log()).sum()
            by_outputs.append(shares @ matrix)
            if by_weight is not None:
                by_weight += shares.T @ block
            if bias is not None:
                by_bias += shares.sum(0)
        ctx.gradients = torch.cat(by_outputs), by_weight, None if bias is None else by_bias
        return total

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        return tuple(None if each is None else each * scale for each in ctx.gradients)


_normaliser: Callable[..., Tensor] = _SummedNormaliser.apply
