"""The report that a training run ends with. It quotes users' rows, so it is never pushed."""

from pathlib import Path
from typing import Any

import numpy as np

from ...data.table import Table
from ...evaluation.report import Predictions, report
from ...evaluation.tables import MINED, as_markdown, confusion_rows, dev_rows, threshold_rows
from ...inference.matcher import Matcher
from ..prepare.stage import Prepared
from .baselines import majority, tfidf

MISTAKES = 10
THRESHOLDS = (0.1, 0.3, 0.5, 0.7, 0.9)


def dev_report(matcher: Matcher, data: Prepared) -> tuple[dict[str, Any], list[list[str]]]:
    """Figures for the summary, and a table of the most confident mistakes."""
    labels, positive, dev = matcher.labels, matcher.positive_label, data.dev

    def measured(probabilities: Any) -> dict[str, Any]:
        found = report(dev, Predictions.from_probabilities(probabilities, labels, positive))
        return {name: value for name, value in found.items() if isinstance(value, float)}

    baselines = {
        "Majority": measured(majority(data.train, labels)(dev)),
        "TF-IDF + logistic regression": measured(tfidf(data.train, dev, labels)(dev)),
    }
    probabilities, true = matcher.predict(dev.pairs, check_language=False), dev.label_ids(labels)
    thresholds = []
    for threshold in THRESHOLDS if positive is not None else ():
        kept = probabilities[:, labels.index(str(positive))] >= threshold
        good = true == labels.index(str(positive))
        precision, recall = ((kept & good).sum() / max(side.sum(), 1) for side in (kept, good))
        thresholds.append({"threshold": threshold, "precision": precision, "recall": recall})
    figures = {"baselines": baselines, "thresholds": thresholds}
    return figures, _mistakes(dev, labels, probabilities)


def write_report(summary: dict[str, Any], mistakes: list[list[str]], folder: Path) -> None:
    _draw_curves(summary["history"], summary["best_step"], folder / "learning_curves.png")
    sections = [
        "# Training report",
        f"{summary['training_pairs']:,} training pairs and {summary['dev']['pairs']:,} dev pairs. "
        "The model was chosen on dev, so expect a little less on new data. Questions left out of "
        f"training because dev or test has them: {summary['leaked_questions']}.",
        *([MINED] if summary["mined_pairs"] else []),
        "## Dev metrics and baselines",
        as_markdown(dev_rows(summary)),
        "## Confusion matrix",
        as_markdown(confusion_rows(summary["dev"])),
    ]
    if summary["thresholds"]:
        sections += ["## Precision and recall by threshold", as_markdown(threshold_rows(summary))]
    sections += ["## Learning curves", "![Training loss and dev metrics](learning_curves.png)"]
    sections += ["## Most confident mistakes", as_markdown(mistakes) if mistakes[1:] else "None."]
    (folder / "report.md").write_text("\n\n".join(sections) + "\n", "utf-8")


def _mistakes(dev: Table, labels: list[str], probabilities: Any) -> list[list[str]]:
    predicted, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    wrong = np.flatnonzero(predicted != dev.label_ids(labels))
    rows = [["Row", "Question", "Answer", "Label", "Predicted"]]
    for row in wrong[np.argsort(-confidence[wrong], kind="stable")][:MISTAKES].tolist():
        texts = (text[:200] for text in (dev.questions[row], dev.answers[row]))
        verdict = f"{labels[predicted[row]]} ({confidence[row]:.2f})"
        rows.append([dev.place(row), *texts, dev.labels[row], verdict])
    return rows


def _draw_curves(history: list[dict[str, float]], best_step: int, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3), layout="constrained")
    panels = {"Training": {"loss": "Loss"}}
    panels["Dev"] = {"macro_f1": "Macro-F1", "accuracy": "Accuracy", "map": "MAP"}
    for axes, (title, curves) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        for key, name in curves.items():
            if points := [(entry["epoch"], entry[key]) for entry in history if key in entry]:
                axes.plot(*zip(*points, strict=True), marker="o", label=name)
        chosen = next(entry["epoch"] for entry in history if entry["step"] == best_step)
        axes.axvline(chosen, color="grey", linestyle=":", label="Chosen")
        axes.set(title=title, xlabel="Epoch")
        axes.legend()
    figure.savefig(path, dpi=100)
