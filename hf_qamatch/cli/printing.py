"""Results, for a person or as JSON."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..evaluation import tables
from ..explain.terminal import printable


def print_json(result: Any) -> None:
    print(json.dumps(result, indent=2, ensure_ascii=False))


def print_table(rows: Sequence[Sequence[object]]) -> None:
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def print_metrics(metrics: dict[str, Any]) -> None:
    figures = [
        (name, f"{metrics[key]:.4f}") for key, name in tables.METRIC_NAMES.items() if key in metrics
    ]
    print_table([("Pairs", metrics["pairs"]), *figures])
    print()
    print_table(tables.confusion_rows(metrics))


def print_training(summary: dict[str, Any], folder: Path) -> None:
    print(f"Wrote {folder}. On {summary['dev']['pairs']:,} dev pairs:")
    parts = [tables.dev_rows(summary), tables.confusion_rows(summary["dev"])]
    for rows in parts + [tables.threshold_rows(summary)] * bool(summary["thresholds"]):
        print()
        print_table(rows)
    if summary["mined_pairs"]:
        print(f"\n{tables.MINED}")
    print(f"\n{folder / 'report.md'} adds the learning curves and the most confident mistakes.")
