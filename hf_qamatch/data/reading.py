"""Users' files, read as columns of the values that they hold: no cell's type is guessed."""

import csv
import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from .sources import File, file_format, open_bytes, read_lines

Cells = dict[str, list[Any]]  # each column's values, by its name
FORMATS = (".csv", ".tsv", ".json", ".jsonl", ".parquet")

csv.field_size_limit(2**31 - 1)  # An overlong text is refused later, with its row.


class ArrowColumn(list[Any]):
    """A Parquet column's values, with the column itself so that it is written back unchanged."""

    def __init__(self, source: Any) -> None:
        super().__init__(source.to_pylist())
        self.source = source


def read_cells(file: File) -> Cells:
    match file_format(file):
        case ".csv" | ".tsv":
            return _read_delimited(file)
        case ".json":
            return _from_records(_parse_json("".join(read_lines(file)), file, 1), file)
        case ".jsonl":
            return _from_records(list(read_json_lines(file)), file)
        case ".parquet":
            from pyarrow import parquet

            with open_bytes(file) as stream:
                table = parquet.read_table(stream)
            return {name: ArrowColumn(table[name]) for name in table.column_names}
    raise ValueError(f"{file.name} is not a table: use one of {', '.join(FORMATS)}.")


def read_json_lines(file: File) -> Iterator[Any]:
    for number, line in enumerate(read_lines(file), start=1):
        if line.strip():
            yield _parse_json(line.rstrip(), file, number)


def _parse_json(text: str, file: File, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise ValueError(f"{file.name}, line {line}: not valid JSON ({error.msg}).") from None


def _from_records(records: Any, file: File) -> Cells:
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise ValueError(f"{file.name} must hold one JSON object for each pair.")
    if not records:
        raise ValueError(f"{file.name} is empty.")
    names = dict.fromkeys(name for record in records for name in record)
    return {name: [record.get(name) for record in records] for name in names}


def _read_delimited(file: File) -> Cells:
    lines = list(read_lines(file))
    header = next((line for line in lines if line.strip()), None)
    if header is None:
        raise ValueError(f"{file.name} is empty.")
    delimiter = max("\t,;|", key=lambda mark: len(next(csv.reader([header], delimiter=mark))))
    if delimiter != "\t":
        spaced = header.count(delimiter) == header.count(f"{delimiter} ")  # typed as "a, b, c"
        return _to_cells(_split(lines, file, delimiter, skipinitialspace=spaced), file)

    # Spreadsheets quote a TSV's fields; most other programs do not, and their quotes are text.
    plain = _split(lines, file, delimiter, quoting=csv.QUOTE_NONE)
    try:
        quoted = _split(lines, file, delimiter)
    except ValueError:
        return _to_cells(plain, file)
    if len(quoted) < len(plain) and _same_width(plain) and _same_width(quoted):
        line = max(number for number in quoted if number < min(plain.keys() - quoted.keys()))
        raise ValueError(
            f"{file.name}, line {line}: a quote either is text, or opens a field that goes on to "
            "the next line. Both readings fit, so save the table as CSV or JSON Lines."
        )
    return _to_cells(quoted if _same_width(quoted) else plain, file)


def _same_width(rows: dict[int, list[str]]) -> bool:
    return len({len(row) for row in rows.values()}) == 1


def _split(lines: list[str], file: File, delimiter: str, **dialect: Any) -> dict[int, list[str]]:
    """The rows that are not blank, by the number of their first line."""
    reader = csv.reader(lines, delimiter=delimiter, strict=True, **dialect)
    rows, line = {}, 1
    try:
        for row in reader:
            if any(cell.strip() for cell in row):
                rows[line] = row
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{file.name}, line {line}: a quote is out of place ({error}).") from None
    return rows


def _to_cells(rows: dict[int, list[str]], file: File) -> Cells:
    if not rows:
        raise ValueError(f"{file.name} is empty.")
    header_line = min(rows)
    header = rows.pop(header_line)
    for line, row in rows.items():
        if len(row) < len(header) or any(row[len(header) :]):
            raise ValueError(
                f"{file.name}, line {line}: {len(row)} fields, but the header on line "
                f"{header_line} has {len(header)}. The header must be the first row, and text "
                "that holds the separator must be in quotes."
            )
    columns = [(name, [row[i] for row in rows.values()]) for i, name in enumerate(header)]
    columns = [(name, values) for name, values in columns if name or any(values)]
    for name, count in Counter(name for name, _ in columns).items():
        if count > 1:
            raise ValueError(
                f"{file.name}: line {header_line} has {count} columns named {name!r}. "
                "The first row must be the header, with one name for each column."
            )
    return dict(columns)
