"""The columns that `qamatch predict` adds to a table."""

import re
from collections.abc import Iterable
from typing import Any

from numpy.typing import NDArray

from ..data.reading import Cells
from ..data.table import plain_name
from ..evaluation.report import Predictions

PREFIX = "qamatch_"


def with_predictions(cells: Cells, predictions: Predictions, probabilities: NDArray[Any]) -> Cells:
    """The input's columns, then ours. If a name is taken, however spelled, ours gets a prefix."""
    added: Cells = {"predicted_label": [predictions.labels[i] for i in predictions.predicted]}
    if predictions.scores is not None:
        added["score"] = predictions.scores.tolist()
    for label, values in zip(predictions.labels, probabilities.T, strict=True):
        added[f"probability_{label}"] = values.tolist()
    result = dict(cells)
    for name, column in added.items():
        while plain_name(name) in map(plain_name, result):
            name = PREFIX + name
        result[name] = column
    return result


def latest_column(names: Iterable[str], name: str) -> str | None:
    """The column that the latest prediction added as `name`, whatever prefixes it took."""
    pattern = f"({plain_name(PREFIX)})*{re.escape(plain_name(name))}"
    ours = [column for column in names if re.fullmatch(pattern, plain_name(column))]
    return max(ours, key=lambda column: len(plain_name(column)), default=None)
