"""The loss: labels, and as the recipe asks, threads, ranking and a teacher's soft labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from ...models.batching import Ints, owners
from ..recipe import Recipe

UNLABELLED = -100  # Trainer does not count a pair with this label.


def median_frequency_weights(labels: Ints, count: int) -> Tensor:
    """[labels]: the median class frequency over each class's own (Eigen and Fergus, 2015)."""
    frequencies = np.bincount(labels, minlength=count)
    weights = np.median(frequencies[frequencies > 0]) / np.maximum(frequencies, 1)
    return torch.tensor(weights, dtype=torch.float32)


@dataclass(frozen=True)
class Targets:
    """What a batch is trained toward, beside its labels."""

    replies: Ints  # [questions]: how many labelled pairs each has; they open the batch
    soft: NDArray[np.float32] | None  # [pairs, labels]: the teacher's logits
    soft_weight: float


@dataclass(frozen=True)
class Loss:
    """With its targets, a `compute_loss_func` for Trainer.

    Sums are divided by the number of labelled pairs in the whole optimiser step. Means would make
    the gradient depend on how a step is split over accumulation or processes.
    """

    recipe: Recipe
    class_weights: Tensor  # [labels]
    positive: int | None

    def __call__(
        self, outputs: Any, labels: Tensor, num_items_in_batch: Any = None, *, targets: Targets
    ) -> Tensor:
        alone = outputs.get("pair_logits", outputs["logits"]).float()  # [pairs, labels]
        weights, labelled = self.class_weights.to(alone.device), int(targets.replies.sum())

        def on_labels(logits: Tensor) -> Tensor:
            total = F.cross_entropy(logits, labels, weights, reduction="sum")
            if self.recipe.ranking and self.positive is not None:
                is_good = labels[:labelled] == self.positive
                odds = _log_odds(logits[:labelled], self.positive)
                total = total + self.recipe.ranking * _misordering(odds, is_good, targets.replies)
            return total

        total = on_labels(alone)
        if self.recipe.threads:
            total = total + on_labels(outputs["logits"].float())
        if targets.soft is not None:
            # Matching logits (Ba and Caruana, 2014) did better than matching probabilities.
            gaps = alone - torch.from_numpy(targets.soft).to(alone.device)
            taught = (gaps - gaps.mean(dim=1, keepdim=True)).square().sum() / 2
            total = self.recipe.label_weight * total + targets.soft_weight * taught
        return total / (labelled if num_items_in_batch is None else num_items_in_batch)


def _log_odds(logits: Tensor, positive: int) -> Tensor:
    """[pairs, labels] -> [pairs]: the score, before its sigmoid."""
    others = torch.cat([logits[:, :positive], logits[:, positive + 1 :]], dim=1)
    return logits[:, positive] - others.logsumexp(dim=1)


def _misordering(odds: Tensor, is_good: Tensor, replies: Ints) -> Tensor:
    """RankNet's loss (Burges et al., 2005): each good reply against its question's others."""
    question = torch.from_numpy(owners(replies)).to(odds.device)
    compared = (question[:, None] == question) & is_good[:, None] & ~is_good
    share = torch.from_numpy(2 / replies.repeat(replies)).to(odds)
    return (F.softplus(odds - odds[:, None]) * compared * share).sum()
