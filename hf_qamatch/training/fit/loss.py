"""The loss: labels, and as the recipe asks, threads, ranking and a teacher's soft labels."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from ...models.batching import Ints, owners
from ..recipe import Recipe

UNLABELLED = -100  # Trainer does not count a pair with this label.
LEAST_PROBABILITY = 1e-5  # A soft label of zero has no logit.
ODDS_WEIGHT = 0.1  # The divergence alone would not mind the order of very low or high scores.


def median_frequency_weights(labels: Ints, count: int) -> Tensor:
    """[labels]: the median class frequency over each class's own (Eigen and Fergus, 2015)."""
    frequencies = np.bincount(labels, minlength=count)
    weights = np.median(frequencies[frequencies > 0]) / np.maximum(frequencies, 1)
    return torch.tensor(weights, dtype=torch.float32)


def class_weights(recipe: Recipe, labels: Ints, count: int) -> Tensor:
    """[labels]"""
    if recipe.class_weights == "median":
        return median_frequency_weights(labels, count)
    return torch.ones(count)


@dataclass(frozen=True)
class Targets:
    """What a batch is trained toward, beside its labels."""

    replies: Ints  # [questions]: how many labelled pairs each has; they open the batch
    soft: NDArray[np.float32] | None  # [pairs, labels]: probabilities, or NaN for a pair with none
    soft_weight: float


@dataclass(frozen=True)
class Loss:
    """A batch's loss as a sum, which the trainer divides by the whole step's labelled pairs.

    Means would make the gradient depend on how a step is split over accumulation or processes.
    """

    recipe: Recipe
    class_weights: Tensor  # [labels]
    positive: int | None

    def __call__(self, outputs: Mapping[str, Tensor], labels: Tensor, targets: Targets) -> Tensor:
        alone = outputs.get("pair_logits", outputs["logits"]).float()  # [pairs, labels]
        total = self.on_labels(alone, labels, targets.replies)
        if self.recipe.threads:
            total = total + self.on_labels(outputs["logits"].float(), labels, targets.replies)
        if targets.soft is None:
            return total
        rows = np.flatnonzero(~np.isnan(targets.soft[:, 0]))
        soft = torch.from_numpy(targets.soft[rows]).to(alone.device)
        taught = self.on_soft_labels(alone[torch.from_numpy(rows)], soft)
        return self.recipe.label_weight * total + targets.soft_weight * taught

    def on_labels(self, logits: Tensor, labels: Tensor, replies: Ints) -> Tensor:
        weights = self.class_weights.to(logits.device)
        total = F.cross_entropy(logits, labels, weights, reduction="sum")
        if not self.recipe.ranking or self.positive is None:
            return total
        labelled = int(replies.sum())
        odds = _log_odds(logits[:labelled], self.positive)
        is_good = labels[:labelled] == self.positive
        return total + self.recipe.ranking * _misordering(odds, is_good, replies)

    def on_soft_labels(
        self,
        logits: Tensor,  # [pairs, labels]
        probabilities: Tensor,  # [pairs, labels]
    ) -> Tensor:
        wanted = probabilities.clamp_min(LEAST_PROBABILITY).log()
        if self.recipe.soft_loss == "logits":  # Ba and Caruana, 2014
            gaps = logits - wanted
            return (gaps - gaps.mean(dim=1, keepdim=True)).square().sum() / 2
        total = F.kl_div(logits.log_softmax(dim=1), probabilities, reduction="sum")
        if self.positive is None:
            return total
        gaps = _log_odds(logits, self.positive) - _log_odds(wanted, self.positive)
        return total + ODDS_WEIGHT * gaps.square().sum()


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
