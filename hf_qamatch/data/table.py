"""The table of pairs that training, prediction and evaluation read."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from math import isfinite
from typing import Any

import numpy as np

from ..labels import identifier, label_ids, label_name
from ..models.batching import Ints, owners
from ..models.encoding import check_text, is_plain_text
from ..models.errors import InputError
from .columns import Columns, find_column
from .formats.blocks import Block, Cells, Uncomputed
from .nesting import replies_column, unfold

_LIST_AS_TEXT = re.compile(r"""\[(["'{].*["'}])?\]""", re.DOTALL)


def join_question(parts: Iterable[str]) -> str:
    """A question from its title and body."""
    return "\n".join(part for part in parts if part)


def normalise(text: str) -> str:
    """A text as it is compared: case, width and spacing do not matter."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


@dataclass(frozen=True)
class Table:
    """One row for each pair, and checked views of the rows."""

    cells: Cells
    columns: Columns = field(default_factory=Columns)
    classes: Sequence[str] | None = None  # the labels in order, where the source lists them
    numbers: Sequence[int] | None = None  # each pair's row in the source, counted from 1
    lines: Sequence[int] | None = None  # and the line of the file on which that row starts

    @classmethod
    def from_block(
        cls, block: Block, columns: Columns | None = None, first_row: int = 1
    ) -> "Table":
        """From rows that are pairs, or that are questions with a list of replies."""
        cells, columns = block.cells, columns or Columns()
        cells = cells | {
            name: [None if i is None or i < 0 else names[i] for i in cells[name]]
            for name, names in block.classes.items()
        }
        rows = np.arange(len(next(iter(cells.values()), ())))
        if (name := replies_column(cells, columns)) is not None:
            cells, counts = unfold(cells, name, columns, first_row)
            rows, columns = owners(np.array(counts, np.int64)), replace(columns, answer=name)
        lines = block.lines and np.array(block.lines)[rows].tolist()
        classes = block.classes.get(find_column(cells, "label", columns.label) or "")
        return cls(cells, columns, classes, (rows + first_row).tolist(), lines)

    @classmethod
    def from_dataset(cls, dataset: Any, columns: Columns | None = None) -> "Table":
        """From a `datasets.Dataset`, with each `ClassLabel` turned into its name."""
        classes = {n: f.names for n, f in dataset.features.items() if hasattr(f, "names")}
        return cls.from_block(Block(dataset.to_dict(), classes=classes), columns)

    @classmethod
    def from_frame(cls, frame: Any, columns: Columns | None = None) -> "Table":
        """From a pandas `DataFrame`."""
        values = frame.astype(object).where(frame.notna(), None)
        cells = {
            str(name): [v.tolist() if isinstance(v, np.ndarray) else v for v in column]
            for name, column in values.items()
        }
        return cls.from_block(Block(cells), columns)

    def __len__(self) -> int:
        return len(next(iter(self.cells.values()), ()))

    def select(self, rows: Ints) -> "Table":
        chosen = rows.tolist()
        return replace(
            self,
            cells={name: [values[row] for row in chosen] for name, values in self.cells.items()},
            numbers=[self.number(row) for row in chosen],
            lines=self.lines and [self.lines[row] for row in chosen],
        )

    def number(self, row: int) -> int:
        return self.numbers[row] if self.numbers else row + 1

    def place(self, row: int) -> str:
        """A row as a message names it, after the word "row"."""
        return f"{self.number(row)}" + (f" (line {self.lines[row]})" if self.lines else "")

    def find(self, role: str, named: str | None = None) -> str | None:
        return find_column(self.cells, role, named)

    def optional(self, role: str) -> list[Any] | None:
        name = self.find(role)
        return None if name is None else self.cells[name]

    def required(self, role: str, named: str | None) -> list[Any]:
        name = self.find(role, named) or (role == "answer" and not named and self.find("replies"))
        if not name:
            raise InputError(
                f"There is no {named or role!r} column among {list(self.cells)!r:.500}. "
                f"The table needs a header; name the {role}'s column with --{role}-column."
            )
        return self.cells[name]

    def identifiers(self, role: str) -> list[str | None]:
        """An optional column of ids or authors, with None wherever there is none."""
        values = self.optional(role)
        return [None] * len(self) if values is None else list(map(identifier, values))

    @cached_property
    def questions(self) -> list[str]:
        names: Sequence[str | None] = self.columns.question or [None]
        parts = [self.required("question", name) for name in names]
        if len(parts) == 1:
            questions = self._texts(parts[0], "question")
        else:  # A question may lack its title or its body.
            filled = (["" if text is None else text for text in part] for part in parts)
            texts = [self._texts(part, "question") for part in filled]
            questions = [join_question(row) for row in zip(*texts, strict=True)]
        if "" in questions:
            raise InputError(
                f"Row {self.place(questions.index(''))} has no question. Every row needs its own: "
                "if cells are merged, unmerge them and fill the questions down."
            )
        return questions

    @cached_property
    def answers(self) -> list[str]:
        answers = self._texts(self.required("answer", self.columns.answer), "answer")
        if self.columns.answer is None and answers.count("") > max(2, len(answers) / 2):
            raise InputError(
                f"The column {self.find('answer')!r} is mostly blank. Name the one that holds the "
                "answers with --answer-column."
            )
        if answers and all(map(_LIST_AS_TEXT.fullmatch, answers)):
            raise InputError(
                "The answers are lists that were saved as text. Give each reply a row of its own, "
                "or save the table as JSON Lines or Parquet."
            )
        return answers

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return list(zip(self.questions, self.answers, strict=True))

    @cached_property
    def labels(self) -> list[str]:
        """Every row's label, by name."""
        names = []
        for row, value in enumerate(self.required("label", self.columns.label)):
            if (name := label_name(value)) is None:
                raise InputError(f"Row {self.place(row)} has no label.")
            names.append(name)
        return names

    def label_ids(self, labels: Sequence[str]) -> Ints:
        """[rows]: each row's label, as its index among `labels`."""
        return label_ids(self.labels, labels, self.place)

    @cached_property
    def question_keys(self) -> list[object]:
        """What identifies each row's question: its id, or else its normalised text in a tuple."""
        normalised = {text: normalise(text) for text in set(self.questions)}
        ids = self.identifiers("question_id")
        return [key or (normalised[text],) for key, text in zip(ids, self.questions, strict=True)]

    @cached_property
    def groups(self) -> Ints:
        """[rows]: a number for each question."""
        numbers: dict[object, int] = {}
        return np.array([numbers.setdefault(k, len(numbers)) for k in self.question_keys], np.int64)

    @cached_property
    def thread_ids(self) -> list[str | None]:
        """Each row's thread. None of them is None."""
        if self.find("question_id") is None:
            raise InputError(
                f"--threads needs a question_id column, and there is none among "
                f"{list(self.cells)!r:.500}."
            )
        if None in (ids := self.identifiers("question_id")):
            raise InputError(f"Row {self.place(ids.index(None))} has no question_id.")
        return ids

    @cached_property
    def posted(self) -> list[float]:
        """Numbers that sort a thread's replies into posting order; equal ones keep row order."""
        if self.columns.order is None:
            return [0.0] * len(self)
        moments = []
        for row, value in enumerate(self.required("order", self.columns.order)):
            if (moment := _moment(value)) is None:
                raise InputError(
                    f"Row {self.place(row)} has {value!r:.40} for its order, which is neither a "
                    "number nor a time such as 2026-12-31 23:59."
                )
            moments.append(moment)
        return moments

    def _texts(self, values: list[Any], role: str) -> list[str]:
        texts = list(values)
        for row, value in enumerate(texts):
            if is_plain_text(value):
                continue
            if isinstance(value, Uncomputed):
                raise InputError(
                    f"The {role} in row {self.place(row)} is a formula with no saved result. Open "
                    "the workbook in a spreadsheet, and save it again."
                )
            # A workbook stores a reply such as 42 or 10:30 as a number or a time.
            if isinstance(value, int | float | date | time | timedelta) and value == value:
                texts[row] = str(value).removesuffix(" 00:00:00")
            else:
                check_text(value, f"The {role} in row {self.place(row)}")
        return texts


def _moment(value: Any) -> float | None:
    try:
        return number if isfinite(number := float(value)) else None
    except (TypeError, ValueError):
        try:
            moment = datetime.fromisoformat(str(value).strip())
        except ValueError:
            return None
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
