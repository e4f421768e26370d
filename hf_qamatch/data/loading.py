"""From what a command's DATA names to tables."""

import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..models.errors import InputError
from .columns import Columns
from .formats.reading import FORMATS, TableFile
from .sources import Location, file_format
from .table import Table

HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")
CORPUS_TABLE = re.compile(r"snli_|WikiQA-", re.I)  # Corpus files that end as users' tables do.
SPLIT_NAMES = {"dev": "validation", "unlabeled": "unlabelled"} | {
    name: name for name in ("train", "validation", "test", "unlabelled")
}


def load_splits(
    data: Any,
    columns: Columns | None = None,
    corpus: str | None = None,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
) -> dict[str, Table]:
    """Read a user's file or folder of splits, a corpus, or a dataset repository, by split.

    `data` can also be a `Dataset`, a `DataFrame`, or a mapping from split names to either. A single
    table is the split "train". A corpus is recognised by its files' names unless `corpus` names it.
    """
    columns = columns or Columns()
    if not isinstance(data, str | os.PathLike):
        return _tables(data if isinstance(data, Mapping) else {"train": data}, columns)
    path = Path(data)
    if corpus is None and not is_users_file(path):
        # Importing datasets takes a second that a user's file does not need to wait for.
        from .corpora import recognise_corpus

        corpus = recognise_corpus(data)
    is_table = file_format(path) in FORMATS and not path.is_dir()
    if corpus is not None:
        from .corpora import load_corpus

        options = {"columns": columns} if is_table and corpus == "taobao" else {}
        splits = load_corpus(corpus, data, **options)  # type: ignore[arg-type]
        return _tables(splits, Columns() if options else columns)
    if files := {"train": path} if is_table else _split_files(path):
        return {
            name: Table.from_block(TableFile(file, columns, encoding, sheet).whole(), columns)
            for name, file in files.items()
        }
    return _tables(_load_repository(data), columns)


def is_users_file(path: Path) -> bool:
    return file_format(path) in FORMATS and not path.is_dir() and not CORPUS_TABLE.match(path.name)


def choose_split(splits: dict[str, Table], name: str | None) -> Table:
    """The split called `name`; by default the only one, or else "test"."""
    if name is None and len(splits) == 1:
        return next(iter(splits.values()))
    wanted = "validation" if name == "dev" and name not in splits else name or "test"
    if wanted not in splits:
        raise InputError(f"There is no {wanted!r} split. Choose --split from: {', '.join(splits)}.")
    return splits[wanted]


def _tables(splits: Any, columns: Columns) -> dict[str, Table]:
    tables = {}
    for name, split in splits.items():
        if isinstance(split, Table):
            tables[str(name)] = split
        elif hasattr(split, "features"):
            tables[str(name)] = Table.from_dataset(split, columns)
        elif hasattr(split, "notna"):
            tables[str(name)] = Table.from_frame(split, columns)
        else:
            raise TypeError(f"Give a path, a Dataset or a DataFrame, not {type(split).__name__}.")
    return tables


def _split_files(folder: Path) -> dict[str, Path]:
    """A folder's tables that are named after their split, such as train.csv and dev.csv."""
    files: dict[str, Path] = {}
    for file in sorted(folder.iterdir()) if folder.is_dir() else ():
        name = file.name.lower().removesuffix(".gz").removesuffix(file_format(file))
        if name not in SPLIT_NAMES or file_format(file) not in FORMATS:
            continue
        if (other := files.setdefault(SPLIT_NAMES[name], file)) != file:
            raise InputError(f"{other.name} and {file.name} are the same split: keep one.")
    return files


def _load_repository(data: Location) -> Any:
    from datasets import load_dataset
    from datasets.exceptions import DatasetsError

    path = Path(data)
    try:
        # Only Parquet says what its types are; `load_dataset` would guess those of a CSV.
        if path.is_dir() and any(path.rglob("*.parquet")):
            with tempfile.TemporaryDirectory() as cache:  # The usual cache can miss an edit.
                return load_dataset(str(path), cache_dir=cache, keep_in_memory=True)
        if HUB_ID.fullmatch(str(data)) and not path.parent.exists():
            return load_dataset(str(data))
    except DatasetsError as error:
        raise InputError(f"Could not load {data}: {error.__cause__ or error}") from error
    if path.is_file():
        raise InputError(f"{path.name} is no known corpus, nor one of {', '.join(FORMATS)}.")
    problem = f"{data} holds no corpus, and no table named train, dev or test"
    raise FileNotFoundError(
        f"{problem if path.exists() else f'There is no file or folder {data}'}. "
        "`qamatch corpora` says where to get each corpus."
    )
