"""Which vocabulary a run gets."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ...models.configuration_qamatch import QAMatchConfig
from ...vocabulary import (
    Vocabulary,
    vocabulary_from_chinese,
    vocabulary_from_encoder,
    vocabulary_from_vectors,
)

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
CHINESE = "google-bert/bert-base-chinese"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def choose_encoder(languages: Sequence[str]) -> str:
    """The encoder whose vocabulary reads all of `languages`, which come commonest first."""
    if set(languages) <= {"en"}:
        return ENGLISH
    if languages[0] == "zh" and set(languages) <= {"zh", "en"}:
        return CHINESE
    return MULTILINGUAL


def new_vocabulary(name: str, config: QAMatchConfig, texts: Iterable[str]) -> Vocabulary:
    """Build the vocabulary that a recipe names."""
    clauses = hasattr(config, "boundary_token_id")
    if name == "jieba":
        return vocabulary_from_chinese(texts, config.embedding_size, clauses=clauses)
    if Path(name).is_file():
        return vocabulary_from_vectors(name, texts, clauses=clauses)
    if Path(name).suffix in (".txt", ".gz", ".bin", ".vec"):
        raise FileNotFoundError(f"There is no file of word vectors {name}.")
    return vocabulary_from_encoder(name, config.embedding_size, clauses=clauses)
