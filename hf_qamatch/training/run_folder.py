"""A run's output folder: it is never another's, and a killed run goes on from its last epoch."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..backends.checkpoint import FILES

SUMMARY = "training.json"  # It is written last, so it marks a finished run.
STATE = "qamatch_state.pt"  # Likewise for each of Trainer's checkpoints.


class RunFolder:
    def __init__(self, folder: Path, run: str) -> None:
        """`run` is a digest of the data and the settings."""
        self.folder, self.run = folder, run
        self.progress = folder / ".progress"
        self.work = self.progress / run

    def finished(self) -> dict[str, Any] | None:
        """The summary, if this very run has already ended here."""
        try:
            summary = json.loads((self.folder / SUMMARY).read_bytes())
        except (OSError, ValueError):
            return None
        is_whole = all((self.folder / name).is_file() for name in FILES)
        is_own = isinstance(summary, dict) and summary.get("run") == self.run
        return summary if is_whole and is_own else None

    def check(self) -> None:
        """Raise an error unless the folder is new, empty, or this run's own."""
        if self.work.exists() or not self.folder.exists():
            return
        if not self.folder.is_dir() or any(path != self.progress for path in self.folder.iterdir()):
            raise FileExistsError(
                f"{self.folder} already exists and is not empty. Choose a new folder."
            )
        if any(self.progress.glob(f"*/*/{STATE}")):
            raise FileExistsError(
                f"{self.folder} holds an unfinished run with other data or settings. Repeat that "
                "command to finish it, or choose a new folder."
            )

    @contextmanager
    def claimed(self) -> Iterator[None]:
        self.work.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.progress / "lock").acquire(blocking=False)
        except Timeout:
            raise FileExistsError(f"Another run is training into {self.folder}.") from None
        with lock:
            yield

    def latest(self) -> Path | None:
        """The newest whole checkpoint."""
        whole = (state.parent for state in self.work.glob(f"checkpoint-*/{STATE}"))
        return max(whole, key=lambda path: int(path.name.partition("-")[2]), default=None)

    @contextmanager
    def publishing(self) -> Iterator[Path]:
        """A folder to write the result in. Until all of it has moved here, it loads as no model."""
        shutil.rmtree(staged := self.work / "result", ignore_errors=True)
        yield staged
        last = ["config.json", SUMMARY]
        for name in [*(path.name for path in staged.iterdir() if path.name not in last), *last]:
            (staged / name).replace(self.folder / name)

    def tidy(self) -> None:
        shutil.rmtree(self.progress, ignore_errors=True)
