"""The metrics as `evaluate` modules. They are used directly, so they need no Hub."""

from collections.abc import Sequence
from typing import Any

import evaluate
from datasets import Features, Value

from ..labels import distinct_labels, label_ids
from ..models.errors import InputError
from .classification import classification_metrics
from .ranking import ranking_metrics


class _Module(evaluate.Metric):
    def __init__(self, **options: Any) -> None:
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
        self, predictions: Sequence[Any], references: Sequence[Any], labels: list[str] | None = None
    ) -> dict[str, Any]:
        values = [*predictions, *references]
        if isinstance(values[0], str):
            labels = labels or distinct_labels(values)
            ids = [*label_ids(values[: len(predictions)], labels)]
            ids += [*label_ids(values[len(predictions) :], labels)]
        elif all(value.is_integer() for value in values):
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
        question_ids: Sequence[Any],
        convention: str = "semeval",
    ) -> dict[str, Any]:
        return ranking_metrics([*predictions], [*references], [*question_ids], convention)
