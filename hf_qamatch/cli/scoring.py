"""rank, explain and predict."""

import os
import sys
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from ..data.writing import check_destination, write_cells
from ..evaluation.report import Predictions
from ..inference.columns import with_predictions
from ..inference.terminal import explanation_text
from .inputs import matcher_of, table_of
from .printing import print_json, print_table


def rank(args: Namespace) -> None:
    ranked = matcher_of(args).rank(args.question, args.answers, args.top_k)
    if args.json:
        print_json([asdict(answer) for answer in ranked])
    else:
        print_table([(f"{answer.score:.3f}", answer.label, answer.text) for answer in ranked])


def explain(args: Namespace) -> None:
    if args.html and args.html.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"--html takes a file that ends in .html, not {args.html.name}.")
    explanation = matcher_of(args).explain(args.question, args.answer)
    if args.html:
        args.html.write_text(explanation.to_html(), "utf-8")
    if args.json:
        print_json(asdict(explanation))
    else:
        print(explanation_text(explanation, sys.stdout.isatty() and not os.environ.get("NO_COLOR")))


def predict(args: Namespace) -> None:
    check_destination(args.output)
    source = Path(args.data)
    if source.exists() and args.output.exists():
        inside = source.resolve() in args.output.resolve().parents
        if inside or args.output.samefile(source):
            raise ValueError(f"{args.output} is part of the input. Choose another --output.")
    table, matcher = table_of(args), matcher_of(args)
    probabilities = matcher.predict(table.pairs)
    labels = matcher.labels, matcher.positive_label
    predictions = Predictions.from_probabilities(probabilities, *labels)
    write_cells(with_predictions(table.cells, predictions, probabilities), args.output)
    print(f"Wrote {len(table):,} rows to {args.output}.", file=sys.stderr)
