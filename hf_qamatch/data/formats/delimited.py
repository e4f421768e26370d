"""CSV and TSV files. Every cell stays the text that it is."""

import csv
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

from ...models.errors import InputError
from ..columns import Columns
from ..sources import MAX_LINE, File, read_lines
from .blocks import TITLE_ROWS, NumberedRow

csv.field_size_limit(MAX_LINE)  # An overlong text is refused later, with its row.


class Delimited:
    """Finds a file's header, separator and quoting, and then reads its rows any number of times."""

    def __init__(self, file: File, columns: Columns, encoding: str | None) -> None:
        self.file, self.encoding = file, encoding
        self.header_line, header, delimiter = self._find_header(columns)
        self.dialect: dict[str, Any] = {"delimiter": delimiter}
        if delimiter != "\t":  # typed as "a, b, c"
            self.dialect["skipinitialspace"] = header.count(delimiter) == header.count(
                f"{delimiter} "
            )
        elif not self._is_quoted():
            self.dialect["quoting"] = csv.QUOTE_NONE

    def rows(self, lines: Iterator[str]) -> Iterator[NumberedRow]:
        """The header, and then each row that is not blank."""
        width = 0
        for line, row in self._split(lines):
            width = width or len(row)
            if len(row) != width:
                if len(row) < width or any(row[width:]):
                    raise InputError(
                        f"{self.file.name}, line {line}: {len(row)} fields, but the header on line "
                        f"{self.header_line} has {width}. Text that holds the separator must be "
                        "in quotes."
                    )
                del row[width:]
            yield line, row

    def _lines(self) -> Iterator[str]:
        return read_lines(self.file, self.encoding)

    def _find_header(self, columns: Columns) -> tuple[int, str, str]:
        """The first line with the wanted names; or else, with several cells; or else the first."""
        readings = []
        filled = ((number, line) for number, line in enumerate(self._lines(), 1) if line.strip())
        for number, line in islice(filled, TITLE_ROWS):
            for mark in ",\t;|":
                cells = next(csv.reader([line[:100_000]], delimiter=mark, skipinitialspace=True))
                count = len([cell for cell in cells if cell.strip()])
                fit = columns.are_among(cells), count > 1, -number, count
                readings.append((fit, number, line, mark))
        if not readings:
            raise InputError(f"{self.file.name} is empty.")
        return max(readings, key=lambda reading: reading[0])[1:]

    def _is_quoted(self) -> bool:
        """Spreadsheets quote a TSV's fields. In most other programs' files, a quote is text."""
        if not any('"' in line for line in self._lines()):
            return False
        plain = self._split(self._lines(), quoting=csv.QUOTE_NONE)
        widths: tuple[set[int], set[int]] = set(), set()
        joined = previous = 0  # the first line on which a quoted field goes on to the next
        try:
            for rows in zip_longest(plain, self._split(self._lines())):
                for seen, row in zip(widths, rows, strict=True):
                    seen.update([len(row[1])] if row else [])
                if rows[0] and not joined and (not rows[1] or rows[0][0] < rows[1][0]):
                    joined = previous
                previous = rows[0] and rows[0][0]
        except ValueError:
            return False
        if joined and len(widths[0]) == len(widths[1]) == 1:
            raise InputError(
                f"{self.file.name}, line {joined}: a quote either is text, or opens a field that "
                "goes on to the next line. Both readings fit, so save it as CSV or JSON Lines."
            )
        return len(widths[1]) == 1

    def _split(self, lines: Iterator[str], **changes: Any) -> Iterator[tuple[int, list[str]]]:
        line = self.header_line
        reader = csv.reader(islice(lines, line - 1, None), strict=True, **self.dialect | changes)
        try:
            for row in reader:
                if any(map(str.strip, row)):
                    yield line, row
                line = self.header_line + reader.line_num
        except csv.Error as error:
            raise InputError(
                f"{self.file.name}, line {line}: a quote is out of place ({error})."
            ) from None
