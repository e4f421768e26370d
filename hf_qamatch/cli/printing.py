"""Results, for a person or as JSON."""

import json
from collections.abc import Sequence
from typing import Any

from ..evaluation.report import METRIC_NAMES
from ..inference.terminal import printable


def print_json(result: Any) -> None:
    print(json.dumps(result, indent=2, ensure_ascii=False))


def print_table(rows: Sequence[Sequence[object]]) -> None:
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def print_metrics(metrics: dict[str, Any]) -> None:
    figures = [
        (name, f"{metrics[key]:.4f}") for key, name in METRIC_NAMES.items() if key in metrics
    ]
    print_table([("Pairs", metrics["pairs"]), *figures])
    print()
    labels = metrics["labels"]
    rows = [["", "Precision", "Recall", "F1", *(f"as {label}" for label in labels)]]
    for label, counts in zip(labels, metrics["confusion_matrix"], strict=True):
        own = metrics["per_class"][label]
        rows.append([label, *(f"{own[key]:.4f}" for key in ("precision", "recall", "f1")), *counts])
    print_table(rows)
