"""Judging a model on dev."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ...data.table import Table
from ...evaluation.report import Predictions, report
from ...inference.matcher import Matcher, softmax
from ...models.batching import PairBatch
from ...models.modeling_qamatch import QAMatchPreTrainedModel
from ..recipe import Recipe
from .offsets import fit_offsets, fit_sharpness, log_loss

CRITERIA = {
    "labels": ("macro_f1", "accuracy"),
    "map": ("map",),
}


class DivergedError(ValueError):
    pass


@dataclass(frozen=True)
class Candidate:
    """A copy of the model at one step, with its offsets and sharpness folded into its output."""

    model: QAMatchPreTrainedModel
    recipe: Recipe
    step: int
    offsets: dict[str, float]  # of a pair alone
    metrics: dict[str, Any]  # on dev, each pair alone
    thread_metrics: dict[str, Any] | None
    loss: float  # on dev, before offsets, at its best sharpness

    @property
    def quality(self) -> float:
        if self.recipe.select_by == "loss":
            return -self.loss
        results = filter(None, (self.metrics, self.thread_metrics))
        names = CRITERIA[self.recipe.select_by]
        return float(np.mean([found[name] for found in results for name in names if name in found]))


def judge(matcher: Matcher, dev: Table, batch: PairBatch, recipe: Recipe, step: int) -> Candidate:
    """Fit class offsets on `dev`, whose tokens are `batch`, and score the model with them."""
    with matcher.model.scoring():
        outputs = matcher.model.match(batch)
    modes = ["pair_logits", "logits"] if batch.threads else ["pair_logits"]
    logits = np.stack([outputs[mode].float().cpu().numpy() for mode in modes])
    if not np.isfinite(logits).all():
        raise DivergedError("Training diverged. Lower the recipe's learning_rate.")
    labels, positive, true = matcher.labels, matcher.positive_label, dev.label_ids(matcher.labels)
    plain, each_true = np.concatenate(logits), np.tile(true, len(modes))
    loss = log_loss(fit_sharpness(plain, each_true, None) * plain, each_true, None)
    offsets = np.zeros((len(modes), len(labels)), np.float32)
    if recipe.class_offsets:
        offsets = np.stack([fit_offsets(each, true) for each in logits])
    logits, sharpness = logits + offsets[:, None], 1.0
    if recipe.calibrate:
        scored = None if positive is None else labels.index(positive)
        sharpness = fit_sharpness(np.concatenate(logits), each_true, scored)

    shared = {id(buffer): buffer for buffer in matcher.model.buffers()}  # The frozen word table.
    model = deepcopy(matcher.model, shared).eval()
    _fold(model.classifier, offsets[0], sharpness)
    if model.context is not None:
        _fold(model.context.correction, offsets[-1] - offsets[0], sharpness)
    metrics = [
        report(dev, Predictions.from_probabilities(softmax(sharpness * each), labels, positive))
        for each in logits
    ]
    named = dict(zip(labels, (sharpness * offsets[0]).astype(float).round(4).tolist(), strict=True))
    return Candidate(
        model, recipe, step, named, metrics[0], metrics[1] if batch.threads else None, loss
    )


@torch.no_grad()
def _fold(layer: torch.nn.Linear, offsets: NDArray[np.float32], sharpness: float) -> None:
    layer.bias.add_(torch.from_numpy(offsets).to(layer.bias)).mul_(sharpness)
    layer.weight.mul_(sharpness)
