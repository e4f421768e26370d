"""Comparison models that summarise each text without looking at the other."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .batching import PairBatch
from .configuration_baselines import BiLSTMConfig, MajorityConfig, SCNNConfig, SiameseLSTMConfig
from .encoder import TextEncoder, WordEncoder
from .modeling_baselines import BaselineModel
from .segments import Segments, take


def side_by_side(summaries: Tensor, batch: PairBatch) -> Tensor:
    """[texts, width] -> [pairs, 2 * width]"""
    return take(summaries, batch.pairs.ravel()).view(len(batch), -1)


class MajorityForSequenceClassification(BaselineModel):
    """Reads nothing, so all that it learns is how common each label is."""

    config: MajorityConfig

    def __init__(self, config: MajorityConfig) -> None:
        super().__init__(config)
        self.encoder = WordEncoder(config)
        self.add_layers([1])

    def features(self, batch: PairBatch) -> Tensor:
        return self.classifier.weight.new_zeros(len(batch), 1)


class BiLSTMForSequenceClassification(BaselineModel):
    """The last states of both texts, through one hidden layer (BGMN, section 4.3)."""

    config: BiLSTMConfig
    hidden_layers = 1
    activation: type[nn.Module] = nn.ReLU

    def __init__(self, config: BiLSTMConfig) -> None:
        super().__init__(config)
        self.encoder = TextEncoder(config)
        hidden = [config.classifier_size] * self.hidden_layers
        self.add_layers([4 * config.hidden_size, *hidden], self.activation)

    def features(self, batch: PairBatch) -> Tensor:
        return side_by_side(self.encoder(batch.tokens, batch.lengths).last, batch)


class SiameseLSTMForSequenceClassification(BiLSTMForSequenceClassification):
    """The same, through three tanh layers (Bowman et al., 2015)."""

    config: SiameseLSTMConfig  # type: ignore[assignment]
    hidden_layers = 3
    activation = nn.Tanh


class SCNNForSequenceClassification(BaselineModel):
    """The minimum, maximum and mean word vector of each text, normalised (Zhang et al., 2015)."""

    config: SCNNConfig

    def __init__(self, config: SCNNConfig) -> None:
        super().__init__(config)
        self.encoder = WordEncoder(config)
        self.add_layers([6 * config.embedding_size])

    def features(self, batch: PairBatch) -> Tensor:
        vectors, rows = self.encoder.look_up(batch.tokens)
        words = take(self.encoder.dropout(vectors), rows)
        texts = Segments(batch.lengths)
        pooled = torch.cat([-texts.max(-words), texts.max(words), texts.mean(words)], dim=1)
        pair = side_by_side(pooled, batch).tanh()
        return F.normalize(pair) * pair.shape[1] ** 0.5  # The constant only speeds learning up.
