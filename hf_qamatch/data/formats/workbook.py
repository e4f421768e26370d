"""Excel workbooks. A cell keeps its type, except where only its format makes it what it shows."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from itertools import islice
from typing import IO, Any
from xml.etree.ElementTree import ParseError

import openpyxl
from defusedxml import DefusedXmlException
from openpyxl.utils.escape import unescape

from ...models.errors import InputError
from ..columns import Columns
from .blocks import TITLE_ROWS, NumberedRow, Uncomputed

MAX_UNPACKED = 2**31  # bytes
DIGITS_FORMAT = re.compile(r"(0+)(?:\.(0+))?")  # such as 000 for 007, and 0.0 for 1.0
REFERENCE = re.compile(r"=(\$?[A-Z]+\$?\d+\b|[\w.]+[(!])")


def workbook_rows(
    stream: IO[bytes], file: str, columns: Columns, sheet: str | None
) -> Iterator[NumberedRow]:
    """The header, and then each row that is not blank."""
    try:
        if sum(member.file_size for member in zipfile.ZipFile(stream).infolist()) > MAX_UNPACKED:
            raise InputError(f"{file} unpacks to more than 2 GiB. Save the table as CSV.")
        with closing(_open(stream, values=False)) as book:
            sheet, header_line = _find_header(book, file, columns, sheet)
            yield from _rows(stream, book[sheet], header_line, file)
    except (zipfile.BadZipFile, LookupError, ParseError, DefusedXmlException) as error:
        raise InputError(
            f"{file} is not a whole .xlsx workbook ({error}). If it is an .xls file or has a "
            "password, save it again without one, as .xlsx."
        ) from None


def _open(stream: IO[bytes], values: bool) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):  # They are about styles.
            book = openpyxl.load_workbook(stream, True, data_only=values, keep_links=False)
    except ValueError as error:
        raise ParseError(error.__cause__ or error) from error
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs record too few, and rows would be lost.
    return book


def _find_header(book: Any, file: str, columns: Columns, name: str | None) -> tuple[str, int]:
    if name is not None and name not in book.sheetnames:
        raise InputError(f"{file} has no sheet {name!r}, only: {', '.join(book.sheetnames)}.")
    readings = []
    for sheet in [book[name]] if name else book.worksheets:
        for line, row in enumerate(islice(sheet.values, 5 * TITLE_ROWS), start=1):
            if cells := [str(cell) for cell in row if cell is not None]:
                readings.append(((columns.are_among(cells), len(cells) > 1), sheet.title, line))
    if not readings:
        raise InputError(f"{file} is empty.")
    if len(sheets := sorted({title for fit, title, _ in readings if fit[0]})) > 1:
        raise InputError(f"{file} has pairs on several sheets. Choose --sheet from: {sheets}.")
    return max(readings, key=lambda reading: reading[0])[1:]


def _rows(stream: IO[bytes], sheet: Any, header_line: int, file: str) -> Iterator[NumberedRow]:
    # openpyxl gives either the formulas or their results, so these are read only if there are any.
    results = cache(lambda: enumerate(_open(stream, values=True)[sheet.title].rows, start=1))
    width = 0
    for line, cells in islice(enumerate(sheet.rows, start=1), header_line - 1, None):
        row = list(map(_value, cells))
        if formulas := [i for i, cell in enumerate(cells) if cell.data_type == "f"]:
            computed = next(values for number, values in results() if number == line)
            for i in formulas:
                row[i] = _result(str(row[i]), computed[i])
        if not width:
            row = ["" if cell is None else str(cell) for cell in row] + [""] * 8  # for side notes
            width = len(row)
        if any(cell is not None for cell in row[width:]):
            raise InputError(f"{file}, line {line}: a cell stands in a column with no name.")
        if any(cell is not None and str(cell).strip() for cell in row):
            yield (
                line,
                ["" if cell is None else cell for cell in row[:width]] + [""] * (width - len(row)),
            )


def _result(formula: str, saved: Any) -> Any:
    if saved.value not in (None, "#NAME?") or saved.data_type == "str":
        return _value(saved)
    # A reply such as "=)" has no result, and stays as it was typed.
    return Uncomputed(formula) if saved.value is None and REFERENCE.match(formula) else formula


def _value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        return unescape(value)
    if type(value) in (int, float) and (digits := DIGITS_FORMAT.fullmatch(cell.number_format)):
        shown = f"{value:0{len(digits[0])}.{len(digits[2] or '')}f}"
        return shown if shown != str(value) and float(shown) == value else value
    if type(value) in (int, float) and cell.number_format.endswith("%"):
        return f"{100 * value:.13g}%"
    return value
