"""Tokenizers and their word vectors."""

from .hub import Vocabulary, vocabulary_from_encoder

__all__ = ["Vocabulary", "vocabulary_from_encoder"]
