"""The compare-aggregate model with element-wise products (Wang and Jiang, 2017)."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .batching import PairBatch, items_of, positions
from .configuration_baselines import MULTConfig
from .encoder import WordEncoder
from .modeling_baselines import BaselineModel
from .segments import Segments, take

WINDOWS = (1, 2, 3, 4, 5)


class MULTForSequenceClassification(BaselineModel):
    config: MULTConfig
    chunk_tokens = 2048  # Every word meets every word of the other text.

    def __init__(self, config: MULTConfig) -> None:
        super().__init__(config)
        size = config.hidden_size
        self.encoder = WordEncoder(config)
        self.preprocess = nn.Linear(config.embedding_size, 2 * size)
        self.key = nn.Linear(size, size)
        self.filters = nn.ModuleList(nn.Linear(window * size, size) for window in WINDOWS)
        self.add_layers([len(WINDOWS) * size, config.classifier_size], nn.Tanh)

    def features(self, batch: PairBatch) -> Tensor:
        vectors, rows = self.encoder.look_up(batch.tokens)
        gate, value = self.preprocess(self.encoder.dropout(vectors)).chunk(2, dim=1)
        words = gate.sigmoid() * value.tanh()  # [distinct tokens, size]

        # Each word of the answer attends to the question, and is compared with what it finds.
        lengths = batch.lengths[batch.pairs[:, 1]]
        own = take(words, rows[items_of(batch.lengths, batch.pairs[:, 1])])
        questions = batch.pairs[:, 0].repeat(lengths)
        others = rows[items_of(batch.lengths, questions)]
        meetings = Segments(batch.lengths[questions])
        scores = (take(self.key(words), others) * meetings.spread(own)).sum(dim=1)
        compared = own * meetings.weighted_sum(take(words, others), meetings.softmax(scores))

        # Convolutions over the comparisons. A window reads zeros past its answer's end.
        ahead = np.arange(max(WINDOWS))
        inside = positions(lengths)[:, None] + ahead < lengths.repeat(lengths)[:, None]
        places = np.where(inside, np.arange(len(own))[:, None] + ahead, len(own))
        windows = take(F.pad(compared, (0, 0, 0, 1)), places.ravel()).view(len(own), -1)
        found = [layer(windows[:, : layer.weight.shape[1]]) for layer in self.filters]  # type: ignore[index]
        return Segments(lengths).max(torch.cat(found, dim=1).relu())
