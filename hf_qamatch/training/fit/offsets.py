"""What is fitted on dev after training: a shift of each label's logit, and a factor on them all.

Class weights make rare labels learnable, but leave the model predicting them too often. A model
that goes on from a base starts with sound offsets, so a few labels may move those only a little.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from ...evaluation.classification import f1_scores
from ...models.batching import Ints
from ...models.probabilities import softmax

Floats = NDArray[np.floating]

STEPS = np.array(sorted(np.linspace(-2, 2, 41), key=abs))  # Of equally good steps, the smallest.
SOFTNESS = 0.15  # In logits. Near-ties count for both labels, so single dev rows decide little.
SHARPNESSES = np.linspace(0.3, 1.5, 25)
MAX_ROWS = 20_000
PRIOR_SPREAD = 0.3  # In logits: how far from a base's own offsets the right ones are expected.
DRAWS = 400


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


def fit_cautious_offsets(
    logits: Floats,  # [pairs, labels]
    labels: Ints,  # [pairs]
    positive: int,
) -> NDArray[np.float32]:  # [labels]
    """No offsets, unless the likeliest ones, or those of `fit_offsets`, clearly decide better.

    On a few hundred rows the latter follow noise, and buy a rare label's F1 with the positive
    label's, so they need more proof. They do pay where good replies are rare.
    """
    best = np.zeros(logits.shape[1], np.float32)
    for fit, doubt in ((likeliest_offsets, 0.1), (fit_offsets, 0.005)):
        offsets = fit(logits, labels)
        if _chance_of_no_gain(logits + best, logits + offsets, labels, positive) <= doubt:
            best = offsets
    return best


def _chance_of_no_gain(before: Floats, after: Floats, labels: Ints, positive: int) -> float:
    """The share of resamples in which accuracy plus the positive label's F1 does not rise."""
    rows = np.stack([labels, before.argmax(axis=1), after.argmax(axis=1)])
    kinds, counts = np.unique(rows, axis=1, return_counts=True)
    drawn = np.random.default_rng(0).multinomial(len(labels), counts / len(labels), DRAWS)
    true, old, new = np.eye(before.shape[1])[kinds]  # each [kinds, labels]

    def quality(decided: Floats) -> Floats:  # [draws]
        confusions = true.T @ (drawn[:, :, None] * decided)
        accuracy = confusions.trace(axis1=1, axis2=2) / len(labels)
        return accuracy + f1_scores(confusions)[:, positive]

    return float(np.mean(quality(new) <= quality(old)))


def likeliest_offsets(logits: Floats, labels: Ints) -> NDArray[np.float32]:
    """Those that make the labels likeliest, under a normal prior around zero."""
    counts = np.bincount(labels, minlength=logits.shape[1])

    def cost_and_slope(offsets: NDArray[np.float64]) -> tuple[float, Floats]:
        shifted, pull = logits + offsets, offsets / PRIOR_SPREAD**2
        cost = len(labels) * log_loss(shifted, labels, None) + offsets @ pull / 2
        return float(cost), softmax(shifted).sum(axis=0) - counts + pull

    return minimize(cost_and_slope, np.zeros(len(counts)), jac=True).x.astype(np.float32)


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
