"""BGMN's text pipeline: word tokens as NLTK makes them, with GloVe or word2vec vectors."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

from .assembly import UNKNOWN, Vocabulary, assemble, common_tokens, split_words
from .vector_files import read_vectors

MAX_WORDS = 100_000
_ABBREVIATION = r"(?<!\b[a-z]|\b(?:mr|ms|dr|st|vs|co)|\b(?:mrs|ltd|inc))"
_WORD_END = r"(?=$|[^\w'])"
# What stands alone inside a run of non-space characters.
_SEPARATE = [
    r"``|''|\.{2,}|--|[;@#$%&?!*()\[\]{}<>«»„`]",
    r"[:,](?!\d)",
    rf"{_ABBREVIATION}\.(?=[\])}}>']*$)",
    rf"(?<=[^'])(?:n't|'(?:s|m|d|ll|re|ve)?){_WORD_END}",
    r"(?<=\bcan)not\b|(?<=\bgon|\bwan)na\b|(?<=\bgot)ta\b|(?<=\bgim|\blem)me\b",
]


def word_tokenizer(words: Sequence[str] = (), lowercase: bool = True) -> Tokenizer:
    """Penn Treebank tokens. Id 0 is the unknown word, and `words` follow."""
    vocabulary = {word: i for i, word in enumerate([UNKNOWN, *words])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, UNKNOWN))
    tokenizer.normalizer = normalizers.Sequence(
        [
            normalizers.Replace(Regex(r'(?<![^\s(\[{<])"'), "``"),
            normalizers.Replace('"', "''"),
            *([normalizers.Lowercase()] if lowercase else []),
        ]
    )
    separate = pre_tokenizers.Split(Regex(f"(?i){'|'.join(_SEPARATE)}"), "isolated")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), separate])
    return tokenizer


def vocabulary_from_vectors(
    path: str | os.PathLike[str],
    texts: Iterable[str] = (),
    *,
    clauses: bool = False,
    max_words: int = MAX_WORDS,
) -> Vocabulary:
    """The file's first `max_words` words, and any later ones that are common in `texts`.

    Every other word has the zero vector. Text is lower-cased unless the file's words have case.
    """
    cased = split_words(word_tokenizer(lowercase=False), texts)
    common = common_tokens(cased) | common_tokens(map(str.lower, words) for words in cased)
    vectors = read_vectors(
        Path(path),
        lambda position, word: word != UNKNOWN and (position < max_words or word in common),
    )
    lowercase = sum(word != word.lower() for word in vectors) < 0.05 * len(vectors)
    known = np.stack(list(vectors.values()))
    table = torch.from_numpy(np.concatenate([np.zeros_like(known[:1]), known]))
    return assemble(word_tokenizer(list(vectors), lowercase), table, clauses)
