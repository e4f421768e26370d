"""Rows that hold a question with a list of replies, unfolded into one row for each pair."""

from collections.abc import Collection
from itertools import chain, repeat
from typing import Any

from ..models.errors import InputError
from .columns import Columns, find_column, plain_name
from .formats.blocks import Cells

AUTHOR_KEYS = ("author", "user")
TEXT_KEYS = ("text", "body", "content")


class RowNumber(str):
    """The question id of a row that has none. It means nothing outside its own file."""


def replies_column(cells: Cells, columns: Columns) -> str | None:
    """The column of answers, if it holds lists."""
    name = find_column(cells, "answer", columns.answer)
    if name is None or (columns.answer is None and plain_name(name) == "comment"):  # or a note
        name = find_column(cells, "replies") or name
    return name if name and any(isinstance(value, list) for value in cells[name]) else None


def unfold(cells: Cells, name: str, columns: Columns, first_row: int) -> tuple[Cells, list[int]]:
    """The pairs, and how many each row gave. Lists as long as the replies unfold too."""
    replies: list[Any] = [[] if value is None else value for value in cells[name]]
    for row, value in enumerate(replies, start=first_row):
        if not isinstance(value, list):
            raise InputError(f"Row {row} must have a list of replies, as the other rows do.")
    counts = list(map(len, replies))
    label, authors = find_column(cells, "label", columns.label), find_column(cells, "authors")
    in_objects = any(isinstance(reply, dict) for reply in chain(*replies))

    pairs: Cells = {}
    for column, values in cells.items():
        if column == authors:
            values = [value or [None] * n for value, n in zip(values, counts, strict=True)]
        fits = [isinstance(v, list) and len(v) == n for v, n in zip(values, counts, strict=True)]
        odd = [row for row, fit in enumerate(fits) if counts[row] and not fit]
        if odd and (column == authors or (column == label and not in_objects)):
            what = "label" if column == label else "author"
            raise InputError(f"Row {first_row + odd[0]} must have one {what} for each reply.")
        parts = (
            map(repeat, values, counts)
            if odd
            else (v if n else () for v, n in zip(values, counts, strict=True))
        )
        pairs["answer_author" if column == authors else column] = [*chain(*parts)]
    if asker := _first_of(pairs, "author", AUTHOR_KEYS):  # The row's own author is who asked.
        pairs.setdefault("question_author", pairs.pop(asker))
    if in_objects:
        own = {name, find_column(pairs, "question"), find_column(pairs, "question_id")}
        own |= {find_column(pairs, "question", each) for each in columns.question}
        pairs |= _reply_fields(pairs.pop(name), name, own)
    if find_column(pairs, "question_id") is None:  # A row is a thread.
        numbers = (RowNumber(f"row {row}") for row in range(first_row, first_row + len(counts)))
        pairs["question_id"] = [*chain(*map(repeat, numbers, counts))]
    return pairs, counts


def reply_texts(replies: Any) -> list[str]:
    """The texts in a cell that holds a list of replies."""
    if not isinstance(replies, list) or not replies:
        return []
    texts = _reply_fields(replies, "answer", {"answer"})["answer"]
    return [text for text in texts if isinstance(text, str)]


def _reply_fields(replies: list[Any], name: str, taken: Collection[str | None]) -> Cells:
    """The replies' keys as columns. Their text is called `name`, and none gets a `taken` name."""
    keys = dict.fromkeys(key for reply in replies if isinstance(reply, dict) for key in reply)
    if (text := _first_of(keys or ["text"], "answer", (None, *TEXT_KEYS))) is None:
        raise InputError(f"The replies have no text: name one of their keys {[*keys]} 'answer'.")
    records = [reply if isinstance(reply, dict) else {text: reply} for reply in replies]
    inner = find_column(keys, "replies") or ""
    if any(isinstance(found := record.get(inner), list) and found for record in records):
        raise InputError(f"Some replies have {inner!r} of their own. Put them all in one list.")
    names = {key: f"reply {key}" if key in taken else key for key in keys}
    names |= {"id": "answer_id"} if "id" in keys else {}
    names |= {author: "answer_author"} if (author := _first_of(keys, "author", AUTHOR_KEYS)) else {}
    return {
        new: [record.get(key) for record in records] for key, new in (names | {text: name}).items()
    }


def _first_of(names: Collection[str], role: str, wanted: tuple[str | None, ...]) -> str | None:
    return next(filter(None, (find_column(names, role, each) for each in wanted)), None)
