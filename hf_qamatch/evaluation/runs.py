"""Prediction files, lined up with the table that they predict."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.reading import FORMATS, read_cells
from ..data.sources import file_format, read_fields
from ..data.table import Columns, Table
from ..data.writing import as_text_cell
from ..inference.columns import latest_column
from ..labels import distinct_labels, label_ids, positive_label
from .report import Predictions


@dataclass(frozen=True)
class Run:
    """A system's output for each row of a table."""

    labels: list[str]
    scores: NDArray[np.float64] | None


def read_predictions(path: Path, table: Table) -> Run:
    """Read what `qamatch predict` wrote, or a run in one of SemEval's formats."""
    if file_format(path) in FORMATS:
        run = Table(read_cells(path), table.columns)
    else:
        run = _read_semeval_run(path)
    label_column, score_column = (latest_column(run.cells, n) for n in ("predicted_label", "score"))
    if label_column is None:
        raise ValueError(f"{path.name} has no predicted_label column.")
    run = _line_up(run, table, path.name)
    labels = replace(run, columns=Columns(label=label_column)).labels
    # A score column that stands before our label is the input's own, such as a forum's votes.
    names = list(run.cells)
    is_ours = score_column is not None and (
        names.index(score_column) > names.index(label_column)
        or not any("probability_" in name for name in names)
    )
    return Run(labels, _numbers(run.cells[str(score_column)], path.name) if is_ours else None)


def comparable(
    table: Table, runs: list[Run], positive: str | None = None
) -> tuple[Table, list[Predictions]]:
    """The table and the runs on one set of labels.

    A run in SemEval-2016's format says only "true" or "false". If there is one, everything is
    reduced to whether an answer has the positive label.
    """
    labels = list(table.classes or distinct_labels(table.labels))
    positive = positive_label(labels, positive)
    verdicts = {"true", "false"} - {label.casefold() for label in labels}
    if positive is not None and any(set(run.labels) <= verdicts for run in runs):
        good = {"true", positive.casefold()}

        def reduced(names: list[str]) -> list[str]:
            return ["true" if name.casefold() in good else "false" for name in names]

        cells = table.cells | {"is_good": reduced(table.labels)}
        table = Table(cells, replace(table.columns, label="is_good"))
        runs = [replace(run, labels=reduced(run.labels)) for run in runs]
        labels, positive = ["true", "false"], "true"
    else:
        predicted = [name for run in runs for name in distinct_labels(run.labels)]
        together = distinct_labels(labels + predicted)
        if len(labels) < len(together) < len(labels) + len(distinct_labels(predicted)):
            labels = together  # A small file can lack one of the labels that a model predicts.
    return table, [
        Predictions(labels, positive, label_ids(r.labels, labels), r.scores) for r in runs
    ]


def _read_semeval_run(path: Path) -> Table:
    from ..data.corpora.semeval import SemEvalBuilder

    lines = list(read_fields(path, 2, 5))
    labels = [SemEvalBuilder.ALIASES.get(line[-1].strip(), line[-1]) for line in lines]
    cells = {"predicted_label": labels}
    if all(len(line) == 5 for line in lines):
        cells["score"] = [line[3] for line in lines]
    return Table(cells | {"answer_id": [line[0 if len(line) == 2 else 1] for line in lines]})


def _line_up(run: Table, table: Table, name: str) -> Table:
    """The run's rows in the table's order: by answer id, else by text, else as they stand."""
    if len(run) != len(table):
        raise ValueError(f"{name} has {len(run)} predictions for {len(table)} pairs.")
    has_text = run.find("answer", run.columns.answer) is not None
    ids, run_ids = table.optional("answer_id"), run.optional("answer_id")
    if ids and run_ids and None not in ids and len(set(ids)) == len(ids):
        wanted, given = _numbered(ids), _numbered(run_ids)
    elif has_text:
        wanted, given = (_numbered(_texts(rows)) for rows in (table, run))
    else:
        return run
    rows = {key: row for row, key in enumerate(given)}
    for row, key in enumerate(wanted, start=1):
        if key not in rows:
            raise ValueError(f"{name} has no prediction for row {row} ({key[0]!r:.80}).")
    return run.select(np.array([rows[key] for key in wanted], np.int64))


def _texts(table: Table) -> list[str]:
    """Each pair's lines as a CSV of ours would hold them, so that either form compares equal."""
    pairs = (f"{question}\n{answer}".split("\n") for question, answer in table.pairs)
    return ["\n".join(map(as_text_cell, lines)) for lines in pairs]


def _numbered(keys: list[Any]) -> list[tuple[str, int]]:
    """Tell repeated keys apart by the order in which they come."""
    seen: Counter[str] = Counter()
    numbered = []
    for key in map(str, keys):
        numbered.append((key, seen[key]))
        seen[key] += 1
    return numbered


def _numbers(values: list[Any], name: str) -> Any:
    try:
        return np.array(values, np.float64)
    except ValueError as error:
        raise ValueError(f"{name} has a score that is not a number: {error}") from None
