"""The table of soft labels: `question`, `answer`, and `probability_<label>` for each label."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import parquet

from ..generation import Pair

PREFIX = "probability_"
BLOCK_ROWS = 8192


def soft_schema(labels: Sequence[str]) -> pa.Schema:
    texts = [("question", pa.large_string()), ("answer", pa.large_string())]
    return pa.schema([*texts, *((PREFIX + label, pa.float32()) for label in labels)])


def soft_table(
    pairs: Sequence[Pair],
    probabilities: NDArray[np.floating],  # [rows, labels]
    labels: Sequence[str],
) -> pa.Table:
    texts = [[pair[side] for pair in pairs] for side in (0, 1)]
    return pa.table([*texts, *probabilities.T.astype(np.float32)], schema=soft_schema(labels))


def soft_blocks(path: Path) -> Iterator[tuple[list[Pair], NDArray[np.float32]]]:
    """Read what the teaching stage has written: pairs, and probabilities [pairs, labels]."""
    with parquet.ParquetFile(path, pre_buffer=False) as file:
        for batch in file.iter_batches(BLOCK_ROWS, use_threads=False):
            probabilities = np.stack([column.to_numpy() for column in batch.columns[2:]], axis=1)
            texts = (batch[name].to_pylist() for name in ("question", "answer"))
            yield list(zip(*texts, strict=True)), probabilities
