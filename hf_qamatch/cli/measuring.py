"""evaluate and compare."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..evaluation.report import Predictions, report
from ..evaluation.runs import comparable, read_predictions
from ..evaluation.significance import paired_bootstrap
from ..evaluation.tables import METRIC_NAMES, confusion_rows
from ..inference.tables import score_tables
from ..labels import positive_label
from ..models.errors import InputError
from .inputs import columns_of, table_of, tell_thread_order
from .loading import matcher_of
from .options import (
    DataOptions,
    Json,
    LabelColumn,
    ModelOptions,
    OrderColumn,
    PositiveLabels,
    Split,
    Threads,
)
from .printing import print_json, print_table


def evaluate(
    *,
    data: DataOptions,
    split: Split = None,
    label_column: LabelColumn = None,
    positive_labels: PositiveLabels = None,
    predictions_file: Annotated[
        Path | None,
        Option("--predictions", metavar="FILE", help="The output of predict, or a SemEval run."),
    ] = None,
    threads: Threads = False,
    order_column: OrderColumn = None,
    model: ModelOptions,
    json: Json = False,
) -> None:
    if predictions_file and model.name:
        raise InputError("Give either --model or --predictions.")
    tell_thread_order(threads, order_column)
    named = positive_labels[-1] if positive_labels else None
    table = table_of(data, columns_of(data, label_column, order_column), split)
    if not len(table):
        raise InputError(f"{data.source} has a header, but no rows.")
    if predictions_file:
        run = read_predictions(predictions_file, table)
        table, (predictions,) = comparable(table, [run], named)
    else:
        table.labels  # noqa: B018  # A missing or unknown label is reported before any scoring.
        matcher = matcher_of(model)
        table.label_ids(matcher.labels)
        positive = matcher.positive_label
        if named:
            positive = positive_label(matcher.labels, named)
        probabilities = score_tables(matcher, [table], threads)
        predictions = Predictions.from_probabilities(probabilities, matcher.labels, positive)
    (print_json if json else _print_metrics)(report(table, predictions))


def _print_metrics(metrics: dict[str, Any]) -> None:
    figures = [
        (name, f"{metrics[key]:.4f}") for key, name in METRIC_NAMES.items() if key in metrics
    ]
    print_table([("Pairs", metrics["pairs"]), *figures])
    print()
    print_table(confusion_rows(metrics))


def compare(
    *,
    data: DataOptions,
    first_file: Annotated[Path, Argument(metavar="FIRST", help="A file of predictions.")],
    second_file: Annotated[Path, Argument(metavar="SECOND", help="Another.")],
    split: Split = None,
    label_column: LabelColumn = None,
    positive_labels: PositiveLabels = None,
    json: Json = False,
) -> None:
    named = positive_labels[-1] if positive_labels else None
    table = table_of(data, columns_of(data, label_column), split)
    runs = [read_predictions(path, table) for path in (first_file, second_file)]
    table, (first, second) = comparable(table, runs, named)
    differences = paired_bootstrap(table, first, second)
    if json:
        print_json(differences)
        return
    rows = [["", "First", "Second", "Difference", "95% interval", "p"]]
    for key, d in differences.items():
        figures = f"{d['first']:.4f}", f"{d['second']:.4f}", f"{d['difference']:+.4f}"
        interval = f"{d['low']:+.4f} to {d['high']:+.4f}"
        rows.append([METRIC_NAMES[key], *figures, interval, f"{d['p_value']:.3f}"])
    print_table(rows)
