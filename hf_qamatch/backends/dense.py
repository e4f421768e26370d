"""The forms that pooling and the recurrence take in a graph. ONNX Runtime is slow to scatter."""

from functools import cached_property

import torch
from torch import Tensor
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from ..models.encoder import BiRNN
from ..models.modeling_qamatch import QAMatchPreTrainedModel
from ..models.segments import Index, Segments, as_index, take


def make_dense(model: QAMatchPreTrainedModel) -> None:
    """Change a model, in place, into one that computes the same with ops that can be traced."""
    model.segments = DenseSegments
    for module in model.modules():
        if isinstance(module, BiRNN):
            module.__class__ = PaddedBiRNN


class DenseSegments(Segments):
    @cached_property
    def owners(self) -> Tensor:
        return self.inside.nonzero()[:, 0]

    @cached_property
    def members(self) -> Tensor:
        """[segments, items]: one where the item is in the segment."""
        return (torch.arange(self.lengths.shape[0])[:, None] == self.owners).float()

    def blocks(self, chosen: Tensor, budget: int) -> list[slice]:
        return [slice(None)]

    @staticmethod
    def project(values: Tensor, rows: Tensor, weight: Tensor) -> Tensor:
        return take(values, rows) @ weight

    def sum(self, values: Tensor) -> Tensor:
        return self.members @ values

    def max(self, values: Tensor) -> Tensor:
        return take(values, self.grid).amax(dim=1)

    def weighted_sum(self, values: Tensor, weights: Tensor, rows: Tensor | None = None) -> Tensor:
        return (self.members * weights) @ (values if rows is None else take(values, rows))


class PaddedBiRNN(BiRNN):
    """ONNX's own op, which pads. So it runs twice: on the long sequences, and on the short."""

    def states(self, inputs: Tensor, rows: Index, lengths: Index) -> Tensor:
        rows, sequences = as_index(rows), DenseSegments(lengths)
        descending, order = sequences.lengths.sort(descending=True)
        count = descending.shape[0]
        long_count = _cheapest_split(descending)
        short_count = (count - long_count).clamp_min(1)  # A single sequence is in both groups.
        groups = [
            self._padded(inputs, rows, sequences.starts[order[group]], descending[group])
            for group in (slice(0, long_count), slice(count - short_count, None))
        ]
        padded = torch.cat([group.flatten(0, 1) for group in groups])  # [slots, 2 * hidden]

        # A sequence's states lie in its group's slots, one in each step.
        rank = order.argsort()  # [sequences]
        is_long = rank < long_count
        first_slot = torch.where(is_long, rank, rank + long_count * (descending[0] - 1))
        stride = torch.where(is_long, long_count, short_count)
        steps = torch.arange(rows.shape[0]) - sequences.spread(sequences.starts)  # [items]
        return take(padded, sequences.spread(first_slot) + steps * sequences.spread(stride))

    def _padded(
        self,
        inputs: Tensor,  # [distinct inputs, input_size]
        rows: Tensor,  # [items]
        starts: Tensor,  # [group]: each sequence's first item
        lengths: Tensor,  # [group]: the longest first
    ) -> Tensor:  # [steps, group, 2 * hidden]
        steps = torch.arange(lengths[0])[:, None]  # type: ignore[call-overload]
        items = starts + torch.minimum(steps, lengths - 1)  # [steps, group]
        states, _ = self.rnn(pack_padded_sequence(take(inputs, rows[items]), lengths))
        return pad_packed_sequence(states)[0]


def _cheapest_split(descending: Tensor) -> Tensor:
    """How many of these lengths to count as long, so that the two groups have the fewest slots."""
    long_counts = torch.arange(descending.shape[0]) + 1
    short_counts = descending.shape[0] - long_counts
    longest_short = torch.cat([descending[1:], descending[:1]])
    return (long_counts * descending[0] + short_counts * longest_short).argmin() + 1
