"""Tokenized training data, served by question so that a batch encodes each question once."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch.utils.data import Dataset

from ...data.table import Table
from ...models.batching import Ints, PairBatch, positions
from ...models.threads import Threads
from ..recipe import Recipe
from ..teach.stage import Lessons
from .loss import UNLABELLED, Targets

Item = tuple[Ints, list[Ints]]  # one question's labelled rows, and the teacher's rows beside them
TAUGHT_REPLIES = 8  # of one question, in one item


def threads_of(table: Table, rows: Ints) -> Threads | None:
    """The threads among some rows of a prepared table."""
    roles = ("thread", "question_author", "answer_author")
    return Threads.of(*([table.cells[role][row] for row in rows.tolist()] for role in roles))


class Examples(Dataset[Item]):
    def __init__(
        self, batch: PairBatch, table: Table, labels: Ints, recipe: Recipe, lessons: Lessons | None
    ) -> None:
        """`batch` has the table's pairs, and after them the rest of the lessons'."""
        self.batch, self.table, self.labels, self.lessons = batch, table, labels, lessons
        in_thread = np.array([thread is not None for thread in table.cells["thread"]])
        self.items = _by_question(table.groups, np.where(in_thread, len(table), recipe.batch_size))
        self.taught: list[Ints] = []
        if lessons is not None and len(batch) > len(table):
            groups = np.unique(lessons.groups[len(table) :], return_inverse=True)[1]
            found = _by_question(groups, np.full(len(groups), TAUGHT_REPLIES))
            order = np.random.default_rng(recipe.seed).permutation(len(found))
            self.taught = [found[i] + len(table) for i in order]
        self.taught_per_item = recipe.taught_per_question if self.taught else 0
        self.epoch = 0  # Each epoch goes on through the teacher's pairs.

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> Item:
        first = (self.epoch * len(self) + index) * self.taught_per_item
        taught = [self.taught[(first + i) % len(self.taught)] for i in range(self.taught_per_item)]
        return self.items[index], taught

    def collate(self, items: list[Item]) -> dict[str, Any]:
        real = np.concatenate([rows for rows, _ in items])
        rows = np.concatenate([real, *(rows for _, taught in items for rows in taught)])
        labels = np.pad(self.labels[real], (0, len(rows) - len(real)), constant_values=UNLABELLED)
        targets = Targets(
            replies=np.array([len(rows) for rows, _ in items]),
            soft=None if self.lessons is None else self.lessons.logits[rows],
            soft_weight=1 / (1 + self.taught_per_item),
        )
        batch = replace(self.batch.select(rows), threads=threads_of(self.table, real))
        return {"labels": torch.from_numpy(labels), "batch": batch, "targets": targets}


def _by_question(groups: Ints, most: Ints) -> list[Ints]:
    """Each question's rows, in order. One with more than `most` [rows] becomes several."""
    order = np.argsort(groups, kind="stable")
    edges = np.flatnonzero(positions(np.bincount(groups)) % most[order] == 0)
    return np.split(order, edges[1:])
