"""A sheet's merged cells. The file has their value only in the first row."""

import re
from collections import defaultdict
from typing import IO

from openpyxl.utils import column_index_from_string

from .blocks import Cell

_TAG = re.compile(
    rb"<(?:\w{1,40}:)?mergeCell\s[^<>]{0,200}?ref\s*=\s*[\"']"
    rb"\$?([A-Z]{1,3})\$?(\d{1,9}):\$?[A-Z]{1,3}\$?(\d{1,9})"
)
_LONGEST_TAG = 400  # bytes
_PIECE = 1 << 20  # bytes


class MergedCells:
    """Carries each range's value down its first column, as the rows pass in their order.

    A value is not carried sideways: a heading across the table is not a question and its reply.
    """

    def __init__(self, sheet_xml: IO[bytes]) -> None:
        # By a range's first line: its column, counted from 0, and its last line.
        self._starting: dict[int, dict[int, int]] = defaultdict(dict)
        self._open: dict[int, tuple[int, Cell]] = {}  # by column: the last line, and the value
        # The ranges stand after the rows, and openpyxl drops them when it streams. Searching the
        # bytes is far quicker than parsing them twice.
        text = b""
        for piece in iter(lambda: sheet_xml.read(_PIECE), b""):
            text = text[-_LONGEST_TAG:] + piece
            if b"mergeCell" in text:
                for letters, first, last in _TAG.findall(text):
                    if int(last) > int(first):
                        column = column_index_from_string(letters.decode()) - 1
                        self._starting[int(first)][column] = int(last)

    def note(self, line: int, values: dict[int, Cell]) -> None:
        """Remember the values, given by column, of the ranges that start on this line."""
        for column, last in self._starting.pop(line, {}).items():
            self._open[column] = last, values.get(column, "")

    def carried(self, line: int) -> dict[int, Cell]:
        """What the ranges that reach this line hold, by column."""
        if not self._open:
            return {}
        self._open = {column: held for column, held in self._open.items() if held[0] >= line}
        return {column: value for column, (_, value) in self._open.items()}

    def close_all(self) -> None:
        """End the ranges that are open, so that no title or header reaches the rows."""
        self._open.clear()
