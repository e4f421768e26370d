"""From a user's splits to what training reads: a dev split, no leaks, and both kinds of label."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...data.columns import Columns
from ...data.splits import hold_out_questions, same_questions
from ...data.table import Table
from ...labels import distinct_labels
from ...models.errors import InputError
from ..recipe import Recipe
from .leaks import leaked_rows
from .mining import good_label, with_negatives

Splits = Mapping[str, Table]

DEV_SHARE = 0.1
SMALL_DEV = 40, 0.2  # Few questions give up to this many to dev, and at most this share.
MAX_LABELS = 100
MAX_THREAD = 2000  # replies: a thread is never split, so all of it is in one training step
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Prepared:
    """The tables have the usual columns, and "thread": an id, or None for a pair that is alone."""

    train: Table
    dev: Table
    unlabelled: Table
    labels: list[str]
    leaked_questions: int
    mined_pairs: int


def prepare(splits: Splits, recipe: Recipe, extra: Sequence[Splits] = ()) -> Prepared:
    """`extra` corpora give train and dev to training, and test to the leak check."""
    if "train" not in splits:
        raise InputError(f"The data has no train split, only: {', '.join(splits)}.")
    table, dev = splits["train"], splits.get("validation", splits.get("dev"))
    table.pairs  # noqa: B018  # A bad row is reported before anything else.
    if not len(table):
        raise InputError("The training data has a header, but no rows.")
    questions = " + ".join(table.columns.question) or table.find("question")
    answers = table.find("answer", table.columns.answer) or table.find("replies")
    logger.info("Columns: %s for the questions, %s for the answers", questions, answers)
    good = good_label(table, recipe.all_good)
    if good is not None and recipe.threads:
        raise InputError("--threads needs labels for all of a thread's replies, good and bad.")
    labels = _labels(table) if good is None else None
    own = [split for split in (dev, splits.get("test")) if split is not None]
    evaluation = [own, *([corpus["test"]] if "test" in corpus else [] for corpus in extra)]
    if dev is None:
        table, dev = _cut_dev(table)
        evaluation[0] = [*own, dev]

    leaked = 0

    def without_leaks(source: Table, corpus: int) -> Table:
        nonlocal leaked
        others = [split for i, found in enumerate(evaluation) if i != corpus for split in found]
        rows = leaked_rows(source, evaluation[corpus], others)
        leaked += len(set(source.groups[rows]))
        return source.select(np.flatnonzero(~rows))

    if not len(table := without_leaks(table, 0)):
        raise InputError("Every training question is also in the dev or test split.")
    mined = 0
    if labels is None:
        assert good is not None
        (table, mined), (dev, _) = (with_negatives(part, good) for part in (table, dev))
        labels = distinct_labels(table.labels)
        logger.info("Every answer is a good one, so %d negatives were mined for training.", mined)

    parts, unlabelled = [_standard(table, labels, recipe.threads)], []
    for number, corpus in enumerate([splits, *extra]):
        for name, source in corpus.items():
            if name == "unlabelled":
                unlabelled.append(_standard(without_leaks(source, number), None, False))
            elif number and name != "test":
                threads = recipe.threads and source.find("question_id") is not None
                parts.append(_standard(without_leaks(source, number), labels, threads))
    if leaked:
        logger.info("Left out of training: %d questions that a dev or test split has too.", leaked)
    training = _joined(parts)
    longest = Counter(filter(None, training.cells["thread"])).most_common(1)
    if longest and longest[0][1] > MAX_THREAD:
        raise InputError(f"A thread has {longest[0][1]:,} replies; training takes {MAX_THREAD:,}.")
    dev = _standard(dev, labels, recipe.threads)
    return Prepared(training, dev, _joined(unlabelled), labels, leaked, mined)


def _labels(table: Table) -> list[str]:
    found = distinct_labels(table.labels)
    if not 2 <= len(found) <= MAX_LABELS:
        raise InputError(
            f"Training takes from 2 to {MAX_LABELS} labels, and the data has {len(found):,}: "
            f"{found!r:.100}. Is --label-column right?"
        )
    ids = table.label_ids(found)
    if len(ids) >= 50 and (lone := np.bincount(ids)[ids] == 1).any():
        row = int(lone.argmax())
        raise InputError(
            f"Row {table.place(row)} has the label {table.labels[row]!r}, which no other row has. "
            "Correct it, or remove the row."
        )
    return list(table.classes or found)


def _cut_dev(table: Table) -> tuple[Table, Table]:
    questions = same_questions(table)
    share = max(DEV_SHARE, min(SMALL_DEV[0] / (questions.max() + 1), SMALL_DEV[1]))
    held = hold_out_questions(questions, share, seed=0)  # The same for every training seed.
    return table.select(np.flatnonzero(~held)), table.select(np.flatnonzero(held))


def _standard(table: Table, labels: Sequence[str] | None, threads: bool) -> Table:
    if threads:
        table.thread_ids  # noqa: B018
        table = table.select(np.argsort(table.posted, kind="stable"))
    nothing = [None] * len(table)
    cells: dict[str, list] = {
        "question": table.questions,
        "answer": table.answers,
        "label": [labels[i] for i in table.label_ids(labels)] if labels else nothing,
        "question_id": [str(group) for group in table.groups.tolist()],
    }
    cells["thread"] = cells["question_id"] if threads else nothing
    for role in ("question_author", "answer_author"):
        cells[role] = table.identifiers(role)
    return replace(table, cells=cells, columns=Columns())


def _joined(tables: Sequence[Table]) -> Table:
    """One table, in which each part's questions keep apart."""
    cells: dict[str, list] = {"question": [], "answer": []}
    for part, table in enumerate(tables):
        for name, values in table.cells.items():
            is_id = name in ("question_id", "thread")
            cells.setdefault(name, []).extend(v and f"{part} {v}" if is_id else v for v in values)
    return Table(cells)
