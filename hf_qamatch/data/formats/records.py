"""JSON and JSON Lines: one object for each row."""

import json
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import chain, repeat
from typing import Any

from ...models.errors import InputError
from .blocks import Block, in_blocks

Record = tuple[int, dict[str, Any]]  # with its line; zero in a JSON array


def json_lines(lines: Iterable[str], file: str) -> Iterator[Record]:
    for number, line in enumerate(lines, start=1):
        if line.strip():
            try:
                yield number, _checked(json.loads(line), file)
            except (json.JSONDecodeError, RecursionError) as error:
                cause = getattr(error, "msg", "nested too deeply")
                raise InputError(f"{file}, line {number}: not valid JSON ({cause}).") from None


def json_array(pieces: Iterator[str], file: str) -> Iterator[Record]:
    """The objects of an array, from its text in pieces of any size."""
    import ijson

    found = ijson.sendable_list()
    parser = ijson.items_coro(found, "item")
    try:
        for piece in chain(pieces, [None]):
            parser.close() if piece is None else parser.send(piece.encode())
            yield from zip(repeat(0), (_checked(_with_floats(item), file) for item in found))
            found.clear()
    except (ijson.JSONError, RecursionError) as error:
        raise InputError(f"{file} is not valid JSON ({str(error).splitlines()[0]}).") from None


def record_blocks(records: Iterable[Record], names: list[str]) -> Iterator[Block]:
    for block in in_blocks((line, [*map(record.get, names)]) for line, record in records):
        cells = {name: [row[i] for _, row in block] for i, name in enumerate(names)}
        yield Block(cells, [line for line, _ in block] if block[0][0] else None)


def _checked(record: Any, file: str) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise InputError(f"{file} must hold one JSON object for each row.")
    return record


def _with_floats(value: Any) -> Any:
    """ijson gives decimals; asked for floats, it refuses ids beyond 64 bits."""
    if isinstance(value, dict):
        return {key: _with_floats(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_with_floats, value))
    return float(value) if isinstance(value, Decimal) else value
