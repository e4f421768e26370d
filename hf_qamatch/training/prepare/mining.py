"""Negatives for data that has only good answers, such as a FAQ."""

from collections import defaultdict
from random import Random
from typing import Any

from ...data.nesting import reply_texts
from ...data.splits import same_questions
from ...data.table import Table, normalise
from ...labels import distinct_labels, label_name, positive_label
from ...models.errors import InputError
from ..generation import Generator

NEGATIVES = 4  # for each good answer
OPPOSITES = {"1": "0", "true": "false", "yes": "no"}
MAX_ANSWERS = 1.5  # A question, on average. Beyond it, unlabelled rows look like whole threads.


def good_label(table: Table, all_good: bool) -> str | None:
    """The one label of a table whose answers are all good. None for a table with several labels."""
    if table.find("label", table.columns.label) or table.columns.label:
        names = map(label_name, table.required("label", table.columns.label))
        found = distinct_labels([name for name in names if name])
        if len(found) > 1 and all_good:
            raise InputError(f"--all-good does not fit data with the labels {found!r:.100}.")
        return found[0] if len(found) == 1 and (all_good or positive_label(found)) else None
    if not all_good and (
        any(map(_looks_like_labels, table.cells.values()))
        or len(table) > MAX_ANSWERS * len(set(table.question_keys))
    ):
        raise InputError(
            f"There is no 'label' column among {list(table.cells)!r:.500}. Name the label's column "
            "with --label-column, or pass --all-good if every answer is a good one."
        )
    return "Good"


def with_negatives(table: Table, good: str) -> tuple[Table, int]:
    """The good pairs with negatives from this table alone, and how many negatives there are.

    A thread's other replies come first: rows with no label, and a list beside the answer.
    """
    column = table.find("label", table.columns.label)
    is_good = [
        column is None or bool(label_name(table.cells[column][i])) for i in range(len(table))
    ]
    listed = table.optional("replies") or [None] * len(table)
    rows_of, asked_for = defaultdict(list), defaultdict(set)
    for row, question in enumerate(same_questions(table).tolist()):
        rows_of[question].append(row)
        if is_good[row]:
            asked_for[normalise(table.answers[row])].add(question)
    right_for = defaultdict(set)
    for answer, questions in asked_for.items():
        for question in questions:
            right_for[question].add(answer)
    alike = {
        answer: set().union(*(right_for[q] for q in asked)) for answer, asked in asked_for.items()
    }

    others, random, rows = Generator(table.pairs), Random(0), []
    bad = OPPOSITES.get(good.casefold(), "Bad" if positive_label([good, "Bad"]) else f"not {good}")
    for question, own in rows_of.items():
        if not (positives := [row for row in own if is_good[row]]):
            continue
        # Two questions that share a good answer are one question, so they share all of them.
        seen = set().union(*(alike[answer] for answer in right_for[question]))
        text, wanted = table.questions[positives[0]], NEGATIVES * len(positives)
        candidates = [table.answers[row] for row in own if not is_good[row]]
        candidates += [reply for row in own for reply in reply_texts(listed[row])]
        in_thread = len(candidates)
        for _ in range(2 * wanted):
            related = others.related(text, table.answers[positives[0]], random)
            candidates += [random.choice(table.answers), related]
        negatives: list[str] = []
        for place, answer in enumerate(candidates):
            key = normalise(answer)
            if key not in seen and (place < in_thread or len(negatives) < wanted):
                negatives.append(answer)
                seen.add(key)
        rows += [
            (row, table.questions[row], table.answers[row], good, question) for row in positives
        ]
        rows += [(positives[0], text, answer, bad, question) for answer in negatives]

    if not (mined := len(rows) - sum(is_good)):
        raise InputError("No negatives can be mined: train and dev each need different answers.")
    sources, *columns = map(list, zip(*rows, strict=True))
    cells = dict(zip(("question", "answer", "label", "question_id"), columns, strict=True))
    return Table(cells, numbers=[table.number(row) for row in sources]), mined


def _looks_like_labels(values: list[Any]) -> bool:
    names = {
        name for value in values if not isinstance(value, list) and (name := label_name(value))
    }
    found = distinct_labels(list(names))
    is_two_way = len(found) == 2 and len(values) >= 10
    return is_two_way or (2 <= len(found) <= 10 and positive_label(found) is not None)
