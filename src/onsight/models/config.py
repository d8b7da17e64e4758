"""The shape of a network, and the named systems."""

from dataclasses import dataclass
from typing import Literal

from onsight.core.features import FeatureKind

AlignmentKind = Literal["soft", "hard", "entity"]
_ALIGNMENTS: tuple[AlignmentKind, ...] = ("soft", "hard", "entity")


@dataclass(frozen=True)
class Preset:
    family: Literal["gru", "transformer"]
    pictures: FeatureKind | None = None
    alignment: AlignmentKind | None = None
    words_join_regions: bool = False
    """Each region is annotated with its aligned words: the paper's I and C."""
    regions_join_words: bool = False
    """Each word is annotated with its aligned regions: the paper's T and C."""


PRESETS = {
    "transformer": Preset("transformer"),
    "transformer-wra": Preset("transformer", "regions", "hard", words_join_regions=True),
    "nmt": Preset("gru"),
    "mnmt": Preset("gru", "pooled"),
    "ramnmt": Preset("gru", "regions"),
    **{
        f"wra-{method}-{kind}": Preset("gru", "regions", kind, method != "t", method != "i")
        for method in "itc"
        for kind in _ALIGNMENTS
    },
}


@dataclass(frozen=True)
class Config:
    """The defaults are the paper's."""

    preset: str
    vocabulary_size: int
    target_size: int
    """The subwords that can be written have the ids below this."""
    feature_size: int = 0
    embedding_size: int = 128
    hidden_size: int = 256
    """Of a GRU, or of a Transformer's feed-forward layer."""
    attention_size: int = 512
    layers: int = 4
    heads: int = 4
    embedding_dropout: float = 0.3
    hidden_dropout: float = 0.5
    region_dropout: float = 0.5
    output_dropout: float = 0.5

    @property
    def system(self) -> Preset:
        return PRESETS[self.preset]
