"""All metrics of a set of predictions on a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.table import Table
from ..labels import label_ids
from ..models.batching import Ints
from .classification import classification_metrics
from .ranking import ranking_metrics

METRIC_NAMES = {
    "macro_f1": "Macro-F1",
    "accuracy": "Accuracy",
    "map": "MAP",
    "mrr": "MRR",
    "map_answerable": "MAP, answerable questions",
    "mrr_answerable": "MRR, answerable questions",
}


@dataclass(frozen=True)
class Predictions:
    labels: Sequence[str]
    positive_label: str | None
    predicted: Ints  # [rows]: indices into the labels
    scores: NDArray[Any] | None  # [rows]: higher for a likelier positive label

    @classmethod
    def from_probabilities(
        cls,
        probabilities: NDArray[Any],  # [rows, labels]
        labels: Sequence[str],
        positive_label: str | None,
    ) -> "Predictions":
        scores = None if positive_label is None else probabilities[:, labels.index(positive_label)]
        return cls(labels, positive_label, np.argmax(probabilities, axis=1), scores)


def report(table: Table, predictions: Predictions) -> dict[str, Any]:
    """Classification metrics, and ranking metrics under both conventions if there are scores."""
    true = label_ids(table.labels, predictions.labels)
    metrics = classification_metrics(predictions.predicted, true, predictions.labels)
    ranking: dict[str, Any] = {}
    if predictions.scores is not None and predictions.positive_label is not None:
        relevant = true == predictions.labels.index(predictions.positive_label)
        for convention, suffix in {"semeval": "", "wikiqa": "_answerable"}.items():
            values = ranking_metrics(predictions.scores, relevant, table.groups, convention)
            ranking |= {name + suffix: value for name, value in values.items()}
    return {"pairs": len(table)} | ranking | metrics
