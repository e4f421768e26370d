"""Softmax and pooling within sequences that lie end to end."""

from functools import cached_property
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional as F

from .batching import Ints, blocks

Index = Ints | Tensor  # Planning stays on the CPU, so that a GPU never has to be waited for.


def as_index(rows: Index) -> Tensor:
    return rows if isinstance(rows, Tensor) else torch.from_numpy(rows)


def take(values: Tensor, rows: Index) -> Tensor:
    """`values[rows]`, for rows of any shape."""
    index = as_index(rows).to(values.device)
    return values.index_select(0, index) if index.ndim == 1 else F.embedding(index, values)


class Segments:
    """Non-empty sequences of the given lengths, end to end along a tensor's first axis."""

    def __init__(self, lengths: Index) -> None:
        self.lengths = as_index(lengths)  # [segments]
        self.starts = self.lengths.cumsum(0) - self.lengths  # [segments]

    @cached_property
    def owners(self) -> Tensor:
        """[items]: which segment each item is in."""
        return torch.repeat_interleave(self.lengths)

    @cached_property
    def inside(self) -> Tensor:
        """[segments, longest]: true up to each segment's length."""
        return torch.arange(self.lengths.max()) < self.lengths[:, None]  # type: ignore[call-overload]

    @cached_property
    def grid(self) -> Tensor:
        """[segments, longest]: each segment's items, filled up with its last one."""
        return self.starts[:, None] + self.inside.long().cumsum(1) - 1

    def select(self, chosen: Tensor) -> tuple[Tensor, Self]:
        """The items of the chosen segments, end to end, and their segments."""
        selected = type(self)(take(self.lengths, chosen))
        shifts = selected.spread(take(self.starts, chosen) - selected.starts)
        return shifts + torch.arange(shifts.shape[0]), selected

    def blocks(self, chosen: Tensor, budget: int) -> list[slice]:
        """Cut `chosen` into runs of segments with about `budget` items in each."""
        return blocks(self.lengths[chosen].numpy(), budget)

    @staticmethod
    def project(
        values: Tensor,  # [any, width]
        rows: Tensor,  # [items]: each item's row of the values
        weight: Tensor,  # [width, size]
    ) -> Tensor:  # [items, size]
        """`values[rows] @ weight`. A row that many items share is multiplied once."""
        distinct, places = rows.unique(return_inverse=True)
        return take(take(values, distinct) @ weight, places)

    def spread(self, values: Tensor) -> Tensor:
        """[segments, ...] -> [items, ...]"""
        return take(values, self.owners)

    def sum(self, values: Tensor) -> Tensor:
        """[items, width] -> [segments, width]"""
        return self._bags(values, "sum")

    def mean(self, values: Tensor) -> Tensor:
        """[items, width] -> [segments, width]"""
        return self.sum(values) / self.lengths[:, None].to(values.device)

    def max(self, values: Tensor) -> Tensor:
        """[items, width] -> [segments, width]"""
        return self._bags(values, "max")

    def softmax(self, scores: Tensor) -> Tensor:
        """[items] -> [items], adding up to one within each segment."""
        scores = scores.to(torch.promote_types(scores.dtype, torch.float32))[:, None]
        weights = (scores - self.spread(self.max(scores.detach()))).exp()
        return (weights / self.spread(self.sum(weights)))[:, 0]

    def weighted_sum(
        self,
        values: Tensor,  # [items, width]; or with `rows`, [any, width]
        weights: Tensor,  # [items]
        rows: Tensor | None = None,  # [items]: each item's row of the values
    ) -> Tensor:  # [segments, width]
        return self._bags(values, "sum", weights.to(values.dtype), rows)

    def padded(self, values: Tensor) -> Tensor:
        """[items, width] -> [segments, longest, width], filled up with zeros."""
        return take(values, self.grid) * self.inside[..., None].to(values)

    def unpadded(self, values: Tensor) -> Tensor:
        """[segments, longest, width] -> [items, width]"""
        return take(values.flatten(0, 1), self.inside.flatten().nonzero()[:, 0])

    def _bags(
        self, values: Tensor, mode: str, weights: Tensor | None = None, rows: Tensor | None = None
    ) -> Tensor:
        device = values.device
        rows = torch.arange(len(values), device=device) if rows is None else rows.to(device)
        starts = self.starts.to(device)
        return F.embedding_bag(rows, values, starts, mode=mode, per_sample_weights=weights)
