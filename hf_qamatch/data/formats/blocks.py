"""A table arrives in blocks of rows, so that a file of any length fits in memory."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...models.errors import InputError

Cells = dict[str, list[Any]]  # each column's values, by its name
NumberedRow = tuple[int, Sequence[Any]]  # the line that it starts on, and its cells

BLOCK_ROWS = 16_384
BLOCK_CHARACTERS = 16_000_000
TITLE_ROWS = 20  # The header is looked for in this many rows.


@dataclass(frozen=True)
class Block:
    cells: Cells
    lines: list[int] | None = None  # where each row stands in its file
    classes: dict[str, list[str]] = field(default_factory=dict)  # what a column's numbers stand for


class Uncomputed(str):
    """A workbook's formula that was saved without its result."""


def in_blocks(rows: Iterable[NumberedRow]) -> Iterator[list[NumberedRow]]:
    block, characters = [], 0
    for row in rows:
        block.append(row)
        for cell in row[1]:
            characters += len(cell if type(cell) is str else repr(cell))
        if len(block) == BLOCK_ROWS or characters > BLOCK_CHARACTERS:
            yield block
            block, characters = [], 0
    if block:
        yield block


def under_header(rows: Iterator[NumberedRow], file: str) -> Iterator[Block]:
    """Rows of equal width as columns. The first row is the header."""
    header_line, header = next(rows, (0, ()))
    if not header:
        raise InputError(f"{file} is empty.")
    for name, count in Counter(filter(None, header)).items():
        if count > 1:
            raise InputError(
                f"{file}: line {header_line} has {count} columns named {name!r}. "
                "The header must have one name for each column."
            )
    # Exports that were pasted together repeat the header.
    body = in_blocks(row for row in rows if row[1] != header)
    first = next(body, [])
    # A column with no name is kept if it holds anything, as pandas' index does.
    kept: dict[int, str] = {}
    for i, name in enumerate(header):
        if name or any(row[i] not in ("", None) for _, row in first):
            kept[i] = name if name or "" not in kept.values() else f"column {i + 1}"
    dropped = set(range(len(header))) - kept.keys()

    def columns(block: list[NumberedRow]) -> Block:
        for line, row in block if dropped else ():
            if any(row[i] not in ("", None) for i in dropped):
                raise InputError(f"{file}, line {line}: a cell stands in a column with no name.")
        cells = {name: [row[i] for _, row in block] for i, name in kept.items()}
        return Block(cells, [line for line, _ in block])

    yield columns(first)
    yield from map(columns, body)
