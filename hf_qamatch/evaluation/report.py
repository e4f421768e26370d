"""All metrics of a set of predictions on a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.table import Table
from ..models.batching import Ints
from .classification import calibration_error, classification_metrics
from .ranking import ranking_metrics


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

    def scored_answers(self, true: Ints) -> tuple[NDArray[Any], NDArray[np.bool_]] | None:
        """The scores and whether each row is relevant, or None if there is nothing to rank by."""
        if self.scores is None or self.positive_label is None:
            return None
        return self.scores, true == self.labels.index(self.positive_label)


def report(table: Table, predictions: Predictions) -> dict[str, Any]:
    """Classification metrics, and ranking metrics under both conventions if there are scores."""
    true = table.label_ids(predictions.labels)
    metrics = classification_metrics(predictions.predicted, true, predictions.labels)
    ranking: dict[str, Any] = {}
    if scored := predictions.scored_answers(true):
        for convention, suffix in {"semeval": "", "wikiqa": "_answerable"}.items():
            values = ranking_metrics(*scored, table.groups, convention)
            ranking |= {name + suffix: value for name, value in values.items()}
        if 0 <= scored[0].min() <= scored[0].max() <= 1:
            ranking["calibration_error"] = calibration_error(*scored)
    return {"pairs": len(table)} | ranking | metrics
