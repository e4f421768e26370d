"""Users' files, read as columns of the values that they hold: no cell's type is guessed."""

import codecs
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO, Any

from ...models.errors import InputError
from ..columns import Columns
from ..sources import File, decode_lines, file_format, open_bytes, read_lines
from .bad_rows import BadRows
from .blocks import BLOCK_ROWS, Block, Cells, under_header
from .delimited import Delimited
from .records import Record, json_array, json_lines, record_blocks

FORMATS = (".csv", ".tsv", ".txt", ".xlsx", ".json", ".jsonl", ".parquet")


class ArrowColumn(list[Any]):
    """A Parquet column's values, with the column itself so that it is written back unchanged."""

    def __init__(self, source: Any) -> None:
        super().__init__(source.to_pylist())
        self.source = source


@dataclass
class TableFile:
    """A file that can be read from its start, block by block, any number of times."""

    file: File
    columns: Columns = field(default_factory=Columns)
    encoding: str | None = None
    sheet: str | None = None
    skip_bad_rows: bool = False
    bytes_read: int = field(default=0, init=False)  # by the reading that is under way

    @cached_property
    def bad_rows(self) -> BadRows:
        """Later checks of this file's rows can add to it. A finished reading reports it."""
        return BadRows(self.skip_bad_rows)

    @property
    def byte_order_mark(self) -> bool:
        """Whether a CSV made from this file should have one, which Excel needs to read UTF-8.

        It should if this file has one, or is a workbook, or is in another encoding.
        """
        if file_format(self.file) == ".xlsx":
            return True
        if self.encoding and codecs.lookup(self.encoding).name not in ("utf-8", "utf-8-sig"):
            return True
        with open_bytes(self.file) as stream:
            return stream.read(3) == codecs.BOM_UTF8

    def blocks(self) -> Iterator[Block]:
        with open_bytes(self.file) as stream:
            for block in self._blocks(stream):
                self.bytes_read = getattr(stream, "fileobj", stream).tell()
                yield block
        self.bad_rows.report()

    def whole(self) -> Block:
        first, *rest = self.blocks()
        cells = {name: list(values) for name, values in first.cells.items()}
        lines = first.lines and list(first.lines)
        for block in rest:
            for name, values in block.cells.items():
                cells[name] += values
            if lines and block.lines:
                lines += block.lines
        return Block(cells, lines, first.classes)

    def _blocks(self, stream: Any) -> Iterator[Block]:
        name = self.file.name
        match file_format(self.file):
            case ".csv" | ".tsv" | ".txt":
                lines = decode_lines(stream, name, self.encoding)
                return under_header(self._delimited.rows(lines), name)
            case ".xlsx":
                from .workbook import workbook_rows

                return under_header(workbook_rows(stream, name, self.columns, self.sheet), name)
            case ".json" | ".jsonl":
                return record_blocks(self._records(stream), self._record_names)
            case ".parquet":
                return _parquet_blocks(stream, name)
        raise InputError(f"{name} is not a table: use one of {', '.join(FORMATS)}.")

    @cached_property
    def _delimited(self) -> Delimited:
        return Delimited(self.file, self.columns, self.encoding)

    @cached_property
    def _record_names(self) -> list[str]:
        """Every key that any record has."""
        names: dict[str, Any] = {}
        with open_bytes(self.file) as stream:
            for _, record in self._records(stream):
                names.update(record)
        if not names:
            raise InputError(f"{self.file.name} is empty.")
        return list(names)

    def _records(self, stream: Any) -> Iterator[Record]:
        # `datasets` and pandas write JSON Lines under either ending.
        start = next(filter(str.strip, read_lines(self.file, self.encoding, in_pieces=True)), "")
        if start.lstrip().partition("\n")[0].strip() == "{":
            raise InputError(
                f"{self.file.name} must be a list of objects, or have one on each line."
            )
        is_array = start.lstrip().startswith("[")
        text = decode_lines(stream, self.file.name, self.encoding, in_pieces=is_array)
        return (json_array if is_array else json_lines)(text, self.file.name)


def _parquet_blocks(stream: IO[bytes], file: str) -> Iterator[Block]:
    from pyarrow import ArrowException, parquet

    try:
        source = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        # `datasets` stores a ClassLabel as numbers, and its names here.
        about = json.loads((source.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
        features = about.get("info", {}).get("features", {}).items()
        classes = {n: f["names"] for n, f in features if isinstance(f, dict) and "names" in f}
        batches = source.iter_batches(BLOCK_ROWS, use_threads=False)
        for batch in batches if source.metadata.num_rows else [source.read()]:
            cells: Cells = {name: ArrowColumn(batch[name]) for name in batch.column_names}
            yield Block(cells, classes=classes)
    except ArrowException as error:
        raise InputError(f"{file} is not a whole Parquet file ({error}).") from None
