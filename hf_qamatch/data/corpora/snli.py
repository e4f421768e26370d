"""The Stanford Natural Language Inference corpus. The premise takes the question's place."""

from collections.abc import Iterator

from ...models.errors import InputError
from ..formats.records import json_lines
from ..sources import File, file_format, read_fields, read_lines
from .builder import CorpusBuilder, Row


def _files(split: str) -> list[tuple[str, ...]]:
    stem = rf"snli_1\.0_{split}"
    return [(rf"{stem}\.jsonl(\.gz)?", rf"snli_{split}\w*\.jsonl(\.gz)?", rf"{stem}\.txt(\.gz)?")]


class SNLI(CorpusBuilder):
    CORPUS = "snli"
    HOME = "https://nlp.stanford.edu/projects/snli/"
    TERMS = "CC BY-SA 4.0. Labels: Bowman et al. 2015."
    HUB_ID = "stanfordnlp/snli"
    LABELS = ("entailment", "neutral", "contradiction")
    FILES = {"train": _files("train"), "validation": _files("dev"), "test": _files("test")}

    def read(self, files: list[File]) -> Iterator[Row]:
        for file in files:
            if file_format(file) == ".jsonl":
                records = (record for _, record in json_lines(read_lines(file), file.name))
            else:
                lines = read_fields(file)
                header = next(lines, [])
                records = (dict(zip(header, fields, strict=False)) for fields in lines)
            for number, record in enumerate(records, start=1):
                try:
                    row = record["sentence1"], record["sentence2"], record["gold_label"]
                except KeyError as error:
                    raise InputError(f"{file.name}: pair {number} has no {error}.") from None
                if record["gold_label"] != "-":  # Its labellers did not agree.
                    yield Row(*row, answer_id=record.get("pairID"))
