"""The table of pairs that training, prediction and evaluation read."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..labels import identifier, label_name
from ..models.batching import Ints
from ..models.encoding import check_text
from .reading import Cells

USUAL_NAMES = {
    "question": ("question", "query", "premise", "sentence1"),
    "answer": ("answer", "reply", "comment", "hypothesis", "sentence2"),
    "label": ("label", "gold_label"),
}


def join_question(parts: Iterable[str]) -> str:
    """A question from its title and body."""
    return "\n".join(part for part in parts if part)


@dataclass(frozen=True)
class Columns:
    """The columns that a user names. Any that is not named is found by its usual name."""

    question: Sequence[str] = ()  # several are joined, as title and body
    answer: str | None = None
    label: str | None = None


@dataclass(frozen=True)
class Table:
    """Rows as they were given, and checked views of them. Messages count rows from 1."""

    cells: Cells
    columns: Columns = field(default_factory=Columns)
    classes: Sequence[str] | None = None  # the labels in order, where the source lists them

    @classmethod
    def from_dataset(cls, dataset: Any, columns: Columns | None = None) -> "Table":
        """From a `datasets.Dataset`, with each `ClassLabel` turned into its name."""
        cells = dataset.to_dict()
        classes = {n: f.names for n, f in dataset.features.items() if hasattr(f, "names")}
        for name, names in classes.items():
            cells[name] = [None if i is None or i < 0 else names[i] for i in cells[name]]
        table = cls(cells, columns or Columns())
        return replace(table, classes=classes.get(table.find("label", table.columns.label)))

    def __len__(self) -> int:
        return len(next(iter(self.cells.values()), ()))

    def select(self, rows: Ints) -> "Table":
        cells = {name: [values[row] for row in rows] for name, values in self.cells.items()}
        return replace(self, cells=cells)

    def find(self, role: str, named: str | None = None) -> str | None:
        """The column called `named`, or else by a usual name for `role`, in any case."""
        for wanted in [named] if named is not None else USUAL_NAMES.get(role, [role]):
            if wanted in self.cells:
                return wanted
            found = [name for name in self.cells if plain_name(name) == plain_name(wanted)]
            if len(found) > 1:
                raise ValueError(f"The columns {found} could each be the {role}: rename one.")
            if found:
                return found[0]
        return None

    def optional(self, role: str) -> list[Any] | None:
        name = self.find(role)
        return None if name is None else self.cells[name]

    def required(self, role: str, named: str | None) -> list[Any]:
        name = self.find(role, named)
        if name is None:
            raise ValueError(
                f"There is no {named or role!r} column among {list(self.cells)!r:.500}. "
                f"The first row must be the header; name the {role}'s column with --{role}-column."
            )
        return self.cells[name]

    @cached_property
    def questions(self) -> list[str]:
        names: Sequence[str | None] = self.columns.question or [None]
        parts = [self.required("question", name) for name in names]
        if len(parts) == 1:
            return _texts(parts[0], "question")
        # A question may lack its title or its body.
        texts = [_texts(["" if t is None else t for t in part], "question") for part in parts]
        return [join_question(row) for row in zip(*texts, strict=True)]

    @cached_property
    def answers(self) -> list[str]:
        return _texts(self.required("answer", self.columns.answer), "answer")

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return list(zip(self.questions, self.answers, strict=True))

    @cached_property
    def labels(self) -> list[str]:
        """Every row's label, by name."""
        names = []
        for row, value in enumerate(self.required("label", self.columns.label), start=1):
            if (name := label_name(value)) is None:
                raise ValueError(f"Row {row} has no label.")
            names.append(name)
        return names

    @cached_property
    def groups(self) -> Ints:
        """[rows]: a number for each question, known by its id or else by its normalised text."""
        ids = self.optional("question_id") or [None] * len(self)
        normalised = {text: _normalise(text) for text in set(self.questions)}
        numbers: dict[Any, int] = {}
        keys = (
            identifier(question_id) or (normalised[question],)
            for question_id, question in zip(ids, self.questions, strict=True)
        )
        return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def plain_name(name: str) -> str:
    """A column's name as it is compared: case, spaces and underscores do not matter."""
    return re.sub(r"[\s_-]", "", name).casefold()


def _normalise(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _texts(values: list[Any], role: str) -> list[str]:
    for row, value in enumerate(values, start=1):
        check_text(value, f"The {role} in row {row}")
    return values
