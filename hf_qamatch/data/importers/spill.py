"""Values kept on disk, so that an export need not fit in memory."""

import marshal
import tempfile
import threading
import weakref
from array import array
from typing import Generic, TypeVar

Value = TypeVar("Value")

BUFFER = 1 << 15  # bytes. A thread's posts often lie together.


class Spill(Generic[Value]):
    """A list of plain values, which is first filled and then read.

    Only its owner can open the file, and the system removes it however the process ends.
    """

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(buffering=BUFFER)  # noqa: SIM115
        self._offsets = array("q", [0])
        self._lock = threading.Lock()
        self.close = weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def append(self, value: Value) -> None:
        try:
            size = self._file.write(marshal.dumps(value))  # type: ignore[arg-type]
        except OSError as error:
            raise OSError(
                f"Could not sort the posts in {tempfile.gettempdir()} ({error.strerror}). "
                "TMPDIR names another folder."
            ) from None
        self._offsets.append(self._offsets[-1] + size)

    def __getitem__(self, index: int) -> Value:
        start, end = self._offsets[index], self._offsets[index + 1]
        with self._lock:
            self._file.seek(start)
            value: Value = marshal.loads(self._file.read(end - start))
        return value
