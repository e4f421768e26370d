"""Cross-entropy with class weights."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ..models.batching import Ints


def median_frequency_weights(labels: Ints, count: int) -> Tensor:
    """[labels]: the median class frequency over each class's own (Eigen and Fergus, 2015)."""
    frequencies = np.bincount(labels, minlength=count)
    weights = np.median(frequencies[frequencies > 0]) / np.maximum(frequencies, 1)
    return torch.tensor(weights, dtype=torch.float32)


@dataclass(frozen=True)
class WeightedLoss:
    """A `compute_loss_func` for Trainer.

    The weighted sum is divided by the number of pairs in the whole optimiser step. Torch's weighted
    mean would make the gradient depend on how a step is split over accumulation or processes.
    """

    weights: Tensor  # [labels]

    def __call__(self, outputs: Any, labels: Tensor, num_items_in_batch: Any = None) -> Tensor:
        logits = outputs["logits"].float()
        total = F.cross_entropy(logits, labels, self.weights.to(logits.device), reduction="sum")
        return total / (len(labels) if num_items_in_batch is None else num_items_in_batch)
