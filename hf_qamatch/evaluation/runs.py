"""Prediction files, lined up with the table that they predict."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.columns import Columns
from ..data.formats.blocks import Block, Cells
from ..data.formats.reading import FORMATS, TableFile
from ..data.formats.writing import as_text_cell
from ..data.predictions import latest_column
from ..data.sources import file_format, read_fields
from ..data.table import Table
from ..labels import distinct_labels, identifier, label_ids, positive_label
from ..models.errors import InputError
from .report import Predictions


@dataclass(frozen=True)
class Run:
    """A system's output for each row of a table."""

    labels: list[str]
    probabilities: dict[str, NDArray[np.float64]]  # by label, where the file has them
    scores: NDArray[np.float64] | None  # only where it has no probabilities


def read_predictions(path: Path, table: Table) -> Run:
    """Read what `qamatch predict` wrote, or a run in one of SemEval's formats."""
    is_table = file_format(path) in FORMATS
    block = TableFile(path, table.columns).whole() if is_table else Block(_read_semeval_run(path))
    given = Table.from_block(block, table.columns)
    cells = given.cells
    if (label_column := latest_column(cells, "predicted_label")) is None:
        raise InputError(f"{path.name} has no predicted_label column.")
    run = _line_up(given, table, path.name)
    labels = replace(run, columns=Columns(label=label_column)).labels

    def numbers(name: str) -> NDArray[np.float64] | None:
        column = latest_column(cells, name)
        try:
            return None if column is None else np.array(run.cells[column], np.float64)
        except ValueError as error:
            raise InputError(f"{path.name}: {column} must hold numbers ({error}).") from None

    found = {label.casefold(): numbers(f"probability_{label}") for label in {*table.labels}}
    probabilities = {label: values for label, values in found.items() if values is not None}
    return Run(labels, probabilities, None if probabilities else numbers("score"))


def comparable(
    table: Table, runs: list[Run], positive: str | None = None
) -> tuple[Table, list[Predictions]]:
    """The table and the runs on one set of labels.

    A run in SemEval-2016's format says only "true" or "false". If there is one, everything is
    reduced to whether an answer has the positive label.
    """
    labels = list(table.classes or distinct_labels(table.labels))
    predicted = distinct_labels([name for run in runs for name in run.labels])
    verdicts = {"true", "false"} - {label.casefold() for label in labels}
    binary = any(set(run.labels) <= verdicts for run in runs)
    together = distinct_labels(labels + predicted)
    if not binary and len(labels) < len(together) < len(labels) + len(predicted):
        labels = together  # A small file can lack one of the labels that a model predicts.
    positive = positive_label(labels, positive)
    scores = [run.probabilities.get(str(positive).casefold(), run.scores) for run in runs]
    names = [run.labels for run in runs]

    if binary and positive is not None:
        good = {"true", positive.casefold()}
        truth, *names = (
            ["true" if name.casefold() in good else "false" for name in column]
            for column in (table.labels, *names)
        )
        table = Table(table.cells | {"is_good": truth}, replace(table.columns, label="is_good"))
        labels, positive = ["true", "false"], "true"
    pairs = zip(names, scores, strict=True)
    return table, [Predictions(labels, positive, label_ids(n, labels), s) for n, s in pairs]


def _read_semeval_run(path: Path) -> Cells:
    from ..data.corpora.semeval import SemEvalBuilder

    lines = list(read_fields(path, 2, 5))
    if len({*map(len, lines)}) != 1:
        raise InputError(f"{path.name} must have two fields on every line, or five.")
    names = ["question_id", "answer_id", "rank", "score"] if len(lines[0]) == 5 else ["answer_id"]
    *columns, labels = map(list, zip(*lines, strict=True))
    labels = [SemEvalBuilder.ALIASES.get(label.strip(), label) for label in labels]
    return dict(zip(names, columns, strict=True)) | {"predicted_label": labels}


def _line_up(run: Table, table: Table, name: str) -> Table:
    """The run's rows in the table's order, by all the ids and texts that both have."""
    if len(run) != len(table):
        raise InputError(f"{name} has {len(run)} predictions for {len(table)} pairs.")
    ours, theirs = _identities(table), _identities(run)
    shared = [role for role in ours if role in theirs]
    if not shared:
        return run
    wanted, given = (_numbered([side[role] for role in shared]) for side in (ours, theirs))
    if "answer" not in shared and "answer_id" in shared and any(count for _, count in wanted):
        raise InputError(f"{name} cannot be lined up, as answer ids repeat. Add the question's id.")
    rows = {key: row for row, key in enumerate(given)}
    for row, key in enumerate(wanted, start=1):
        if key not in rows:
            raise InputError(f"{name} has no prediction for row {row} {key[0]!r:.120}.")
    return run.select(np.array([rows[key] for key in wanted], np.int64))


def _identities(table: Table) -> dict[str, list[Any]]:
    """What tells rows apart, as a CSV of ours would hold it, so that either form compares equal."""
    found: dict[str, list[Any]] = {}
    for role in ("question_id", "answer_id"):
        if any(ids := [*map(identifier, table.optional(role) or [])]):
            found[role] = [*map(as_text_cell, ids)]
    if table.find("answer", table.columns.answer) is not None:
        texts = ("\n".join(pair).split("\n") for pair in table.pairs)
        found["answer"] = ["\n".join(map(as_text_cell, lines)) for lines in texts]
    return found


def _numbered(columns: list[list[Any]]) -> list[tuple[tuple[Any, ...], int]]:
    """Each row's key, and how many equal ones came before it."""
    seen: Counter[tuple[Any, ...]] = Counter()
    numbered = []
    for key in zip(*columns, strict=True):
        numbered.append((key, seen[key]))
        seen[key] += 1
    return numbered
