"""How closely our plain tokenizers follow NLTK and Jieba, which the two papers use.

Agreement is F1 over tokens. Needs QAMATCH_DATA, and NLTK's punkt_tab data.
"""

import os
from collections.abc import Callable, Iterable
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path

import jieba
import nltk
from tokenizers import Tokenizer

from hf_qamatch.data import load_splits
from hf_qamatch.vocabulary.chinese import jieba_tokenizer
from hf_qamatch.vocabulary.english import word_tokenizer

Split = Callable[[str], Iterable[str]]


def agreement(texts: list[str], ours: Split, theirs: Split) -> str:
    shared = total = identical = 0
    for text in texts:
        a, b = (
            [token.lower() for token in split(text) if token.strip()] for split in (ours, theirs)
        )
        shared += sum(m.size for m in SequenceMatcher(None, a, b, False).get_matching_blocks())
        total += len(a) + len(b)
        identical += a == b
    return (
        f"{2 * shared / total:.2%} of tokens, {identical / len(texts):.2%} of {len(texts):,} texts"
    )


def texts_of(folder: Path) -> list[str]:
    tables = load_splits(folder).values()
    return sorted({text for table in tables for text in table.questions + table.answers})


def english_words(tokenizer: Tokenizer, text: str) -> list[str]:
    pieces = tokenizer.pre_tokenizer.pre_tokenize_str(tokenizer.normalizer.normalize_str(text))
    return [word for word, _ in pieces]


def chinese_words(tokenizer: Tokenizer, text: str) -> list[str]:
    return [text[start:end] for start, end in tokenizer.encode(text).offsets]


if __name__ == "__main__":
    corpora = Path(os.environ["QAMATCH_DATA"])
    english = texts_of(corpora / "semeval2015")
    print("NLTK:", agreement(english, partial(english_words, word_tokenizer()), nltk.word_tokenize))
    chinese = texts_of(corpora / "taobao")
    for min_texts in (1, 5):
        words = partial(chinese_words, jieba_tokenizer(chinese, min_texts))
        for hmm in (False, True):
            result = agreement(chinese, words, partial(jieba.cut, HMM=hmm))
            print(f"Jieba, HMM={hmm}, words in at least {min_texts} texts: {result}")
