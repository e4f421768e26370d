"""A BERT-like tokenizer's ids, several times sooner: each distinct word is tokenized once, and a
plain one is looked up in the vocabulary, without the normalizers and their offsets."""

import re
import string
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from tokenizers import Tokenizer

from .batching import Ints, blocks

Tokens = tuple[Ints, Ints]  # the ids [tokens] end to end, and the texts' lengths [texts]

CALL = 100_000  # Characters. Between calls, other threads get their turn at the tokenizer.
FEW = 600  # Characters. Fewer are not worth waking the tokenizer's threads for.
_HAN = re.compile("([\u4e00-\u9fff])")
_PARTS = re.compile(r"[a-z0-9]+|[!-~]")
# What may count as plain, widest first. Entities and tags never do: the normalizers change them.
_PLAIN = [re.compile(r"[\t\n!-%'-;=-~]*"), re.compile(r"[A-Za-z0-9]*"), re.compile("")]
_PROBES = ["The", "BANK", "3.5", *(f"Ab{2 * c}Ba1{c}" for c in string.punctuation + "\t\n")]


def flattened(texts: Iterable[Sequence[int]]) -> Tokens:
    listed = list(texts)
    lengths = np.fromiter(map(len, listed), np.int64, len(listed))
    return np.fromiter(chain.from_iterable(listed), np.int64), lengths


def ids_of(texts: list[str], backend: Tokenizer) -> Iterator[list[int]]:
    """As the tokenizer itself gives them."""
    size = sum(map(len, texts))
    if size <= FEW:
        return (backend.encode(text, add_special_tokens=False).ids for text in texts)
    parts = [texts]
    if size > CALL:
        parts = [texts[block] for block in blocks(np.array([*map(len, texts)]) + 1, CALL)]
    encoded = (backend.encode_batch_fast(part, add_special_tokens=False) for part in parts)
    return (encoding.ids for encodings in encoded for encoding in encodings)


@dataclass(frozen=True)
class WordReader:
    """What may be assumed of one tokenizer."""

    plain: re.Pattern[str]  # Such words need only lower case, and their punctuation set apart.
    splits_han: bool  # whether each Chinese character is a word

    @classmethod
    def of(cls, backend: Tokenizer) -> "WordReader | None":
        """None unless a text's tokens are those of its words. A tag alone may span words."""
        added = backend.get_added_tokens_decoder().values()
        is_bert = type(backend.pre_tokenizer).__name__ == "BertPreTokenizer"
        if not is_bert or any(" " in token.content for token in added):
            return None
        own_words = [token.content for token in added if not token.special]
        joined, apart = ids_of(["a好的b", "a 好 的 b"], backend)
        splits_han = joined == apart and not any(map(_HAN.search, own_words))
        for plain in _PLAIN[-1:] if any(map(str.isascii, own_words)) else _PLAIN:
            probes = [*filter(plain.fullmatch, _PROBES)]
            expected = [*ids_of(probes, backend)]
            if [ids.tolist() for ids in _looked_up(probes, backend)] == expected:
                break
        return cls(plain, splits_han)

    def tokens(self, texts: list[str], backend: Tokenizer) -> Tokens:
        split = [*map(self._words, texts)]
        plain: list[str] = []
        others: list[str] = []
        is_plain = self.plain.fullmatch
        for word in set().union(*split):
            (plain if is_plain(word) else others).append(word)
        ids = dict(zip(plain, map(bytes, _looked_up(plain, backend)), strict=True))
        for word, own in zip(others, ids_of(others, backend), strict=True):
            ids[word] = bytes(array("q", own))
        packed = [b"".join(map(ids.__getitem__, words)) for words in split]
        lengths = np.fromiter(map(len, packed), np.int64, len(packed)) // 8
        return np.frombuffer(bytearray().join(packed), np.int64), lengths

    def _words(self, text: str) -> list[str]:
        if "<" in text:  # It may hold a tag.
            return [text]
        if self.splits_han and not text.isascii():
            text = " ".join(_HAN.split(text))
        return text.split(" ")


def _looked_up(words: list[str], backend: Tokenizer) -> Iterator["array[int]"]:
    model = backend.model
    id_of, pieces_of, parts_of = model.token_to_id, model.tokenize, _PARTS.findall
    for word in map(str.lower, words):
        ids = array("q")
        for part in (word,) if word.isalnum() else parts_of(word):
            whole = id_of(part)
            if whole is None:
                ids.extend([piece.id for piece in pieces_of(part)])
            else:
                ids.append(whole)
        yield ids
