"""From the word-region matrix A to the weights that mix one side into the other."""

from torch import Tensor

from onsight.core.tokens import END, PADDING
from onsight.models.config import AlignmentKind
from onsight.models.network import Inputs


def mixing_weights(kind: AlignmentKind, inputs: Inputs) -> tuple[Tensor, Tensor]:
    """Return M [sentence, word, region] and N [sentence, region, word], for which
    R_align = M R and H_align = N H. The end mark and padding take no part.
    """
    assert inputs.alignment is not None and inputs.region_mask is not None
    is_word = ((inputs.words != PADDING) & (inputs.words != END))[:, :, None]
    is_region = inputs.region_mask[:, None, :]
    is_pair = is_word & is_region
    to_words = to_regions = inputs.alignment * is_pair
    if kind == "soft":
        to_words = to_words / is_region.sum(2, keepdim=True).clamp_min(1)
        to_regions = to_regions / is_word.sum(1, keepdim=True).clamp_min(1)
    elif kind == "hard":
        scores = inputs.alignment.masked_fill(~is_pair, -float("inf"))
        to_words, to_regions = (_one_hot(scores, axis) * is_pair for axis in (2, 1))
    return to_words, to_regions.mT


def _one_hot(scores: Tensor, axis: int) -> Tensor:
    return scores.new_zeros(scores.shape).scatter_(axis, scores.argmax(axis, keepdim=True), 1)
