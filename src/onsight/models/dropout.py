"""Dropout that is fast on the CPU, and gives a row the same mask in whichever process it is."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
import torch
from torch import Tensor, nn

_LEVELS = 256
_first_row = ContextVar("first_row", default=0)


@contextmanager
def rows_from(first: int) -> Iterator[None]:
    """Say that the rows in this block stand at `first` and onwards in the whole batch."""
    token = _first_row.set(first)
    try:
        yield
    finally:
        _first_row.reset(token)


class Dropout(nn.Dropout):
    """On the CPU the rate is rounded to 1/256, since a value draws one random byte."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p and input.is_cpu) or torch.compiler.is_compiling():
            return super().forward(input)
        row_size = input[0].numel()
        draws_a_row = -(-row_size // 8)
        bits = np.random.PCG64DXSM(int(torch.randint(1 << 62, ())))
        bits.advance(_first_row.get() * draws_a_row)
        noise = bits.random_raw((len(input), draws_a_row)).view(np.uint8)[:, :row_size]
        dropped = min(round(self.p * _LEVELS), _LEVELS - 1)
        kept = torch.from_numpy((noise >= dropped).view(np.uint8)).view(input.shape)
        # The scale is applied apart from the mask, in which bfloat16 would round it.
        return (input * kept.to(input.dtype)).mul_(_LEVELS / (_LEVELS - dropped))
