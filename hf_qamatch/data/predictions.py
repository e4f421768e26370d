"""The columns that `qamatch predict` adds to a table."""

import re
from collections.abc import Iterable
from typing import Any

from numpy.typing import NDArray

from ..evaluation.report import Predictions
from .columns import plain_name
from .formats.blocks import Cells

PREFIX = "qamatch_"


def prediction_columns(predictions: Predictions, probabilities: NDArray[Any]) -> Cells:
    added: Cells = {
        "predicted_label": [predictions.labels[i] for i in predictions.predicted.tolist()]
    }
    columns = probabilities.astype(float).round(8).T.tolist()  # Further digits are rounding noise.
    if predictions.positive_label is not None:
        added["score"] = columns[predictions.labels.index(predictions.positive_label)]
    for label, values in zip(predictions.labels, columns, strict=True):
        added[f"probability_{label}"] = values
    return added


def appended(cells: Cells, added: Cells) -> Cells:
    """The input's columns, then ours. If a name is taken, however spelled, ours gets a prefix."""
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
