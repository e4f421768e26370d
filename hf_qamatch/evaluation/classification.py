"""Accuracy, precision, recall and F1, as SemEval-2015's scorer defines them."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..models.errors import InputError


class ClassMetrics(TypedDict):
    precision: float
    recall: float
    f1: float
    support: int


class ClassificationMetrics(TypedDict):
    accuracy: float
    macro_f1: float
    per_class: dict[str, ClassMetrics]
    labels: list[str]
    confusion_matrix: list[list[int]]


def f1_scores(confusion: NDArray[np.number]) -> NDArray[np.float64]:
    """[..., true, predicted] -> [..., labels]. A label that never occurs scores zero."""
    hits = confusion.diagonal(axis1=-2, axis2=-1)
    return _ratio(2 * hits, confusion.sum(axis=-1) + confusion.sum(axis=-2))


def macro_f1(confusion: NDArray[np.number]) -> NDArray[np.float64]:
    """[..., true, predicted] -> [...], over the labels that are true or predicted at least once."""
    occurs = confusion.sum(axis=-1) + confusion.sum(axis=-2) > 0
    return f1_scores(confusion).sum(axis=-1) / occurs.sum(axis=-1)


def classification_metrics(
    predictions: ArrayLike, references: ArrayLike, labels: Sequence[str]
) -> ClassificationMetrics:
    """Score label indices. The confusion matrix has a row for each true label."""
    predicted, true = np.asarray(predictions), np.asarray(references)
    if predicted.shape != true.shape or not true.size:
        raise InputError(f"Cannot score {predicted.size} predictions against {true.size} labels.")
    for ids in (predicted, true):
        if ids.dtype.kind not in "iu" or ids.min() < 0 or ids.max() >= len(labels):
            raise InputError(f"Label indices must be whole numbers from 0 to {len(labels) - 1}.")
    confusion = np.zeros((len(labels), len(labels)), np.int64)
    np.add.at(confusion, (true, predicted), 1)
    hits, support, chosen = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    precision, recall, f1 = _ratio(hits, chosen), _ratio(hits, support), f1_scores(confusion)
    return {
        "accuracy": float(hits.sum() / true.size),
        "macro_f1": float(macro_f1(confusion)),
        "per_class": {
            label: ClassMetrics(
                precision=float(precision[i]),
                recall=float(recall[i]),
                f1=float(f1[i]),
                support=int(support[i]),
            )
            for i, label in enumerate(labels)
        },
        "labels": list(labels),
        "confusion_matrix": confusion.tolist(),
    }


def _ratio(part: NDArray[np.number], whole: NDArray[np.number]) -> NDArray[np.float64]:
    return np.divide(part, whole, out=np.zeros(part.shape), where=whole > 0)


def calibration_error(
    scores: NDArray[np.floating], relevant: NDArray[np.bool_], bins: int = 10
) -> float:
    """How far the mean score is from the share of relevant answers, over equally wide bins."""
    places = np.minimum((scores * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(places, scores - relevant)).sum() / len(scores))
