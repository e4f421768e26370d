"""Files in a folder or a zip archive, read the same way."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from ..models.errors import InputError

File = Path | zipfile.Path
Location = str | os.PathLike[str]

MAX_LINE = 100_000_000  # characters


def list_files(source: Location) -> list[File]:
    """Every file in a folder or zip archive, at any depth; any other file stands for itself."""
    path = Path(source)
    files: list[File]
    if path.is_dir():
        files = [file for file in path.rglob("*") if file.is_file()]
    elif path.suffix.lower() == ".zip":
        if not zipfile.is_zipfile(path):
            raise InputError(f"{path} is not a whole zip archive.")
        archive = zipfile.ZipFile(path)
        files = [zipfile.Path(archive, m.filename) for m in archive.infolist() if not m.is_dir()]
    else:
        return [path]
    return sorted((file for file in files if not file.name.startswith(".")), key=str)


def file_format(file: File) -> str:
    """The lower-case ending of a file's name, such as ".csv", without any ".gz"."""
    return Path(file.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_bytes(file: File) -> Iterator[IO[bytes] | gzip.GzipFile]:
    """Open a file, unpacking it if its name ends in ".gz"."""
    try:
        with file.open("rb") as raw:
            yield gzip.GzipFile(fileobj=raw) if file.name.lower().endswith(".gz") else raw
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{file.name} is damaged: {error}") from None


def read_lines(file: File, encoding: str | None = None, in_pieces: bool = False) -> Iterator[str]:
    with open_bytes(file) as stream:
        yield from decode_lines(stream, file.name, encoding, in_pieces)


def decode_lines(
    stream: Any, file: str, encoding: str | None, in_pieces: bool = False
) -> Iterator[str]:
    """A file's lines, each with its own ending; or `in_pieces`, its text regardless of lines."""
    try:
        text = io.TextIOWrapper(stream, encoding=encoding or "utf-8-sig", newline="")
    except LookupError:
        raise InputError(f"There is no text encoding {encoding!r}.") from None
    try:
        while line := text.read(1 << 16) if in_pieces else text.readline(MAX_LINE):
            if len(line) == MAX_LINE:
                raise InputError(f"{file} has a line of {MAX_LINE:,} characters or more.")
            yield line
    except UnicodeError:
        raise InputError(
            f'{file} is not {encoding or "UTF-8"} text. Save it as "CSV UTF-8" or .xlsx, or name '
            "its --encoding: cp1252 from Western Excel, gb18030 from Chinese Excel, or utf-16."
        ) from None
    finally:
        if not text.closed:
            text.detach()  # The stream is the caller's to close.


def read_fields(file: File, *widths: int) -> Iterator[list[str]]:
    """The lines of a tab-separated file without quoting, each with one of `widths` fields."""
    for number, line in enumerate(read_lines(file), start=1):
        if line.strip():
            fields = line.rstrip("\r\n").split("\t")
            if widths and len(fields) not in widths:
                expected = " or ".join(map(str, widths))
                raise InputError(
                    f"{file.name}, line {number}: {len(fields)} tab-separated fields, "
                    f"but {expected} are expected."
                )
            yield fields
