"""Tables written for users. A file appears whole or not at all."""

import csv
import json
import os
import re
from pathlib import Path
from typing import Any

from .reading import FORMATS, Cells

_FORMULA = re.compile(r"(?![-+]?[\d.,]+(?:[eE][-+]?\d+)?\Z)[=+\-@\t\r]")
_to_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def as_text_cell(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(value, dict | list):
        return _to_json(value)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def check_destination(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise ValueError(f"Cannot write {path.name}: use one of {', '.join(FORMATS)}.")
    if path.is_dir():
        raise IsADirectoryError(f"Cannot write {path}: it is a folder.")


def write_cells(cells: Cells, path: Path) -> None:
    """Write a table in the format that the path's ending names."""
    check_destination(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        _write(cells, partial, path.suffix.lower())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _write(cells: Cells, path: Path, ending: str) -> None:
    if ending == ".parquet":
        import pyarrow.parquet

        columns = {name: getattr(values, "source", values) for name, values in cells.items()}
        try:
            pyarrow.parquet.write_table(pyarrow.table(columns), path)
        except (pyarrow.ArrowException, OverflowError) as error:
            raise ValueError(f"A column does not fit Parquet ({error}). Write .jsonl.") from None
        return
    rows = zip(*cells.values(), strict=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        if ending in (".csv", ".tsv"):
            writer = csv.writer(file, delimiter="," if ending == ".csv" else "\t")
            writer.writerow(map(as_text_cell, cells))
            writer.writerows(map(as_text_cell, row) for row in rows)
            return
        records = (_to_json(dict(zip(cells, row, strict=True))) for row in rows)
        if ending == ".json":
            file.write("[\n" + ",\n".join(records) + "\n]\n")
        else:
            file.writelines(f"{record}\n" for record in records)
