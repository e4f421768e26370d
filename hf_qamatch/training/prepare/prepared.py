"""What the first stage hands on."""

import hashlib
import json
from dataclasses import dataclass, fields
from pathlib import Path

from ...data.table import Table
from ...files import replacing

TABLES = ("train", "dev", "unlabelled")
CONTENT = [
    "question",
    "answer",
    "label",
    "question_id",
    "question_author",
    "answer_author",
    "in_thread",
]
ABOUT = "prepared.json"


@dataclass(frozen=True)
class Prepared:
    """Every row has a reply and a question id. A thread's rows are in posting order."""

    train: Table
    dev: Table
    unlabelled: Table
    labels: list[str]
    leaked_questions: int
    mined_pairs: int
    positive_label: str | None = None  # It is labels[1].
    unlabelled_rows: int = 0  # left out, as are these:
    blank_replies: int = 0

    def digest(self) -> str:
        """A hash of all that training reads, wherever it stood in its files."""
        digest = hashlib.sha256(json.dumps([self.labels, self.positive_label]).encode())
        for table in (self.train, self.dev, self.unlabelled):
            digest.update(f"{len(table)} rows".encode())
            for batch in table.batches():
                for name in CONTENT:
                    digest.update(json.dumps(batch.column(name)).encode())
        return digest.hexdigest()

    def write(self, folder: Path) -> None:
        for name in TABLES:
            getattr(self, name).write(folder / f"{name}.arrow")
        names = [each.name for each in fields(self) if each.name not in TABLES]
        with replacing(folder / ABOUT) as partial:
            partial.write_text(json.dumps({name: getattr(self, name) for name in names}), "utf-8")

    @classmethod
    def open(cls, folder: Path) -> "Prepared":
        """What `write` wrote, with its tables mapped into memory."""
        train, dev, unlabelled = (Table.open(folder / f"{name}.arrow") for name in TABLES)
        return cls(train, dev, unlabelled, **json.loads((folder / ABOUT).read_text("utf-8")))
