"""From raw text, or from the standard pair encoding, to a `PairBatch`."""

import warnings
from collections.abc import Iterable, Sequence
from typing import TypeGuard

import numpy as np
from numpy.typing import NDArray

from .batching import Ints, PairBatch, starts
from .errors import InputError
from .missing import is_missing
from .settings import Settings
from .tokenizing import (
    AnyTokenizer,
    Tokens,
    backend_of,
    cleaned,
    flattened,
    replaced,
    shortened,
    tokenize,
)

MAX_CHARACTERS = 1_000_000
PAIR_TYPES = (tuple, list, np.ndarray)
HAN = "\u3400-\u9fff"  # Chinese characters, as a range for a regular expression


class TruncationWarning(UserWarning):
    """Some texts were longer than the model reads; `count` says how many distinct ones."""

    def __init__(self, count: int, limit: int) -> None:
        super().__init__(count, limit)
        self.count, self.limit = count, limit

    def __str__(self) -> str:
        subject = "1 text was" if self.count == 1 else f"{self.count} texts were"
        return f"{subject} cut to the first {self.limit} tokens."


# Python would otherwise report a given count only once. The user's own filters still come first.
warnings.filterwarnings("always", category=TruncationWarning, append=True)


def is_plain_text(text: object) -> TypeGuard[str]:
    """Whether `check_text` is sure to pass, so that a loop need not build the value's name."""
    return type(text) is str and text.isascii() and len(text) <= MAX_CHARACTERS


def check_text(text: object, name: str) -> None:
    """Raise an error that calls the value `name`, unless it is text that can be scored."""
    if not isinstance(text, str):
        raise TypeError(f"{name} must be text, not {type(text).__name__} ({text!r:.40}).")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{name} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{name} is not valid Unicode at character {error.start}.") from None


def text_of(value: object, name: str) -> str:
    """The value as text that can be scored. A missing one is the empty text."""
    if not isinstance(value, str) and is_missing(value):
        return ""
    check_text(value, name)
    return str(value)


def distinct_texts(pairs: Iterable[Sequence[object]]) -> tuple[list[str], Ints]:
    """Each text of (question, answer) pairs once, and the pairs [pairs, 2] among those."""
    texts: dict[str, int] = {}
    indices = []
    for row, pair in enumerate(pairs):
        if not isinstance(pair, PAIR_TYPES) or len(pair) != 2:
            raise TypeError(f"Pair {row} must be (question, answer), not {pair!r:.60}.")
        for side, text in enumerate(pair):
            index = texts.get(text) if type(text) is str else None
            if index is None:
                if not is_plain_text(text):
                    text = text_of(text, f"The {'answer' if side else 'question'} of pair {row}")
                index = texts.setdefault(text, len(texts))
            indices.append(index)
    return list(texts), np.array(indices, np.int64).reshape(-1, 2)


def encode_texts(
    texts: list[str],
    pairs: Ints,  # [pairs, 2]: among the texts
    tokenizer: AnyTokenizer,
    settings: Settings,
) -> PairBatch:
    texts, backend = cleaned(texts, backend_of(tokenizer))
    # Some tokenizers have tokens for white space.
    texts = ["" if text.isspace() else text for text in texts]
    # One more token than is read tells that a text was cut.
    tokens = tokenize(texts, backend, settings.max_text_length + 1)
    long = np.flatnonzero(tokens[1] > settings.max_text_length)
    if len(long) and settings.max_reply_length > settings.max_text_length:
        long = np.intersect1d(long, pairs[:, 1])
        whole = tokenize([texts[i] for i in long], backend, settings.max_reply_length + 1)
        tokens = replaced(tokens, long, whole)
    return _assemble(tokens, pairs, settings)


def encode_pairs(
    pairs: Iterable[Sequence[object]], tokenizer: AnyTokenizer, settings: Settings
) -> PairBatch:
    """Tokenize each distinct text of (question, answer) pairs once."""
    return encode_texts(*distinct_texts(pairs), tokenizer, settings)


def split_pair_encoding(
    input_ids: Ints,  # [pairs, positions]
    attention_mask: Ints | None,  # [pairs, positions]
    token_type_ids: Ints | None,  # [pairs, positions]
    settings: Settings,
) -> PairBatch:
    """Take `[CLS] question [SEP] answer [SEP]` rows apart, and keep each distinct text once."""
    real = input_ids != settings.pad_token_id if attention_mask is None else attention_mask != 0
    is_separator = input_ids == settings.sep_token_id
    if token_type_ids is None:
        token_type_ids = is_separator.cumsum(axis=1) - is_separator
    sides: NDArray[np.bool_] = np.stack([token_type_ids == 0, token_type_ids != 0], axis=1)

    texts: dict[tuple[int, ...], int] = {}
    indices = []
    for row, masks in zip(input_ids, sides & real[:, None], strict=True):
        question, answer = (row[mask].tolist() for mask in masks)
        if question[:1] == [settings.cls_token_id]:
            del question[0]
        for ids in (question, answer):
            if ids[-1:] == [settings.sep_token_id]:
                del ids[-1]
            indices.append(texts.setdefault(tuple(ids), len(texts)))
    return _assemble(flattened(texts), np.array(indices, np.int64).reshape(-1, 2), settings)


def _assemble(texts: Tokens, pairs: Ints, settings: Settings) -> PairBatch:
    """Cut the texts to what is read. A text with no tokens reads as one padding token."""
    tokens, lengths = texts
    if lengths.max(initial=0) > settings.max_text_length:
        limits = np.full(len(lengths), settings.max_text_length)
        limits[pairs[:, 1]] = settings.max_reply_length
        cuts = np.unique(limits[lengths > limits], return_counts=True)
        for limit, count in zip(*cuts, strict=True):
            warnings.warn(TruncationWarning(int(count), int(limit)), stacklevel=6)
        tokens, lengths = shortened(texts, limits)
    if not lengths.all():
        tokens = np.insert(tokens, starts(lengths)[lengths == 0], settings.pad_token_id)
    return PairBatch(tokens, np.maximum(lengths, 1), pairs)
