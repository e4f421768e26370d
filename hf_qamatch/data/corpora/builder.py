"""What the builders share: the schema, finding files, and a cache that follows their content."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import datasets

from ...labels import label_name
from ...models.errors import InputError
from ..sources import File, Location, list_files
from ..table import Table

DataFiles = Mapping[str, Location | Sequence[Location]]


@dataclass(frozen=True)
class Row:
    """The schema. What a corpus does not have is None."""

    question: str
    answer: str
    label: str | None
    question_id: str | None = None
    answer_id: str | None = None
    question_author: str | None = None
    answer_author: str | None = None


def features(labels: Sequence[str]) -> datasets.Features:
    strings = {name: datasets.Value("string") for name in Row.__dataclass_fields__}
    return datasets.Features(strings | {"label": datasets.ClassLabel(names=list(labels))})


class CorpusBuilder(datasets.GeneratorBasedBuilder):
    """Reads `data_dir`, a folder or zip archive, or else `data_files` for each split."""

    CORPUS: ClassVar[str]
    HOME: ClassVar[str]  # where to get it
    TERMS: ClassVar[str]  # its terms, and whom to credit
    HUB_ID: ClassVar[str | None] = None
    LABELS: ClassVar[Sequence[str]]
    ALIASES: ClassVar[Mapping[str, str]] = {}  # the files' other names for those labels
    # Each split's files, as patterns for their names. Of a tuple, the first that is found is used.
    FILES: ClassVar[Mapping[str, Sequence[str | tuple[str, ...]]]]

    def __init__(
        self,
        data_dir: Location | None = None,
        data_files: DataFiles | None = None,
        cache_dir: str | None = None,
        options: object = None,  # whatever else decides a subclass's rows
    ) -> None:
        self.explicit = data_files is not None
        self.files = self._locate(data_dir, data_files)
        digest = hashlib.sha256(repr((self.explicit, options)).encode())
        code = [file for file in list_files(Path(__file__).parents[1]) if file.suffix == ".py"]
        for split, files in [("code", code), *self.files.items()]:
            for file in files:
                with file.open("rb") as stream:
                    content = hashlib.file_digest(stream, "sha256")  # type: ignore[call-overload]
                digest.update(f"{split}/{file.name}/{content.hexdigest()}".encode())
        super().__init__(cache_dir, dataset_name=self.CORPUS, config_id=digest.hexdigest()[:24])

    def read(self, files: list[File]) -> Iterable[Row]:
        """The rows of one split's files."""
        raise NotImplementedError

    def divide(self, splits: dict[str, list[Row]]) -> dict[str, list[Row]]:
        """Make the splits of a corpus that comes without any."""
        return splits

    def label_names(self) -> Sequence[str]:
        return self.LABELS

    @classmethod
    def recognises(cls, files: list[File]) -> bool:
        return bool(cls.find(files))

    @classmethod
    def find(cls, files: list[File]) -> dict[str, list[File]]:
        """Each split whose first pattern matches, with its files. Copies of a name count once."""
        by_name = {file.name: file for file in reversed(files)}

        def matching(patterns: str | tuple[str, ...]) -> list[File]:
            for pattern in [patterns] if isinstance(patterns, str) else patterns:
                if names := [n for n in sorted(by_name) if re.fullmatch(pattern, n, re.I)]:
                    return [by_name[name] for name in names]
            return []

        return {
            split: [file for patterns in parts for file in matching(patterns)]
            for split, parts in cls.FILES.items()
            if matching(parts[0])
        }

    @classmethod
    def from_hub(cls) -> datasets.DatasetDict:
        """The Hub's copy of the corpus in our schema, without the rows that have no label."""
        try:
            splits = datasets.load_dataset(cls.HUB_ID)
        except OSError as error:
            raise cls._missing(f"Could not load {cls.HUB_ID} from the Hub ({error})") from error
        conformed = datasets.DatasetDict()
        for name, split in splits.items():
            table = Table.from_dataset(split)
            ids = table.optional("question_id") or [None] * len(table)
            labels = map(label_name, table.required("label", None))
            rows = map(Row, table.questions, table.answers, labels, ids)
            records = [vars(row) for row in rows if row.label is not None]
            conformed[name] = datasets.Dataset.from_list(records, features(cls.LABELS))
        return conformed

    @classmethod
    def _missing(cls, problem: str) -> FileNotFoundError:
        return FileNotFoundError(f"{problem}. Get {cls.CORPUS} from {cls.HOME}")

    def _locate(self, source: Location | None, named: DataFiles | None) -> dict[str, list[File]]:
        if named is not None:
            splits: dict[str, list[File]] = {}
            for split, paths in named.items():
                listed = paths if isinstance(paths, list | tuple) else [paths]
                splits[split] = [Path(path) for path in listed]  # type: ignore[arg-type]
                for file in splits[split]:
                    if not file.is_file():
                        raise self._missing(f"There is no file {file}")
            return splits
        if source is None or not Path(source).exists():
            raise self._missing(f"There is no folder or zip archive {source}")
        files = list_files(source)
        if found := self.find(files):
            return found
        if files == [Path(source)]:
            return {"train": files}
        raise self._missing(f"{source} holds none of the corpus's files")

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(
            features=features(self.label_names()), homepage=self.HOME, license=self.TERMS
        )

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        known = {name.casefold(): name for name in self.label_names()}
        known |= {alias.casefold(): name for alias, name in self.ALIASES.items()}
        splits = {}
        for split, files in self.files.items():
            rows = splits[split] = list(self.read(files))
            where = ", ".join(file.name for file in files)
            if not rows:
                raise InputError(f"{where}: no {self.CORPUS} pairs were found.")
            for i, row in enumerate(rows):
                if row.label is not None and row.label not in self.label_names():
                    if (name := known.get(row.label.strip().casefold())) is None:
                        raise InputError(
                            f"{where}: pair {i + 1} has the unknown label {row.label!r}."
                        )
                    rows[i] = Row(**vars(row) | {"label": name})
        return [
            datasets.SplitGenerator(name, gen_kwargs={"rows": rows})
            for name, rows in self.divide(splits).items()
            if rows
        ]

    def _generate_examples(self, rows: list[Row]) -> Iterator[tuple[int, dict[str, Any]]]:
        for key, row in enumerate(rows):
            yield key, vars(row) | {"label": -1 if row.label is None else row.label}
