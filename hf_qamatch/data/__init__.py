"""Corpora and users' files, as one table of pairs."""

from typing import TYPE_CHECKING

from .._lazy import lazy_exports

if TYPE_CHECKING:
    from .columns import Columns
    from .corpora import CORPORA, load_corpus
    from .corpora.parquet import write_parquet_repo
    from .loading import load_splits
    from .table import Table

__all__ = ["CORPORA", "Columns", "Table", "load_corpus", "load_splits", "write_parquet_repo"]
__getattr__ = lazy_exports(
    __name__,
    {
        ".corpora": ["CORPORA", "load_corpus"],
        ".corpora.parquet": ["write_parquet_repo"],
        ".loading": ["load_splits"],
        ".columns": ["Columns"],
        ".table": ["Table"],
    },
)
