"""What is fitted on dev after training: a shift of each label's logit, and a factor on them all.

Class weights make rare labels learnable, but leave the model predicting them too often.
"""

import numpy as np
from numpy.typing import NDArray

from ...evaluation.classification import f1_scores
from ...models.batching import Ints
from ...models.probabilities import softmax

Floats = NDArray[np.floating]

STEPS = np.array(sorted(np.linspace(-2, 2, 41), key=abs))  # Of equally good steps, the smallest.
SOFTNESS = 0.15  # In logits. Near-ties count for both labels, so single dev rows decide little.
SHARPNESSES = np.linspace(0.3, 1.5, 25)
MAX_ROWS = 20_000


def fit_offsets(
    logits: Floats,  # [pairs, labels]
    labels: Ints,  # [pairs]
) -> NDArray[np.float32]:  # [labels]
    """Maximise macro-F1 plus accuracy, one label at a time. A label that dev lacks keeps zero."""
    rows = np.random.default_rng(0).permutation(len(labels))[:MAX_ROWS]
    logits, identity = logits[rows], np.eye(logits.shape[1])
    truth, present = identity[labels[rows]], np.unique(labels[rows])

    def quality(offsets: Floats) -> float:
        shifted = (logits + offsets) / SOFTNESS
        votes = np.exp(shifted - shifted.max(axis=1, keepdims=True))
        confusion = truth.T @ (votes / votes.sum(axis=1, keepdims=True))
        return round(f1_scores(confusion)[present].mean() + confusion.trace() / len(rows), 4)

    offsets = np.zeros(len(identity))
    if len(present) < 2:  # Always predicting the one label would look perfect.
        return offsets.astype(np.float32)
    for _ in range(3):
        for label in present:
            offsets = max(offsets + STEPS[:, None] * identity[label], key=quality)
    return offsets.astype(np.float32)


def fit_sharpness(
    logits: Floats,  # [pairs, labels]
    labels: Ints,  # [pairs]
    positive: int | None,
) -> float:
    """The factor on all logits that makes the score, or else all probabilities, best calibrated."""
    return float(min(SHARPNESSES, key=lambda factor: log_loss(factor * logits, labels, positive)))


def log_loss(logits: Floats, labels: Ints, positive: int | None) -> float:
    """Of the `positive` label against the rest, or else of all labels."""
    probabilities = softmax(logits.astype(np.float64))
    chances = probabilities[np.arange(len(labels)), labels]
    if positive is not None:
        chances = np.where(labels == positive, chances, 1 - probabilities[:, positive])
    return float(-np.log(chances + 1e-12).mean())
