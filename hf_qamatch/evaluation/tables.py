"""Results as rows of text, for a terminal, a report or a card."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from .classification import ClassificationMetrics

Rows = list[list[str]]

METRIC_NAMES = {
    "macro_f1": "Macro-F1",
    "accuracy": "Accuracy",
    "map": "MAP",
    "mrr": "MRR",
    "map_answerable": "MAP, answerable questions",
    "mrr_answerable": "MRR, answerable questions",
    "auc": "AUC",
    "calibration_error": "Calibration error",
}
MINED = (
    "The data had only good answers, so the bad ones, in training and in dev, were mined from "
    "other replies. Real bad replies can be harder to tell."
)


def dev_rows(summary: dict[str, Any]) -> Rows:
    """A training run's dev metrics beside its baselines'."""
    systems = {"This model": summary["dev"], "As threads": summary["dev_threads"]}
    keys = [key for key in ("macro_f1", "accuracy", "map", "mrr") if key in summary["dev"]]
    return [
        ["", *(METRIC_NAMES[key] for key in keys)],
        *(
            [name, *(f"{metrics[key]:.4f}" for key in keys)]
            for name, metrics in (systems | summary["baselines"]).items()
            if metrics
        ),
    ]


def confusion_rows(metrics: ClassificationMetrics) -> Rows:
    labels = metrics["labels"]
    rows = [["", "Precision", "Recall", "F1", *(f"as {label}" for label in labels)]]
    for label, counts in zip(labels, metrics["confusion_matrix"], strict=True):
        own = metrics["per_class"][label]
        figures = [f"{value:.4f}" for value in (own["precision"], own["recall"], own["f1"])]
        rows.append([label, *figures, *map(str, counts)])
    return rows


def threshold_rows(summary: dict[str, Any]) -> Rows:
    figures = [[f"{value:.2f}" for value in row.values()] for row in summary["thresholds"]]
    return [["Score from", "Precision", "Recall"], *figures]


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in [header, *rows]]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def as_markdown(rows: Sequence[Sequence[str]]) -> str:
    """A table of users' text, whose first row is the header."""
    header, *body = ([*map(as_text, row)] for row in rows)
    return markdown_table(header, body)


def as_text(text: str) -> str:
    """Users' text, with nothing left in it that Markdown or HTML would act on."""
    plain = re.sub(r"[\\`*_\[\]|~!$]", r"\\\g<0>", " ".join(text.split()))
    return plain.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
