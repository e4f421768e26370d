"""predict."""

import gc
import logging
import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Annotated

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm
from typer import Option

from ..data.formats.writing import check_destination
from ..data.reader import PAIR_COLUMNS, THREAD_COLUMNS, Reader
from ..data.table import Table
from ..inference.tables import score_tables, write_predictions
from ..models.errors import InputError
from .inputs import columns_of, source_of, tell_thread_order
from .loading import matcher_of
from .options import DataOptions, ModelOptions, OrderColumn, Split, Threads

logger = logging.getLogger(__name__)


def predict(
    *,
    data: DataOptions,
    split: Split = None,
    output: Annotated[
        Path, Option(metavar="FILE", help="A .csv, .tsv, .xlsx, .json, .jsonl or .parquet file.")
    ],
    threads: Threads = False,
    order_column: OrderColumn = None,
    model: ModelOptions,
    launched: Annotated[bool, Option(hidden=True)] = False,  # by scripts/predict.py
) -> None:
    _check_output(Path(data.source), output)
    tell_thread_order(threads, order_column)
    source = source_of(data, columns_of(data, order=order_column), split)
    reader = Reader(source, THREAD_COLUMNS if threads else PAIR_COLUMNS)
    tables = reader.tables()
    # A wrong column is reported before the model loads. The iterator then lets the block go.
    tables = chain(iter([next(tables)]), tables)

    share, group = (0, 1), None
    if launched:
        from ..processes import processes

        group = processes()
        share = group.process_index, group.num_processes
        model = replace(model, device=str(group.device) if model.backend == "torch" else "cpu")
    is_first = share[0] == 0
    if is_first:
        reader.tell_columns()
    matcher = matcher_of(model)
    gc.freeze()  # The libraries' objects would make every full collection a long pause.
    with logging_redirect_tqdm(), tqdm(desc="Scoring", unit=" pairs", disable=not is_first) as bar:

        def counted() -> Iterator[Table]:
            """The total is estimated from how much of the source the pairs so far took."""
            pairs = 0
            for table in tables:
                pairs += len(table)
                bar.total = round(pairs / source.share_read(pairs))
                yield table
            bar.total = pairs

        scores = score_tables(matcher, counted(), threads, share, bar.update)
    if group is not None:
        from ..processes import end_processes, summed

        scores = replace(
            scores, probabilities=summed(scores.probabilities), roles=summed(scores.roles)
        )
        end_processes()
    if not is_first:
        return
    write_predictions(reader, matcher, scores, output)
    unscored = len(scores.reasons)
    print(
        f"Wrote {len(scores.probabilities) - unscored:,} scored pairs to {output}.", file=sys.stderr
    )
    if unscored:
        logger.warning(
            "Pairs with no score, as the model cannot read their question: %s. The reason column "
            "says why, and --any-language skips the check.",
            f"{unscored:,}",
        )


def _check_output(source: Path, output: Path) -> None:
    check_destination(output)
    if source.exists() and output.exists():
        inside = source.resolve() in output.resolve().parents
        if inside or output.samefile(source):
            raise InputError(f"{output} is part of the input. Choose another --output.")
    folder = next(parent for parent in output.resolve().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise PermissionError(f"Cannot write in {folder}.")
