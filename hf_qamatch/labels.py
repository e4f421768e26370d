"""Labels are matched by name, never by position."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np

from .models.batching import Ints
from .models.errors import InputError

POSITIVE_NAMES = {"good", "matching"}
BETTER = re.compile(r"\b(very good|better|best|excellent|great|perfect|exact)")
POSITIVE_OF_TWO = {
    "1": "0|-1",
    "true": "false",
    "yes": "no",
    "y": "n",
    "是": "否",
    "accepted": "rejected|not.accepted",
    "correct": "wrong|incorrect",
    "helpful": "unhelpful|not.helpful",
    "match": "mismatch|no[nt]?.match",
    "pass": "fail",
    "relevant": "irrelevant|no[nt].relevant",
}


def identifier(value: object) -> str | None:
    """A cell as text to compare, or None if it is empty. The number 1.0 is "1"."""
    if isinstance(value, float) and (value != value or value.is_integer()):
        value = None if value != value else int(value)
    return None if value is None else str(value).strip() or None


def label_name(value: object) -> str | None:
    """A cell's label, or None if it has none. The text "1.0", as pandas writes it, is "1" too."""
    name = identifier(value)
    return name and re.sub(r"^(-?\d+)\.0+$", r"\1", unicodedata.normalize("NFKC", name))


def distinct_labels(names: Sequence[str]) -> list[str]:
    """Each label once, in its first spelling, sorted without regard to case."""
    spellings = {name.casefold(): name for name in reversed(names)}
    return [spellings[key] for key in sorted(spellings)]


def label_ids(
    names: Sequence[str], labels: Sequence[str], place: Callable[[int], object] = lambda i: i + 1
) -> Ints:
    """Each name's index among `labels`, whatever its case."""
    index = {label.casefold(): i for i, label in enumerate(labels)}
    for row, name in enumerate(names):
        if name.casefold() not in index:
            raise InputError(
                f"Row {place(row)} has the label {name!r}, "
                f"which is not one of: {', '.join(labels)}."
            )
    return np.array([index[name.casefold()] for name in names], np.int64)


def positive_label(labels: Sequence[str], asked: str | None = None) -> str | None:
    """The label that means "answers the question": `asked`, or else one that plainly does."""
    spellings = {label.casefold(): label for label in labels}
    if asked is not None:
        if asked.casefold() not in spellings:
            raise InputError(f"The positive label {asked!r} is not one of: {', '.join(labels)}.")
        return spellings[asked.casefold()]
    plain = [
        label
        for key, label in spellings.items()
        if (key in POSITIVE_NAMES and not any(map(BETTER.search, spellings)))
        or (key in POSITIVE_OF_TWO and all(map(_opposite(key), spellings.keys() - {key})))
    ]
    return plain[0] if len(plain) == 1 else None


def _opposite(name: str) -> Callable[[str], object]:
    return re.compile(POSITIVE_OF_TWO[name]).fullmatch
