"""The metrics as `evaluate` modules. They are used directly, so they need no Hub."""

from collections.abc import Sequence

import evaluate
import numpy as np
from datasets import Features, Value

from ..labels import distinct_labels, label_ids
from ..models.errors import InputError
from .classification import ClassificationMetrics, classification_metrics
from .ranking import RankingMetrics, ranking_metrics


class _Module(evaluate.Metric):
    def __init__(self, **options: object) -> None:
        # Instances that keep their rows on disk would all wait for the same file's lock.
        super().__init__(**{"keep_in_memory": options.get("num_process", 1) == 1} | options)

    def _describe(self, *features: Features) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(description=self.__doc__, citation="", features=list(features))


class ClassificationMetric(_Module):
    """Accuracy, macro-F1, per-class precision, recall and F1, and the confusion matrix.

    `predictions` and `references` are label names, or indices into `labels`.
    """

    def _info(self) -> evaluate.MetricInfo:
        # Indices are taken as floats because an integer feature would silently round scores.
        kinds = Value("string"), Value("float64")
        return self._describe(*(Features(predictions=kind, references=kind) for kind in kinds))

    def _compute(
        self,
        predictions: Sequence[str | float],
        references: Sequence[str | float],
        labels: list[str] | None = None,
    ) -> ClassificationMetrics:
        values = [*predictions, *references]
        if isinstance(values[0], str):
            names = list(map(str, values))
            labels = labels or distinct_labels(names)
            ids = label_ids(names[: len(predictions)], labels).tolist()
            ids += label_ids(names[len(predictions) :], labels).tolist()
        elif all(float(value).is_integer() for value in values):
            ids = [int(value) for value in values]
            labels = labels or [str(i) for i in range(max(ids) + 1)]
        else:
            raise InputError("Predictions and references must be labels, not scores.")
        return classification_metrics(ids[: len(predictions)], ids[len(predictions) :], labels)


class RankingMetric(_Module):
    """MAP and MRR of `predictions` (scores) against `references` (1 for a relevant answer).

    `question_ids` say which answers compete. `convention` is "semeval" or "wikiqa".
    """

    def _info(self) -> evaluate.MetricInfo:
        number = Value("float64")
        return self._describe(
            *(
                Features(predictions=number, references=number, question_ids=Value(kind))
                for kind in ("string", "int64")
            )
        )

    def _compute(
        self,
        predictions: Sequence[float],
        references: Sequence[float],
        question_ids: Sequence[str | int],
        convention: str = "semeval",
    ) -> RankingMetrics:
        return ranking_metrics([*predictions], [*references], np.asarray(question_ids), convention)
