"""Results as rows of text, for a terminal, a report or a card."""

import re
from collections.abc import Iterable, Sequence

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


def confusion_rows(metrics: ClassificationMetrics) -> Rows:
    labels = metrics["labels"]
    rows = [["", "Precision", "Recall", "F1", *(f"as {label}" for label in labels)]]
    for label, counts in zip(labels, metrics["confusion_matrix"], strict=True):
        own = metrics["per_class"][label]
        figures = [f"{value:.4f}" for value in (own["precision"], own["recall"], own["f1"])]
        rows.append([label, *figures, *map(str, counts)])
    return rows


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
