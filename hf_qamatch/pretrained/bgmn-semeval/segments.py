"""Softmax and pooling within sequences that lie end to end."""

import torch
from torch import Tensor
from torch.nn import functional as F

from .batching import Ints, owners, positions, starts


def take(values: Tensor, rows: Ints) -> Tensor:
    """`values[rows]` for rows that were planned in numpy."""
    return values.index_select(0, torch.as_tensor(rows, device=values.device))


class Segments:
    """Non-empty sequences of the given lengths, end to end along a tensor's first axis."""

    def __init__(self, lengths: Ints, device: torch.device) -> None:
        self.lengths = lengths
        self.owners = torch.as_tensor(owners(lengths), device=device)  # [items]
        self.starts = torch.as_tensor(starts(lengths), device=device)  # [segments]

    def spread(self, values: Tensor) -> Tensor:
        """[segments, ...] -> [items, ...]"""
        return values.index_select(0, self.owners)

    def sum(self, values: Tensor) -> Tensor:
        """[items, ...] -> [segments, ...]"""
        return self._zeros(values).index_add(0, self.owners, values)

    def mean(self, values: Tensor) -> Tensor:
        """[items, width] -> [segments, width]"""
        return self.sum(values) / torch.as_tensor(self.lengths[:, None], device=values.device)

    def max(self, values: Tensor) -> Tensor:
        """[items, ...] -> [segments, ...]"""
        index = self.owners.view(-1, *[1] * (values.ndim - 1)).expand_as(values)
        return (self._zeros(values) - torch.inf).scatter_reduce(0, index, values, "amax")

    def softmax(self, scores: Tensor) -> Tensor:
        """[items] -> [items], adding up to one within each segment."""
        scores = scores.to(torch.promote_types(scores.dtype, torch.float32))
        weights = (scores - self.spread(self.max(scores.detach()))).exp()
        return weights / self.spread(self.sum(weights))

    def weighted_sum(
        self,
        values: Tensor,  # [items, width]
        weights: Tensor,  # [items]
    ) -> Tensor:  # [segments, width]
        items = torch.arange(len(weights), device=values.device)
        return F.embedding_bag(
            items, values, self.starts, mode="sum", per_sample_weights=weights.to(values.dtype)
        )

    def padded(self, values: Tensor) -> Tensor:
        """[items, ...] -> [segments, longest, ...], filled up with zeros."""
        out = values.new_zeros(len(self.lengths), int(self.lengths.max()), *values.shape[1:])
        out[self.owners, torch.as_tensor(positions(self.lengths), device=values.device)] = values
        return out

    def _zeros(self, like: Tensor) -> Tensor:
        return like.new_zeros(len(self.lengths), *like.shape[1:])
