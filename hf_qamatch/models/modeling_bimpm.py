"""Bilateral Multi-Perspective Matching (Wang, Hamza and Florian, 2017)."""

import numpy as np
import torch
from torch import Tensor, nn

from .batching import Ints, PairBatch, items_of
from .configuration_baselines import BiMPMConfig, BiMPMFullConfig
from .encoder import BiRNN, TextEncoder
from .modeling_baselines import BaselineModel
from .perspectives import Perspectives, weighted_cosines
from .segments import Segments, take


class BiMPMForSequenceClassification(BaselineModel):
    config: BiMPMConfig
    strategies: tuple[str, ...] = ("full", "max_pooling", "attentive", "max_attentive")
    chunk_tokens = 2048  # Every word meets every word of the other text.

    def __init__(self, config: BiMPMConfig) -> None:
        super().__init__(config)
        self.encoder = TextEncoder(config)
        self.matching = nn.ModuleDict(
            {
                name: Perspectives(config.hidden_size, config.perspectives)
                for name in self.strategies
            }
        )
        width = 2 * config.perspectives * len(self.strategies)
        self.aggregation = BiRNN("lstm", width, config.hidden_size)
        self.add_layers([4 * config.hidden_size, config.classifier_size], nn.Tanh)

    def features(self, batch: PairBatch) -> Tensor:
        texts = self.encoder(batch.tokens, batch.lengths)
        lengths = batch.lengths[batch.pairs.ravel()]
        words = items_of(batch.lengths, batch.pairs.ravel())
        opposite = batch.pairs[:, ::-1].ravel().repeat(lengths)
        cosines = [self.matching["full"](texts.states, words, texts.last, opposite)]
        if len(self.strategies) > 1:
            cosines += self.word_by_word(texts.states, batch.lengths, words, opposite)
        aggregated = self.aggregation(torch.cat(cosines, dim=1), np.arange(len(words)), lengths)
        return aggregated.last.view(len(batch), -1)

    def word_by_word(
        self,
        states: Tensor,  # [tokens, 2 * hidden]
        lengths: Ints,  # [texts]
        words: Ints,  # [words]: a row of the states
        opposite: Ints,  # [words]: the text that it is matched with
    ) -> list[Tensor]:  # [words, 2 * perspectives] for each of the other three strategies
        meetings = Segments(lengths[opposite])
        own, other = words.repeat(lengths[opposite]), items_of(lengths, opposite)
        pooled = meetings.max(self.matching["max_pooling"](states, own, states, other))

        ones = states.new_ones(states.shape[1] // 2, 1)
        similarity = weighted_cosines(states, own, states, other, torch.block_diag(ones, ones))
        is_best = (similarity == meetings.spread(meetings.max(similarity))).to(states.dtype)
        directions = take(states, other).chunk(2, dim=1)
        cosines = [pooled]
        for name, weights in {"attentive": similarity, "max_attentive": is_best}.items():
            # A cosine ignores length, so the weighted sums need no dividing.
            found = torch.cat(list(map(meetings.weighted_sum, directions, weights.T)), dim=1)
            cosines.append(self.matching[name](states, words, found, np.arange(len(words))))
        return cosines


class BiMPMFullForSequenceClassification(BiMPMForSequenceClassification):
    config: BiMPMFullConfig
    strategies = ("full",)
    chunk_tokens = BaselineModel.chunk_tokens
