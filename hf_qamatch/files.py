"""Writing a file so that it appears whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` once it is whole.

    It gets the mode of the file that it replaces, or else the mode that the umask gives.
    """
    path = path.resolve()  # A link goes on pointing at the file.
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    mode = path.stat().st_mode & 0o777 if path.exists() else None
    try:
        partial.touch(0o666 if mode is None else 0o600)
        yield partial
        if mode is not None:
            partial.chmod(mode)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
