"""evaluate and compare."""

from argparse import Namespace

from ..evaluation.report import Predictions, report
from ..evaluation.runs import comparable, read_predictions
from ..evaluation.significance import paired_bootstrap
from ..evaluation.tables import METRIC_NAMES
from ..inference.tables import score_tables
from ..labels import positive_label
from ..models.errors import InputError
from .inputs import matcher_of, table_of, tell_thread_order
from .printing import print_json, print_metrics, print_table


def evaluate(args: Namespace) -> None:
    tell_thread_order(args.threads, args)
    if not len(table := table_of(args)):
        raise InputError(f"{args.data} has a header, but no rows.")
    if args.predictions:
        run = read_predictions(args.predictions, table)
        table, (predictions,) = comparable(table, [run], args.positive_label)
    else:
        table.labels  # noqa: B018  # A missing or unknown label is reported before any scoring.
        matcher = matcher_of(args)
        table.label_ids(matcher.labels)
        positive = matcher.positive_label
        if args.positive_label:
            positive = positive_label(matcher.labels, args.positive_label)
        probabilities = score_tables(matcher, [table], args.threads)
        predictions = Predictions.from_probabilities(probabilities, matcher.labels, positive)
    (print_json if args.json else print_metrics)(report(table, predictions))


def compare(args: Namespace) -> None:
    table = table_of(args)
    runs = [read_predictions(path, table) for path in (args.first, args.second)]
    table, (first, second) = comparable(table, runs, args.positive_label)
    differences = paired_bootstrap(table, first, second)
    if args.json:
        print_json(differences)
        return
    rows = [["", "First", "Second", "Difference", "95% interval", "p"]]
    for key, d in differences.items():
        figures = f"{d['first']:.4f}", f"{d['second']:.4f}", f"{d['difference']:+.4f}"
        interval = f"{d['low']:+.4f} to {d['high']:+.4f}"
        rows.append([METRIC_NAMES[key], *figures, interval, f"{d['p_value']:.3f}"])
    print_table(rows)
