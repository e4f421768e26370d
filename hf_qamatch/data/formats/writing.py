"""Tables written for users, block by block. A file appears whole or not at all."""

import csv
import gzip
import json
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from datetime import date, time
from math import isfinite
from pathlib import Path
from typing import IO, Any

from ...files import replacing
from ...models.errors import InputError
from ..sources import file_format
from .blocks import Cells
from .reading import FORMATS

Blocks = Callable[[], Iterable[Cells]]  # Each call starts from the first block.

_FORMULA = re.compile(r"(?![-+]?[\d.,]+(?:[eE][-+]?\d+)?\Z)[=+\-@\t\r]")
_to_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def as_text_cell(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(value, str):
        return f"'{value}" if value[:1] in "=+-@\t\r" and _FORMULA.match(value) else value
    return _to_json(value) if isinstance(value, dict | list) else value


def check_destination(path: Path) -> None:
    packed_twice = path.name.lower().endswith((".xlsx.gz", ".parquet.gz"))
    if file_format(path) not in FORMATS or packed_twice:
        raise InputError(f"Cannot write {path.name}: use one of {', '.join(FORMATS)}.")
    if path.is_dir():
        raise IsADirectoryError(f"Cannot write {path}: it is a folder.")


def write_blocks(blocks: Blocks, path: Path, byte_order_mark: bool = False) -> None:
    """Write a table in the format that the path's ending names.

    Only CSV and TSV take a `byte_order_mark`. How many of their cells had to change is logged.
    """
    check_destination(path)
    ending = file_format(path)
    with replacing(path) as partial:
        if ending == ".parquet":
            _write_parquet(blocks, partial)
        elif ending == ".xlsx":
            _write_workbook(blocks, partial)
        else:
            opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
            with opener(
                partial, "wt", encoding="utf-8", errors="backslashreplace", newline=""
            ) as file:
                write = _write_records if ending in (".json", ".jsonl") else _write_delimited
                if byte_order_mark and write is _write_delimited:
                    file.write("\ufeff")
                write(blocks, file, ending)


def _write_delimited(blocks: Blocks, file: IO[str], ending: str) -> None:
    writer = csv.writer(file, delimiter="," if ending == ".csv" else "\t")
    for number, cells in enumerate(blocks()):
        if number == 0:
            writer.writerow(map(as_text_cell, cells))
        writer.writerows(
            zip(*(map(as_text_cell, values) for values in cells.values()), strict=True)
        )


def _write_records(blocks: Blocks, file: IO[str], ending: str) -> None:
    start, between, end = ("[\n", ",\n", "\n]\n") if ending == ".json" else ("", "\n", "\n")
    file.write(start)
    separator = ""
    for cells in blocks():
        for row in zip(*cells.values(), strict=True):
            file.write(separator + _to_json(dict(zip(cells, row, strict=True))))
            separator = between
    file.write(end)


def _write_parquet(blocks: Blocks, path: Path) -> None:
    import pyarrow.parquet

    def tables() -> Iterator[Any]:
        for cells in blocks():
            yield pyarrow.table({name: _one_type(values) for name, values in cells.items()})

    try:  # A column's type can show only in a late block.
        schemas = [table.schema for table in tables()]
        schema = pyarrow.unify_schemas(schemas, promote_options="permissive")
        with pyarrow.parquet.ParquetWriter(path, schema) as writer:
            for table in tables():
                writer.write_table(table.cast(schema))
    except (pyarrow.ArrowException, OverflowError) as error:
        raise InputError(f"A column does not fit Parquet ({error}). Write .jsonl.") from None


def _one_type(values: list[Any]) -> Any:
    """A Parquet column. Among numbers or times a blank is null, and other text makes all text."""
    if hasattr(values, "source"):
        return values.source
    if all(isinstance(value, str | None) for value in values):
        return values
    if any(isinstance(value, str) and value for value in values):
        return [None if value is None else str(value) for value in values]
    return [None if value == "" else value for value in values]


def _write_workbook(blocks: Blocks, path: Path) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    def rows() -> Iterator[Iterable[Any]]:
        for number, cells in enumerate(blocks()):
            yield from [cells] if number == 0 else []
            yield from zip(*cells.values(), strict=True)

    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    try:
        with (
            tempfile.TemporaryDirectory() as scratch,
            Workbook(str(path), options | {"tmpdir": scratch, "use_zip64": True}) as book,
        ):
            sheet = book.add_worksheet()
            for row, values in enumerate(rows()):
                if any(_write_cell(sheet, row, i, value) for i, value in enumerate(values)):
                    raise InputError(
                        f"Row {row} does not fit a workbook, which holds 1,048,575 rows and 32,767 "
                        "characters a cell. Write .csv."
                    )
    except FileCreateError as error:
        raise OSError(str(error)) from None


def _write_cell(sheet: Any, row: int, column: int, value: Any) -> int:
    """Non-zero if it does not fit. Text is written as text, so that none becomes a formula."""
    if value is None or value == "":
        return 0
    exact_number = isinstance(value, float) and isfinite(value)
    exact_number |= isinstance(value, int) and abs(value) < 10**15
    if exact_number or (isinstance(value, date | time) and not getattr(value, "tzinfo", None)):
        return sheet.write(row, column, value)
    text = _to_json(value) if isinstance(value, dict | list) else str(value)
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for markup.
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text)
