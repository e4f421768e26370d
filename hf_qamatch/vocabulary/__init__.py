"""Tokenizers and their word vectors."""

from .assembly import Vocabulary
from .chinese import vocabulary_from_chinese
from .english import vocabulary_from_vectors
from .hub import vocabulary_from_encoder

__all__ = [
    "Vocabulary",
    "vocabulary_from_chinese",
    "vocabulary_from_encoder",
    "vocabulary_from_vectors",
]
