"""Batch planning, in numpy. Sequences lie end to end with their lengths, so nothing is padded."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]


def starts(lengths: Ints) -> Ints:
    """Where each sequence begins: [2, 3] -> [0, 2]."""
    return lengths.cumsum() - lengths


def owners(lengths: Ints) -> Ints:
    """Which sequence each item is in: [2, 3] -> [0, 0, 1, 1, 1]."""
    return np.arange(len(lengths)).repeat(lengths)


def positions(lengths: Ints) -> Ints:
    """Where each item stands in its sequence: [2, 3] -> [0, 1, 0, 1, 2]."""
    return np.arange(lengths.sum()) - starts(lengths).repeat(lengths)


def items_of(lengths: Ints, chosen: Ints) -> Ints:
    """The items of the chosen sequences, end to end: [2, 3], [1, 0] -> [2, 3, 4, 0, 1]."""
    return starts(lengths)[chosen].repeat(lengths[chosen]) + positions(lengths[chosen])


def blocks(costs: Ints, budget: int) -> list[slice]:
    """Cut a run of items into equal neighbouring blocks that cost at most about `budget` each."""
    total = int(costs.sum())
    count = -(-total // budget)
    block_of = starts(costs) * count // max(total, 1)
    edges = [*np.flatnonzero(np.diff(block_of, prepend=-1)), len(costs)]
    return [slice(start, end) for start, end in pairwise(edges)]


@dataclass(frozen=True)
class PairBatch:
    """What a model's core takes: distinct texts, and which two of them make each pair."""

    tokens: Ints  # [tokens]: every text's ids, end to end
    lengths: Ints  # [texts]: each at least 1
    pairs: Ints  # [pairs, 2]: the question's and the answer's index among the texts

    def __len__(self) -> int:
        return len(self.pairs)

    def select(self, rows: Ints) -> "PairBatch":
        """The given pairs, with only the texts that they use."""
        texts, pairs = np.unique(self.pairs[rows], return_inverse=True)
        tokens = self.tokens[items_of(self.lengths, texts)]
        return PairBatch(tokens, self.lengths[texts], pairs.reshape(-1, 2))

    def chunks(self, budget: int) -> Iterator[tuple[Ints, "PairBatch"]]:
        """Yield (rows, their batch), with about `budget` tokens of pairs in each.

        A question's replies stay together, so that it is encoded once. Questions are ordered by
        their longest text, because a chunk takes as many recurrent steps as that text has tokens.
        """
        questions, sizes = self.pairs[:, 0], self.lengths[self.pairs]
        longest = np.zeros_like(self.lengths)
        np.maximum.at(longest, questions, sizes.max(axis=1))
        order = np.lexsort((questions, -longest[questions]))
        for block in blocks(sizes.sum(axis=1)[order], budget):
            yield order[block], self.select(order[block])


@dataclass(frozen=True)
class ScanOrder:
    """The time-major order in which a recurrence visits sequences, longest first."""

    sizes: Ints  # [steps]: how many sequences are still running
    slots: Ints  # [2, items]: each item's place in that order, read forward and read backward

    @classmethod
    def of(cls, lengths: Ints) -> "ScanOrder":
        sizes = len(lengths) - np.bincount(lengths).cumsum()[:-1]
        rank = np.argsort(-lengths, kind="stable").argsort().repeat(lengths)
        forward = positions(lengths)
        steps = np.stack([forward, lengths.repeat(lengths) - 1 - forward])
        return cls(sizes, starts(sizes)[steps] + rank)

    def arrange(self, values: Ints) -> Ints:
        """[items] -> [2, slots]: the value that each direction reads at each slot."""
        arranged = np.empty_like(self.slots)
        arranged[0, self.slots[0]] = arranged[1, self.slots[1]] = values
        return arranged
