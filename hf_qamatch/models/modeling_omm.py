"""One vs. Many QA Matching with Word-level and Sentence-level Attention (Wang et al., 2018)."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from .batching import PairBatch, items_of, owners, positions
from .clauses import ClauseBatch, split_clauses
from .configuration_omm import OMMConfig
from .encoder import BiRNN, TextEncoder
from .modeling_qamatch import QAMatchPreTrainedModel
from .perspectives import Perspectives
from .segments import Segments


class OMMAttentions(NamedTuple):
    """Each clause's weights over the texts' own tokens, and the weights of the clauses."""

    question: Tensor  # [pairs, clauses, question tokens]
    answer: Tensor  # [pairs, clauses, answer tokens]: zero outside the clause
    sentence: Tensor | None  # [pairs, clauses]: None without sentence attention


class AttentionPool(nn.Module):
    """Equations 9 to 11 over words, and 13 to 15 over clauses. Switched off, it is the mean."""

    def __init__(self, width: int, enabled: bool = True) -> None:
        super().__init__()
        self.score = nn.Linear(width, 1) if enabled else None

    def forward(
        self,
        values: Tensor,  # [items, width]
        segments: Segments,
    ) -> tuple[Tensor, Tensor]:  # [segments, width], [items]
        if self.score is None:
            scores = values.new_zeros(len(values))
        else:
            scores = self.score(values).squeeze(1).tanh()
        weights = segments.softmax(scores)
        return segments.weighted_sum(values, weights), weights


class OMMForSequenceClassification(QAMatchPreTrainedModel):
    config: OMMConfig

    def __init__(self, config: OMMConfig) -> None:
        super().__init__(config)
        self.encoder = TextEncoder(config)
        self.matching = Perspectives(config.hidden_size, config.perspectives)
        self.word_pool = AttentionPool(2 * config.perspectives, config.word_attention)
        width = (2 if config.word_pooling == "joint" else 4) * config.perspectives
        self.clause_encoder = self.sentence_pool = None
        if not config.one_vs_one:
            self.clause_encoder = BiRNN("lstm", width, config.clause_hidden_size)
            width = 2 * config.clause_hidden_size
            if config.sentence_attention:
                self.sentence_pool = AttentionPool(width)
        self.dropout = nn.Dropout(config.dropout)
        self.classifier = nn.Linear(width, config.num_labels or 0)
        self.post_init()

    def match(
        self, batch: PairBatch, output_attentions: bool = False
    ) -> tuple[Tensor, OMMAttentions | None]:
        limit = 1 if self.config.one_vs_one else self.config.max_clauses
        clauses = split_clauses(batch, self.config.boundary_token_id, limit)
        vectors, word_weights = self.one_vs_one(clauses)
        vectors, sentence_weights = self.one_vs_many(vectors, clauses)
        logits = self.classifier(self.dropout(vectors))  # equation 16
        if not output_attentions:
            return logits, None
        question, answer = _place_words(word_weights, clauses, batch)
        return logits, OMMAttentions(question, answer, sentence_weights)

    def one_vs_one(self, clauses: ClauseBatch) -> tuple[Tensor, Tensor]:
        """Section 4.1: vectors [matches, width], and weights [words], each question's first."""
        sentences = self.encoder(clauses.tokens, clauses.lengths)  # equations 1 to 4
        sides, opposite = clauses.matches.ravel(), clauses.matches[:, ::-1].ravel()
        lengths = clauses.lengths[sides]
        words, others = items_of(clauses.lengths, sides), opposite.repeat(lengths)
        cosines = self.matching(sentences.states, words, sentences.last, others)  # equations 5 to 7
        if self.config.word_pooling == "joint":
            lengths = lengths.reshape(-1, 2).sum(axis=1)  # equation 8
        vectors, weights = self.word_pool(cosines, Segments(lengths, cosines.device))
        return vectors.view(len(clauses.matches), -1), weights

    def one_vs_many(
        self,
        vectors: Tensor,  # [matches, width]
        clauses: ClauseBatch,
    ) -> tuple[Tensor, Tensor | None]:  # [pairs, width], [pairs, clauses]
        """Section 4.2: one vector for the whole answer."""
        if self.clause_encoder is None:
            return vectors, None
        rows = np.arange(len(vectors))
        encoded = self.clause_encoder(vectors, rows, clauses.counts)  # equation 12
        if self.sentence_pool is None:
            return encoded.last, None
        segments = Segments(clauses.counts, vectors.device)
        pooled, weights = self.sentence_pool(encoded.states, segments)
        return pooled, segments.padded(weights)


def _place_words(weights: Tensor, clauses: ClauseBatch, batch: PairBatch) -> tuple[Tensor, Tensor]:
    """Lay weights [words] out as [pairs, clauses, tokens], for the questions and the answers."""
    sides = clauses.matches.ravel()
    match, side = np.divmod(owners(clauses.lengths[sides]), 2)
    places = clauses.places[items_of(clauses.lengths, sides)]
    index = np.stack(
        [side, owners(clauses.counts)[match], positions(clauses.counts)[match], places]
    )
    question, answer = batch.lengths[batch.pairs].max(axis=0).tolist()
    grid = weights.new_zeros(2, len(batch), int(clauses.counts.max()), max(question, answer))
    grid[tuple(torch.as_tensor(index, device=weights.device))] = weights
    return grid[0, :, :, :question], grid[1, :, :, :answer]
