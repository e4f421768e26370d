"""The columns that `qamatch predict` adds to a table."""

from collections.abc import Iterable
from typing import Any

from numpy.typing import NDArray

from ..data.reading import Cells
from ..evaluation.report import Predictions

PREFIX = "qamatch_"


def with_predictions(cells: Cells, predictions: Predictions, probabilities: NDArray[Any]) -> Cells:
    """The input's columns, then ours. Where a name is taken, in any case, ours gets a prefix."""
    added: Cells = {"predicted_label": [predictions.labels[i] for i in predictions.predicted]}
    if predictions.scores is not None:
        added["score"] = predictions.scores.tolist()
    for label, values in zip(predictions.labels, probabilities.T, strict=True):
        added[f"probability_{label}"] = values.tolist()
    result = dict(cells)
    for name, column in added.items():
        while name.casefold() in map(str.casefold, result):
            name = PREFIX + name
        result[name] = column
    return result


def latest_column(names: Iterable[str], name: str) -> str | None:
    """The column that the latest prediction added as `name`, whatever prefixes it took."""
    ours = [column for column in names if column.replace(PREFIX, "") == name]
    return max(ours, key=len, default=None)
