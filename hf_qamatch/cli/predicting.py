"""predict."""

import gc
import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from tqdm import tqdm
from typer import Option

from ..data.formats.blocks import Block
from ..data.formats.reading import TableFile
from ..data.formats.writing import check_destination
from ..data.loading import is_users_file
from ..data.table import Table
from ..inference.tables import as_tables, score_tables, write_predictions
from ..models.errors import InputError
from .inputs import columns_of, table_of, tell_thread_order
from .loading import matcher_of
from .options import DataOptions, ModelOptions, OrderColumn, Split, Threads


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
    columns, source = columns_of(data, order=order_column), Path(data.source)
    blocks: Any
    if is_users_file(source) and data.corpus is None and split in (None, "train"):
        file = TableFile(source, columns, data.encoding, data.sheet)
        blocks, tables = file.blocks, as_tables(file.blocks(), columns)
    else:
        file, table = None, table_of(data, columns, split)
        blocks, tables = lambda: [Block(table.cells)], iter([table])
    first = next(tables)
    first.pairs  # noqa: B018  # A wrong column is reported before the wait for a model.

    share, group = (0, 1), None
    if launched:
        from ..processes import processes

        group = processes()
        share = group.process_index, group.num_processes
        model = replace(model, device=str(group.device) if model.backend == "torch" else "cpu")
    matcher = matcher_of(model)
    gc.freeze()  # The libraries' objects would make every full collection a long pause.
    with tqdm(desc="Scoring", unit=" pairs", disable=share[0] > 0) as bar:

        def counted() -> Iterator[Table]:
            """The total is estimated from how much of the file the pairs so far took."""
            pairs = 0
            for each in chain([first], tables):
                pairs += len(each)
                read = min(1, file.bytes_read / source.stat().st_size) if file else 1
                bar.total = round(pairs / read)
                yield each
            bar.total = pairs

        probabilities = score_tables(matcher, counted(), threads, share, bar.update)
    if group is not None:
        from ..processes import end_processes, summed

        probabilities = summed(probabilities)
        end_processes()
    if share[0] == 0:
        write_predictions(blocks, columns, matcher, probabilities, output)
        print(f"Wrote {len(probabilities):,} scored pairs to {output}.", file=sys.stderr)


def _check_output(source: Path, output: Path) -> None:
    check_destination(output)
    if source.exists() and output.exists():
        inside = source.resolve() in output.resolve().parents
        if inside or output.samefile(source):
            raise InputError(f"{output} is part of the input. Choose another --output.")
    folder = next(parent for parent in output.resolve().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise PermissionError(f"Cannot write in {folder}.")
