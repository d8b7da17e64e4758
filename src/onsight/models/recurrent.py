"""NMT, MNMT, RAMNMT and MNMT-WRA (Zhao et al.), which are one network with parts left out."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from onsight.core.tokens import PADDING
from onsight.models.alignment import mixing_weights
from onsight.models.config import Config
from onsight.models.dropout import Dropout
from onsight.models.layers import (
    Aligned,
    AnnotationMap,
    Attention,
    BidirectionalGru,
    GatedTanh,
    Gru,
)
from onsight.models.network import Inputs, Network, Step, working_precision


class RecurrentNetwork(Network):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.system = system = config.system
        embedding, hidden, feature = config.embedding_size, config.hidden_size, config.feature_size
        self.embedding_dropout = Dropout(config.embedding_dropout)
        self.hidden_dropout = Dropout(config.hidden_dropout)
        self.region_dropout = Dropout(config.region_dropout)
        self.output_dropout = Dropout(config.output_dropout)

        self.source_embedding = nn.Embedding(config.vocabulary_size, embedding)
        self.target_embedding = nn.Embedding(config.target_size, embedding)
        self.encoder = BidirectionalGru(embedding, hidden)
        word_sizes = 2 * hidden, feature * system.regions_join_words
        self.first_state = AnnotationMap(word_sizes[0], hidden, word_sizes[1])
        self.first_state_bias = nn.Parameter(torch.zeros(hidden))
        self.gru1, self.gru2 = Gru(embedding, hidden), Gru(hidden, hidden)
        self.word_attention = Attention(hidden, config.attention_size, *word_sizes)
        self.output_bias = nn.Parameter(torch.zeros(config.target_size))
        self.text_block: nn.Module = nn.Sequential(nn.Linear(hidden, embedding), nn.Tanh())
        if system.pictures:
            # GRU3 reads [c; y]. The map of y is apart, as it need not wait for the step.
            self.gru3 = Gru(embedding, hidden)
            self.gru3_context = nn.Linear(hidden, 3 * hidden, bias=False)
            self.text_block = GatedTanh(hidden, embedding)
            self.visual_block = GatedTanh(hidden, embedding)
            self.visual_projection = nn.Linear(embedding, config.target_size, bias=False)
        if system.pictures == "pooled":
            self.pooled_context = GatedTanh(feature, hidden)
        elif system.pictures == "regions":
            is_lifted = system.words_join_regions and not system.regions_join_words
            region_sizes = feature, 2 * hidden * system.words_join_regions, feature * is_lifted
            self.region_attention = Attention(hidden, config.attention_size, *region_sizes)
        self._initialise()

    def _initialise(self) -> None:
        for weights in self.parameters():
            if weights.ndim > 1:
                nn.init.kaiming_normal_(weights)
            else:
                nn.init.zeros_(weights)
        # The two halves of a map share one fan-in.
        halves = [(m.own, m.aligned) for m in self.modules() if isinstance(m, AnnotationMap)]
        halves += [(self.gru3.input, self.gru3_context)] if self.system.pictures else []
        for first, second in halves:
            for half in (first, second) if second else ():
                fan_in = first.in_features + (second.in_features if second else 0)
                nn.init.normal_(half.weight, std=(2 / fan_in) ** 0.5)

    def start(self, inputs: Inputs) -> tuple[Sequence[Tensor], Sequence[Tensor]]:
        system, mask = self.system, inputs.words != PADDING
        embedded = self.embedding_dropout(working_precision(self.source_embedding(inputs.words)))
        words = self.hidden_dropout(self.encoder(embedded, mask))
        aligned_regions = aligned_words = None
        picture_memory = []
        if inputs.regions is not None and inputs.region_mask is not None:
            regions = inputs.regions.to(words.dtype)
            if system.pictures == "pooled":
                picture_memory = [self.pooled_context(regions)]
            else:
                regions = self.region_dropout(regions)
                if system.alignment:
                    to_words, to_regions = mixing_weights(system.alignment, inputs)
                    aligned_regions = Aligned(to_words.to(words.dtype), regions)
                    aligned_words = Aligned(to_regions, words)
                picture_memory = self.region_attention.remember(
                    regions, aligned_words, inputs.region_mask
                )
        memory = [*self.word_attention.remember(words, aligned_regions, mask), *picture_memory]
        return memory, [self._first_state(words, aligned_regions, mask)]

    def outputs(self, inputs: Inputs, previous: Tensor) -> Tensor:
        memory, (state,) = self.start(inputs)
        textual, visual = [], []
        for from_previous in zip(*self._embed(previous.T[..., None]), strict=True):
            s2, state, _, _ = self._advance(memory, state, from_previous)
            textual.append(s2)
            visual.append(state)
        return self._output(torch.cat(textual, 1), torch.cat(visual, 1))

    def step(self, memory: Sequence[Tensor], state: Sequence[Tensor], previous: Tensor) -> Step:
        s2, s3, on_words, on_regions = self._advance(memory, state[0], self._embed(previous))
        return Step(self._output(s2, s3), [s3], on_words, on_regions)

    def output_layer(self) -> tuple[Tensor, Tensor]:
        weight: Tensor = self.target_embedding.weight
        if self.system.pictures:
            weight = torch.cat([weight, self.visual_projection.weight], 1)
        return weight, self.output_bias

    def _first_state(self, words: Tensor, aligned: Aligned | None, mask: Tensor) -> Tensor:
        shares = (mask / mask.sum(1, keepdim=True, dtype=words.dtype))[:, None]
        if aligned and self.system.regions_join_words:
            mean_region = shares @ aligned.weights @ aligned.items
            aligned = Aligned(shares.new_ones(len(shares), 1, 1), mean_region)
        mapped: Tensor = self.first_state(shares @ words, aligned)
        return (mapped + self.first_state_bias.to(mapped.dtype)).tanh()

    def _embed(self, previous: Tensor) -> list[Tensor]:
        embedded = working_precision(self.target_embedding(previous))
        readers = [self.gru1, self.gru3] if self.system.pictures else [self.gru1]
        return [gru.input(embedded) for gru in readers]

    def _advance(
        self, memory: Sequence[Tensor], state: Tensor, from_previous: Sequence[Tensor]
    ) -> tuple[Tensor, Tensor, Tensor, Tensor | None]:
        s1 = self.gru1(from_previous[0], state)
        z, on_words = self.word_attention(s1, *memory[:3])
        s2 = self.gru2(self.gru2.input(z), s1)
        if not self.system.pictures:
            return s2, s2, on_words, None
        is_pooled = self.system.pictures == "pooled"
        c, on_regions = (memory[3], None) if is_pooled else self.region_attention(s1, *memory[3:])
        return s2, self.gru3(from_previous[1] + self.gru3_context(c), s2), on_words, on_regions

    def _output(self, s2: Tensor, s3: Tensor) -> Tensor:
        blocks = self.text_block(s2)
        if self.system.pictures:
            blocks = torch.cat([blocks, self.visual_block(s3)], -1)
        dropped: Tensor = self.output_dropout(blocks)
        return dropped
