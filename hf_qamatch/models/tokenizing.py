"""From texts to their token ids. In bulk, each distinct word is tokenized only once."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import Any

import numpy as np

from .batching import Ints, blocks, items_of, owners, positions, starts

Tokens = tuple[Ints, Ints]  # the ids [tokens] end to end, and the texts' lengths [texts]

BLOCK = 2_000_000  # Characters a call: bounds the memory of the tokenizer's own records.
BULK = 20_000  # Characters. In less, too few words repeat.
WORDS_A_STRING = 200
MARK = "§"  # Stands between the words of a string, as a token of its own.


def backend_of(tokenizer: Any) -> Any:
    """The `tokenizers.Tokenizer` of a transformers tokenizer, or that one itself."""
    backend = getattr(tokenizer, "backend_tokenizer", tokenizer)
    # It keeps the options of the tokenizer's last call. Each call sets them anew.
    if backend.truncation or backend.padding:
        backend.no_truncation()
        backend.no_padding()
    return backend


def flattened(texts: Iterable[Sequence[int]]) -> Tokens:
    listed = list(texts)
    lengths = np.fromiter(map(len, listed), np.int64, len(listed))
    return np.fromiter(chain.from_iterable(listed), np.int64), lengths


def tokenize(texts: list[str], backend: Any, limit: int) -> tuple[Tokens, int]:
    """The texts' first `limit` tokens, and how many texts had more."""
    if sum(map(len, texts)) <= BULK:
        return shortened(_whole(texts, backend), limit)
    way = _word_by_word if _splits_at_spaces(backend) else _whole
    sizes = np.fromiter(map(len, texts), np.int64, len(texts)) + 100
    done = (shortened(way(texts[block], backend), limit) for block in blocks(sizes, BLOCK))
    parts, cuts = zip(*done, strict=True)
    tokens, lengths = map(np.concatenate, zip(*parts, strict=True))
    return (tokens, lengths), sum(cuts)


def shortened(texts: Tokens, limit: int) -> tuple[Tokens, int]:
    tokens, lengths = texts
    if not (cut := np.count_nonzero(lengths > limit)):
        return texts, 0
    return (tokens[positions(lengths) < limit], np.minimum(lengths, limit)), int(cut)


def _whole(texts: list[str], backend: Any) -> Tokens:
    return flattened(e.ids for e in backend.encode_batch_fast(texts, add_special_tokens=False))


def _splits_at_spaces(backend: Any) -> bool:
    """Whether a text's tokens are those of its words. Of our clean-up, only tags span words."""
    return (
        type(backend.pre_tokenizer).__name__ == "BertPreTokenizer"
        and not any(" " in added.content for added in backend.get_added_tokens_decoder().values())
        and _whole([MARK], backend)[0].tolist() == [backend.token_to_id(MARK)]
    )


def _word_by_word(texts: list[str], backend: Any) -> Tokens:
    # A text that may hold a tag or the mark is tokenized whole, and stands for one word.
    is_whole = np.array(["<" in text or MARK in text for text in texts])
    plain, others = ([texts[i] for i in np.flatnonzero(is_whole == flag)] for flag in (False, True))
    numbers: dict[str, int] = defaultdict(count().__next__)
    words = np.fromiter(
        map(numbers.__getitem__, " ".join(plain).split(" ") if plain else ()), np.int64
    )

    distinct, separator = list(numbers), f" {MARK} "
    strings = [
        separator.join(distinct[start : start + WORDS_A_STRING]) + separator
        for start in range(0, len(distinct), WORDS_A_STRING)
    ]
    ids, lengths = _whole(strings + others, backend)
    is_mark = ids == backend.token_to_id(MARK)
    is_mark[lengths[: len(strings)].sum() :] = False
    pieces = np.concatenate(
        [np.diff(np.flatnonzero(is_mark), prepend=-1) - 1, lengths[len(strings) :]]
    )

    counts = np.ones(len(texts), np.int64)
    counts[~is_whole] = [text.count(" ") + 1 for text in plain]
    units, from_whole = np.empty(counts.sum(), np.int64), is_whole[owners(counts)]
    units[~from_whole], units[from_whole] = words, len(distinct) + np.arange(len(others))
    return ids[~is_mark][items_of(pieces, units)], np.add.reduceat(pieces[units], starts(counts))
