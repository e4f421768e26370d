"""Rows that hold a question with a list of replies, unfolded into one row for each pair."""

from itertools import chain, repeat
from typing import Any

from .blocks import Cells
from .columns import Columns, find_column

# What a reply's own keys are called once it has a row.
REPLY_KEYS = {"author": "answer_author", "user": "answer_author", "id": "answer_id"}
TEXT_KEYS = ("text", "body", "content")


def replies_column(cells: Cells, columns: Columns) -> str | None:
    """The column of answers, if it holds lists."""
    name = find_column(cells, "answer", columns.answer) or find_column(cells, "replies")
    return name if name and any(isinstance(value, list) for value in cells[name]) else None


def unfold(cells: Cells, name: str, first_row: int) -> tuple[Cells, list[int]]:
    """The pairs, and how many each row gave. Lists as long as the replies unfold too."""
    replies: list[Any] = [[] if value is None else value for value in cells[name]]
    for row, value in enumerate(replies, start=first_row):
        if not isinstance(value, list):
            raise ValueError(f"Row {row} must have a list of replies, as the other rows do.")
    counts = list(map(len, replies))
    label = find_column(cells, "label")

    pairs: Cells = {}
    for column, values in cells.items():
        fits = [isinstance(v, list) and len(v) == n for v, n in zip(values, counts, strict=True)]
        odd = [row for row, fit in enumerate(fits) if counts[row] and not fit]
        if odd and column == label:
            raise ValueError(f"Row {first_row + odd[0]} must have one label for each reply.")
        parts = map(repeat, values, counts) if odd else (value or () for value in values)
        pairs[column if odd or column != "authors" else "answer_author"] = [*chain(*parts)]
    if author := find_column(pairs, "author"):  # The row's own author is the one who asked.
        pairs.setdefault("question_author", pairs.pop(author))
    if any(isinstance(reply, dict) for reply in pairs[name]):
        pairs |= _reply_fields(pairs.pop(name), name)
    if find_column(pairs, "question_id") is None:  # A row is a thread.
        pairs["question_id"] = [
            f"row {row}" for row, count in enumerate(counts, first_row) for _ in range(count)
        ]
    return pairs, counts


def reply_texts(replies: Any) -> list[str]:
    """The texts in a cell that holds a list of replies."""
    if not isinstance(replies, list) or not replies:
        return []
    return [text for text in _reply_fields(replies, "answer")["answer"] if isinstance(text, str)]


def _reply_fields(replies: list[Any], name: str) -> Cells:
    records = [reply if isinstance(reply, dict) else {"text": reply} for reply in replies]
    keys = dict.fromkeys(key for record in records for key in record)
    texts = (find_column(keys, "answer", key) for key in (None, *TEXT_KEYS))
    if (text := next(filter(None, texts), None)) is None:
        raise ValueError(f"The replies have no text: name one of their keys {[*keys]} 'answer'.")
    names = REPLY_KEYS | {text: name}
    return {names.get(key, key): [record.get(key) for record in records] for key in keys}
