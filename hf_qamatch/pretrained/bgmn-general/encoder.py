"""The front end that all models share: a word table and a bidirectional GRU or LSTM."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import PackedSequence

from .batching import Ints, ScanOrder
from .configuration_qamatch import QAMatchConfig
from .scan import GRUSteps, LSTMSteps, Scan
from .segments import Index, Segments, as_index, take


class Encoded(NamedTuple):
    states: Tensor  # [items, 2 * hidden]: the forward state, then the backward one
    last: Tensor  # [sequences, 2 * hidden]: each direction's state after the whole sequence


class Reading(NamedTuple):
    """Encoded texts, with the words that they were read from."""

    states: Tensor  # [tokens, 2 * hidden]
    last: Tensor  # [texts, 2 * hidden]
    vectors: Tensor  # [distinct words, embedding_size]
    inputs: Tensor  # the same, after dropout
    rows: Tensor  # [tokens]: each token's row among those


class BiRNN(nn.Module):
    """A recurrent layer over unpadded sequences: our scan on a CPU, torch's own op elsewhere."""

    def __init__(self, rnn_type: str, input_size: int, hidden_size: int) -> None:
        super().__init__()
        layer = {"gru": nn.GRU, "lstm": nn.LSTM}[rnn_type]
        self.rnn = layer(input_size, hidden_size, bidirectional=True)

    def forward(
        self,
        inputs: Tensor,  # [distinct inputs, input_size]
        rows: Index,  # [items]: which input stands at each place of the sequences
        lengths: Index,  # [sequences]
    ) -> Encoded:
        sequences = Segments(lengths)
        states = self.states(inputs, rows, lengths)
        first, size = sequences.starts, self.rnn.hidden_size
        ends = torch.stack([2 * (first + sequences.lengths - 1), 2 * first + 1], dim=1)
        return Encoded(states, take(states.view(-1, size), ends).flatten(1))

    def states(self, inputs: Tensor, rows: Index, lengths: Index) -> Tensor:
        """[items, 2 * hidden]"""
        run = self.scan if inputs.device.type == "cpu" else self.native
        return run(inputs, np.asarray(rows), ScanOrder.of(np.asarray(lengths)))

    def scan(self, inputs: Tensor, rows: Ints, order: ScanOrder) -> Tensor:
        # The inputs' share of the gates is computed once for each distinct input, then looked up.
        input_weight, weight, input_bias, bias = (
            torch.stack(directions) for directions in zip(*self.rnn.all_weights, strict=True)
        )
        table = F.linear(inputs, input_weight.flatten(0, 1), input_bias.flatten())
        if not torch.is_grad_enabled():
            weight, bias = weight.detach(), bias.detach()
        direction = np.array([[0], [1]])
        states = Scan.apply(
            table.view(2 * len(inputs), -1),
            weight,
            bias,
            torch.from_numpy(2 * order.arrange(rows) + direction),
            order.sizes.tolist(),
            GRUSteps if isinstance(self.rnn, nn.GRU) else LSTMSteps,
        )
        slots = order.slots + len(rows) * direction
        return take(states.flatten(0, 1), slots.T.ravel()).view(len(rows), -1)

    def native(self, inputs: Tensor, rows: Ints, order: ScanOrder) -> Tensor:
        packed = PackedSequence(take(inputs, order.arrange(rows)[0]), torch.from_numpy(order.sizes))
        return take(self.rnn(packed)[0].data, order.slots[0])


class WordTable(nn.Embedding):
    """Word vectors. A frozen table is a buffer, because loading unfreezes every parameter."""

    def __init__(self, config: QAMatchConfig) -> None:
        weight = torch.empty(config.vocab_size, config.embedding_size)
        super().__init__(config.vocab_size, config.embedding_size, _weight=weight)
        if config.freeze_embeddings:
            del self.weight
            self.register_buffer("weight", weight)


class WordEncoder(nn.Module):
    def __init__(self, config: QAMatchConfig) -> None:
        super().__init__()
        self.words: nn.Embedding = WordTable(config)
        self.dropout = nn.Dropout(config.embedding_dropout)

    def look_up(self, tokens: Index) -> tuple[Tensor, Tensor]:
        """The vectors of the distinct ids [distinct, embedding_size], and each token's row."""
        distinct, rows = as_index(tokens).unique(return_inverse=True)
        return self.words(distinct.to(self.words.weight.device)), rows


class TextEncoder(WordEncoder):
    """BGMN's equations 1 and 2, and OMM's 1 to 4. Questions and answers share the weights."""

    def __init__(self, config: QAMatchConfig) -> None:
        super().__init__(config)
        self.recurrence = BiRNN(config.rnn_type, config.embedding_size, config.hidden_size)

    def forward(
        self,
        tokens: Index,  # [tokens]: the texts end to end
        lengths: Index,  # [texts]
    ) -> Reading:
        vectors, rows = self.look_up(tokens)
        inputs = self.dropout(vectors)
        states, last = self.recurrence(inputs, rows, lengths)
        return Reading(states, last, vectors, inputs, rows)
