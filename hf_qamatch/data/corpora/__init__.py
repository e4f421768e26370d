"""`datasets` builders for the public corpora, all with one schema."""

from pathlib import Path
from typing import Any

from datasets import DatasetDict

from ...models.errors import InputError
from ..sources import Location, list_files
from .beike import Beike
from .builder import CorpusBuilder, DataFiles
from .semeval import SemEval2015, SemEval2016, SemEval2017
from .snli import SNLI
from .taobao import Taobao
from .wikiqa import WikiQA

CORPORA: dict[str, type[CorpusBuilder]] = {
    builder.CORPUS: builder
    for builder in (SemEval2015, SemEval2016, SemEval2017, SNLI, Taobao, Beike, WikiQA)
}


def load_corpus(
    name: str, source: Location | None = None, *, files: DataFiles | None = None, **options: Any
) -> DatasetDict:
    """Load a corpus from a folder, a zip archive or its Hub id, or from `files` for each split."""
    if name not in CORPORA:
        raise InputError(f"There is no corpus {name!r}. Choose from: {', '.join(CORPORA)}.")
    corpus = CORPORA[name]
    if files is None and corpus.HUB_ID and source in (None, corpus.HUB_ID):
        return corpus.from_hub()
    builder = corpus(source, files, **options)
    builder.download_and_prepare()
    return builder.as_dataset()


def recognise_corpus(source: Location) -> str | None:
    """The corpus that has this Hub id, or whose files these are by their names."""
    files = list_files(source) if Path(source).exists() else []
    found = [
        name
        for name, corpus in CORPORA.items()
        if source == corpus.HUB_ID or corpus.recognises(files)
    ]
    if len(found) > 1:
        raise InputError(
            f"{source} holds several corpora. Choose --corpus from: {', '.join(found)}."
        )
    return found[0] if found else None
