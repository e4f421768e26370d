"""The front end that all models share: a word table and a bidirectional GRU or LSTM."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pad_packed_sequence

from .batching import Ints, ScanOrder
from .configuration_qamatch import QAMatchConfig
from .scan import GRUSteps, LSTMSteps, Scan
from .segments import Index, Segments, as_index, exporting, take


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
        if exporting():
            states = self.padded(inputs, as_index(rows), sequences)
        else:
            run = self.scan if inputs.device.type == "cpu" else self.native
            states = run(inputs, np.asarray(rows), ScanOrder.of(np.asarray(lengths)))
        first, size = sequences.starts, self.rnn.hidden_size
        ends = torch.stack([2 * (first + sequences.lengths - 1), 2 * first + 1], dim=1)
        return Encoded(states, take(states.view(-1, size), ends).flatten(1))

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

    def padded(self, inputs: Tensor, rows: Tensor, sequences: Segments) -> Tensor:
        """ONNX's own op, which pads. So it runs twice: on the long sequences, and on the short."""
        lengths, order = sequences.lengths.sort(descending=True)
        count, ranks = lengths.shape[0], torch.arange(lengths.shape[0])
        shorter = torch.cat([lengths[1:], lengths[:1]])
        long = ((ranks + 1) * lengths[0] + (count - 1 - ranks) * shorter).argmin() + 1
        short = (count - long).clamp_min(1)  # A single sequence is in both groups.
        parts = []
        for group in (slice(0, long), slice(count - short, None)):
            own = lengths[group]
            steps = torch.minimum(torch.arange(own[0])[:, None], own - 1)  # type: ignore[call-overload]
            words = take(inputs, rows[sequences.starts[order[group]] + steps])
            parts.append(pad_packed_sequence(self.rnn(pack_padded_sequence(words, own))[0])[0])

        # Each part is [steps, its sequences, 2 * hidden].
        rank = order.argsort()
        first = torch.where(rank < long, rank, rank + long * (lengths[0] - 1))
        stride = torch.where(rank < long, long, short)
        slots = sequences.spread(first - sequences.starts * stride)
        slots = slots + torch.arange(rows.shape[0]) * sequences.spread(stride)
        return take(torch.cat([part.flatten(0, 1) for part in parts]), slots)


class WordTable(nn.Module):
    """Word vectors. A frozen table is a buffer, because loading unfreezes every parameter."""

    weight: Tensor  # [vocab_size, embedding_size]

    def __init__(self, config: QAMatchConfig) -> None:
        super().__init__()
        weight = torch.empty(config.vocab_size, config.embedding_size)
        if config.freeze_embeddings:
            self.register_buffer("weight", weight)
        else:
            self.weight = nn.Parameter(weight)


class WordEncoder(nn.Module):
    def __init__(self, config: QAMatchConfig) -> None:
        super().__init__()
        self.words = WordTable(config)
        self.dropout = nn.Dropout(config.embedding_dropout)

    def look_up(self, tokens: Index) -> tuple[Tensor, Tensor]:
        """The vectors of the distinct ids [distinct, embedding_size], and each token's row."""
        distinct, rows = as_index(tokens).unique(return_inverse=True)
        return take(self.words.weight, distinct), rows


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
