"""Tokenized training data, served by question so that a batch encodes each question once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch.utils.data import Dataset

from ..models.batching import Ints, PairBatch, positions


@dataclass(frozen=True)
class Examples(Dataset[Ints]):
    """A dataset whose items are the rows of one question's replies."""

    batch: PairBatch
    labels: Ints  # [pairs]
    items: list[Ints]

    @classmethod
    def by_question(cls, batch: PairBatch, labels: Ints, groups: Ints, most: int) -> "Examples":
        """Group the rows by question. One with more than `most` replies becomes several items."""
        order = np.argsort(groups, kind="stable")
        edges = np.flatnonzero(positions(np.bincount(groups)) % most == 0)
        return cls(batch, labels, np.split(order, edges[1:]))

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> Ints:
        return self.items[index]

    def collate(self, items: list[Ints]) -> dict[str, Any]:
        rows = np.concatenate(items)
        return {"labels": torch.from_numpy(self.labels[rows]), "batch": self.batch.select(rows)}
