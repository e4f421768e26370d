"""OMM's text pipeline: Jieba's segmentation, with word2vec vectors trained on the user's text.

Without its HMM, Jieba takes the likeliest path through a dictionary of word frequencies. A Unigram
tokenizer does the same, and needs no Python to run.
"""

import math
import re
import sys
from collections.abc import Iterable, Mapping
from importlib.resources import files
from importlib.util import find_spec

import torch
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

from ..extras import require
from ..models.errors import InputError
from .assembly import MIN_TEXTS, UNKNOWN, Vocabulary, assemble, common_tokens, split_words
from .hub import reduce_width

HAN = "\u4e00-\u9fd5"
WORD2VEC_EPOCHS = 15


def jieba_tokenizer(texts: Iterable[str], min_texts: int = MIN_TEXTS) -> Tokenizer:
    """Segments as Jieba does, with only the words that are in at least `min_texts` of `texts`.

    A rarer word falls into the shorter words and characters that are kept.
    """
    frequencies = _dictionary()
    total = sum(frequencies.values())
    pieces = split_words(_unigram({}, total), texts)
    # Characters, Latin runs and marks that the dictionary lacks count as seen once, as in Jieba.
    units = [{u for piece in text for u in re.findall("[a-z0-9]+|.", piece)} for text in pieces]
    frequencies = dict.fromkeys(set().union(*units), 1) | frequencies
    words = _segment(_unigram(frequencies, total), pieces)
    kept = common_tokens(words, min_texts) | common_tokens(units, min_texts)
    return _unigram({word: frequencies[word] for word in sorted(kept)}, total)


def vocabulary_from_chinese(
    texts: Iterable[str], width: int = 100, *, clauses: bool = False, window: int = 1
) -> Vocabulary:
    """Learn words and their skip-gram vectors from unlabelled texts, repeatably."""
    if sys.version_info >= (3, 14) and not find_spec("gensim"):
        raise InputError('The "jieba" vocabulary needs Python 3.13 or older.')
    require("gensim", "jieba")
    from gensim.models import Word2Vec

    texts = list(texts)
    tokenizer = jieba_tokenizer(texts)
    if tokenizer.get_vocab_size() == 1:
        raise InputError(f"Too little text for a vocabulary: no word is in {MIN_TEXTS} texts.")
    sentences = _segment(tokenizer, split_words(tokenizer, texts))
    learned = Word2Vec(
        sentences,
        vector_size=width,
        window=window,
        sg=1,
        min_count=1,
        epochs=WORD2VEC_EPOCHS,
        workers=1,
    ).wv
    rows = [tokenizer.token_to_id(word) for word in learned.index_to_key]
    vectors = torch.zeros(tokenizer.get_vocab_size(), width)
    vectors[rows] = reduce_width(torch.from_numpy(learned.vectors), width)  # centred and scaled
    return assemble(tokenizer, vectors, clauses)


def _dictionary() -> dict[str, int]:
    lines = (files("jieba") / "dict.txt").read_text("utf-8").lower().splitlines()
    return {word: int(count) for word, count, _ in map(str.split, lines)}


def _unigram(frequencies: Mapping[str, int], total: int) -> Tokenizer:
    scores = [(word, math.log(count / total)) for word, count in frequencies.items()]
    tokenizer = Tokenizer(models.Unigram([(UNKNOWN, -math.log(total)), *scores], unk_id=0))
    tokenizer.normalizer = normalizers.Lowercase()
    pieces = pre_tokenizers.Split(Regex(f"[{HAN}a-z0-9]+|."), "isolated")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pieces])
    return tokenizer


def _segment(tokenizer: Tokenizer, texts: list[list[str]]) -> list[list[str]]:
    """Pre-tokenized texts as the tokenizer's tokens, with `UNKNOWN` for those that it lacks."""
    encodings = tokenizer.encode_batch_fast(texts, is_pretokenized=True)
    return [[str(tokenizer.id_to_token(i)) for i in encoding.ids] for encoding in encodings]
