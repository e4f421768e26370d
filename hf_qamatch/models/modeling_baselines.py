"""What the comparison models share: features of a pair, then a feed-forward classifier."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn

from .batching import PairBatch
from .modeling_qamatch import QAMatchPreTrainedModel


class BaselineModel(QAMatchPreTrainedModel):
    def features(self, batch: PairBatch) -> Tensor:
        """[pairs, features]"""
        raise NotImplementedError

    def add_layers(self, sizes: Sequence[int], activation: type[nn.Module] = nn.ReLU) -> None:
        """End `__init__`. `sizes` are the features' width, then each hidden layer's."""
        self.dense = nn.Sequential(nn.Dropout(self.config.dropout))
        for size in pairwise(sizes):
            self.dense += nn.Sequential(
                nn.Linear(*size), activation(), nn.Dropout(self.config.dropout)
            )
        self.add_classifier(sizes[-1])

    def represent(self, plan: PairBatch, output_attentions: bool = False) -> tuple[Tensor, None]:
        return self.dense(self.features(plan)), None
