"""What becomes of a row that cannot be read: it stops the work, or is skipped and counted."""

import logging
from dataclasses import dataclass, field

from ...models.errors import InputError

logger = logging.getLogger(__name__)


@dataclass
class BadRows:
    """One table's bad rows. Each counts once, however often the table is read."""

    skip: bool = False
    advice: str = "--skip-bad-rows leaves such rows out."
    _seen: set[int] = field(default_factory=set, init=False)  # each problem's hash
    _untold: int = field(default=0, init=False)
    _example: str = field(default="", init=False)

    def __len__(self) -> int:
        return len(self._seen)

    def add(self, problem: str) -> None:
        """Raise `problem`, a sentence that names its row; or count it, if bad rows are skipped."""
        if not self.skip:
            raise InputError(f"{problem} {self.advice}".strip()) from None
        if hash(problem) in self._seen:
            return
        self._seen.add(hash(problem))
        if not self._untold:
            self._example = problem
        self._untold += 1

    def report(self) -> None:
        """Tell of the rows that were skipped since the last report."""
        if self._untold:
            rows = "1 bad row" if self._untold == 1 else f"{self._untold:,} bad rows"
            logger.warning("Skipped %s. The first: %s", rows, self._example)
        self._untold = 0
