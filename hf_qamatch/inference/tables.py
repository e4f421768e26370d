"""Scoring a table of any length: first every pair, then the rows again with their results.

Only each pair's probabilities and its place stay in memory.
"""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.columns import Columns
from ..data.formats.blocks import BLOCK_CHARACTERS, BLOCK_ROWS, Block, Cells
from ..data.formats.writing import write_blocks
from ..data.nesting import replies_column
from ..data.predictions import appended, prediction_columns
from ..data.table import Table
from ..evaluation.report import Predictions
from ..models.errors import InputError
from .matcher import Matcher

MAX_THREAD = 100_000  # replies


@dataclass(frozen=True)
class Work:
    """Pairs that are scored in one call."""

    rows: NDArray[np.int64]  # their places among all the pairs
    pairs: list[tuple[str, str]]
    thread: dict[str, Any] = field(default_factory=dict)  # `Matcher.predict`'s other arguments


def as_tables(blocks: Iterable[Block], columns: Columns) -> Iterator[Table]:
    first_row = 1
    for block in blocks:
        yield Table.from_block(block, columns, first_row)
        first_row += len(next(iter(block.cells.values())))


def score_tables(
    matcher: Matcher,
    tables: Iterable[Table],
    threads: bool = False,
    share: tuple[int, int] = (0, 1),
    progress: Callable[[int], object] = lambda pairs: None,
) -> NDArray[np.float32]:
    """Probabilities [pairs, labels] for the tables' pairs, in order.

    With a `share` of (i, n), every n-th piece of the work is done, and the other rows stay zero.
    """
    if threads:
        matcher.check_threads()

    def score(work: Work) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        return work.rows, matcher.predict(work.pairs, **work.thread, check_language=False)

    # Two pieces are under way at once, so that one is read and tokenized while the other is scored.
    jobs: list[Future[Any]] = []
    total = 0
    with ThreadPoolExecutor(2) as pool:
        for number, work in enumerate(_by_thread(tables) if threads else _by_pair(tables)):
            if number == 0:  # A stretch in another language later on must not lose the whole run.
                matcher.check_language([question for question, _ in work.pairs])
            if number % share[1] == share[0]:
                jobs.append(pool.submit(score, work))
                if len(jobs) > 1:
                    jobs[-2].result()
            total += len(work.rows)
            progress(len(work.rows))
    probabilities = np.zeros((total, len(matcher.labels)), np.float32)
    for rows, values in (job.result() for job in jobs):
        probabilities[rows] = values
    return probabilities


def write_predictions(
    blocks: Callable[[], Iterable[Block]],
    columns: Columns,
    matcher: Matcher,
    probabilities: NDArray[np.float32],
    path: Path,
) -> None:
    """Write the rows as they were, with our columns. A list of replies gets lists of results."""

    def scored() -> Iterator[Cells]:
        start = 0
        for block in blocks():
            rows = next(iter(block.cells.values()))
            name = replies_column(block.cells, columns)
            counts = [len(replies or ()) for replies in block.cells[name]] if name else []
            own = probabilities[start : (start := start + (sum(counts) if counts else len(rows)))]
            predictions = Predictions.from_probabilities(
                own, matcher.labels, matcher.positive_label
            )
            added = prediction_columns(predictions, own)
            for key, values in added.items() if counts else ():
                remaining = iter(values)
                added[key] = [list(islice(remaining, n)) for n in counts]
            yield appended(block.cells, added)
        if start != len(probabilities):
            raise InputError("The input changed while it was being scored.")

    write_blocks(scored, path)


def _by_pair(tables: Iterable[Table]) -> Iterator[Work]:
    start = 0
    for table in tables:
        pairs = table.pairs
        for first in range(0, len(pairs), BLOCK_ROWS):
            some = pairs[first : first + BLOCK_ROWS]
            yield Work(np.arange(start, start := start + len(some)), some)


def _by_thread(tables: Iterable[Table]) -> Iterator[Work]:
    """Whole threads, each in posting order. Scattered rows are regrouped in a temporary file."""
    try:
        with closing(sqlite3.connect("")) as store:
            store.execute(
                "CREATE TABLE replies (thread, posted, row, question, answer, asker, author)"
            )
            numbers = count()
            for table in tables:
                people = map(table.identifiers, ("question_author", "answer_author"))
                rows = islice(numbers, len(table))
                cells = (
                    table.thread_ids,
                    table.posted,
                    rows,
                    table.questions,
                    table.answers,
                    *people,
                )
                store.executemany(
                    "INSERT INTO replies VALUES (?,?,?,?,?,?,?)", zip(*cells, strict=True)
                )
            yield from _whole_threads(store.execute("SELECT * FROM replies ORDER BY 1, 2, 3"))
    except sqlite3.OperationalError as error:
        raise OSError(f"Could not regroup the threads in a temporary file: {error}.") from None


def _whole_threads(replies: Iterable[tuple[Any, ...]]) -> Iterator[Work]:
    def work() -> Work:
        threads, _, rows, questions, answers, askers, authors = zip(*waiting, strict=True)
        thread = {"threads": threads, "askers": askers, "authors": authors}
        return Work(np.array(rows), list(zip(questions, answers, strict=True)), thread)

    waiting: list[tuple[Any, ...]] = []
    characters = length = 0
    for reply in replies:
        if waiting and reply[0] != waiting[-1][0]:
            length = 0
            if len(waiting) >= BLOCK_ROWS or characters > BLOCK_CHARACTERS:
                yield work()
                waiting, characters = [], 0
        waiting.append(reply)
        characters, length = characters + len(reply[3]) + len(reply[4]), length + 1
        if length > MAX_THREAD:
            raise InputError(f"The thread {reply[0]!r:.40} has more than {MAX_THREAD:,} replies.")
    if waiting:
        yield work()
