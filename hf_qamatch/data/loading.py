"""From what a command's DATA names to tables."""

import re
import tempfile
from pathlib import Path

from .reading import FORMATS, read_cells
from .sources import Location, file_format
from .table import Columns, Table

HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def load_splits(
    data: Location, columns: Columns | None = None, corpus: str | None = None
) -> dict[str, Table]:
    """Read a user's file, a corpus, a dataset folder or a Hub dataset, by split.

    A user's file is the one split "train". A corpus is recognised by its files' names unless
    `corpus` names it.
    """
    path, columns = Path(data), columns or Columns()
    if corpus is None and file_format(path) in FORMATS and not path.is_dir():
        return {"train": Table(read_cells(path), columns)}

    # Importing datasets takes a second that a user's file does not need to wait for.
    from datasets import load_dataset

    from .corpora import load_corpus, recognise_corpus

    if corpus := corpus or recognise_corpus(data):
        splits = load_corpus(corpus, data)
    elif path.is_dir():
        with tempfile.TemporaryDirectory() as cache:  # The usual cache can miss an edit.
            splits = load_dataset(str(path), cache_dir=cache, keep_in_memory=True)
    elif path.exists():
        raise ValueError(f"{path.name} is no known corpus, nor one of {', '.join(FORMATS)}.")
    elif HUB_ID.fullmatch(str(data)) and not path.parent.exists():
        splits = load_dataset(str(data))
    else:
        raise FileNotFoundError(
            f"There is no file or folder {data}. `qamatch corpora` says where to get each corpus."
        )
    return {str(name): Table.from_dataset(split, columns) for name, split in splits.items()}


def choose_split(splits: dict[str, Table], name: str | None) -> Table:
    """The split called `name`; by default the only one, or else "test"."""
    if name is None and len(splits) == 1:
        return next(iter(splits.values()))
    wanted = "validation" if name == "dev" and name not in splits else name or "test"
    if wanted not in splits:
        raise ValueError(f"There is no {wanted!r} split. Choose --split from: {', '.join(splits)}.")
    return splits[wanted]
