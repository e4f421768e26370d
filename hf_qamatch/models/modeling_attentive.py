"""Comparison models with one pass of additive attention (Tan et al., 2016)."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .batching import PairBatch, items_of
from .configuration_baselines import AttentiveLSTMConfig, BiLSTMAttentionConfig
from .encoder import TextEncoder
from .modeling_baselines import BaselineModel
from .segments import Segments, take


class AdditiveAttention(nn.Module):
    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.key = nn.Linear(width, size, bias=False)
        self.query = nn.Linear(width, size)
        self.score = nn.Linear(size, 1, bias=False)

    def forward(
        self,
        states: Tensor,  # [tokens of the batch, width]
        summaries: Tensor,  # [pairs, width]: of each pair's other text
        batch: PairBatch,
        side: int,  # 0 to attend to the questions, 1 to the answers
    ) -> tuple[Tensor, Segments]:  # that side's weighted states [words, width], and their pairs
        texts = batch.pairs[:, side]
        words = Segments(batch.lengths[texts])
        own = take(states, items_of(batch.lengths, texts))
        scores = self.score((self.key(own) + words.spread(self.query(summaries))).tanh())
        return own * words.softmax(scores.squeeze(1)).unsqueeze(1).to(own.dtype), words


class BiLSTMAttentionForSequenceClassification(BaselineModel):
    """Each text is pooled with attention from the other's mean state (BGMN, section 4.3)."""

    config: BiLSTMAttentionConfig

    def __init__(self, config: BiLSTMAttentionConfig) -> None:
        super().__init__(config)
        width = 2 * config.hidden_size
        self.encoder = TextEncoder(config)
        self.attention = nn.ModuleList(AdditiveAttention(width, config.hidden_size) for _ in "qa")
        self.add_layers([2 * width, config.classifier_size])

    def features(self, batch: PairBatch) -> Tensor:
        states = self.encoder(batch.tokens, batch.lengths).states
        means = Segments(batch.lengths).mean(states)
        pooled = []
        for side, attend in enumerate(self.attention):
            weighted, words = attend(states, take(means, batch.pairs[:, 1 - side]), batch, side)
            pooled.append(words.sum(weighted))
        return torch.cat(pooled, dim=1)


class AttentiveLSTMForSequenceClassification(BaselineModel):
    """The max-pooled question weights the answer's states, which are then max-pooled too."""

    config: AttentiveLSTMConfig

    def __init__(self, config: AttentiveLSTMConfig) -> None:
        super().__init__(config)
        width = 2 * config.hidden_size
        self.encoder = TextEncoder(config)
        self.attention = AdditiveAttention(width, config.hidden_size)
        self.add_layers([3 * width, config.classifier_size])

    def features(self, batch: PairBatch) -> Tensor:
        states = self.encoder(batch.tokens, batch.lengths).states
        question = take(Segments(batch.lengths).max(states), batch.pairs[:, 0])
        weighted, words = self.attention(states, question, batch, 1)
        # Tan et al. rank by the cosine. To classify, its terms are given beside both vectors.
        question, answer = (
            F.normalize(vector) * states.shape[1] ** 0.5
            for vector in (question, words.max(weighted))
        )
        return torch.cat([question, answer, question * answer], dim=1)
