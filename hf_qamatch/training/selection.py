"""Judging a model on dev."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from ..data.table import Table
from ..evaluation.report import Predictions, report
from ..inference.matcher import Matcher
from ..labels import label_ids
from ..models.batching import PairBatch
from ..models.modeling_qamatch import QAMatchPreTrainedModel
from .offsets import fit_offsets
from .recipe import Recipe


class DivergedError(ValueError):
    pass


@dataclass(frozen=True)
class Candidate:
    """A copy of the model at one step, with its offsets folded into the output bias."""

    model: QAMatchPreTrainedModel
    recipe: Recipe
    step: int
    offsets: dict[str, float]
    metrics: dict[str, Any]  # on dev

    @property
    def quality(self) -> float:
        if self.recipe.select_by == "map":
            return self.metrics["map"]
        return (self.metrics["macro_f1"] + self.metrics["accuracy"]) / 2


def judge(matcher: Matcher, dev: Table, batch: PairBatch, recipe: Recipe, step: int) -> Candidate:
    """Fit class offsets on `dev`, whose tokens are `batch`, and score the model with them."""
    logits, labels = matcher.model.infer(batch), matcher.labels
    if not logits.isfinite().all():
        raise DivergedError("Training diverged. Lower the recipe's learning_rate.")
    offsets = np.zeros(len(labels), np.float32)
    if recipe.class_offsets:
        offsets = fit_offsets(logits.numpy(), label_ids(dev.labels, labels))
    model = deepcopy(matcher.model).eval()
    with torch.no_grad():
        model.classifier.bias += torch.from_numpy(offsets).to(model.classifier.bias)
    probabilities = (logits + torch.from_numpy(offsets)).softmax(dim=1).numpy()
    predictions = Predictions.from_probabilities(probabilities, labels, matcher.positive_label)
    named = {
        label: round(offset, 4) for label, offset in zip(labels, offsets.tolist(), strict=True)
    }
    return Candidate(model, recipe, step, named, report(dev, predictions))
