"""Whether a model can read some questions.

A WordPiece vocabulary spells most languages with no unknown token, but in many small pieces. It
spells jargon that way too, but jargon has the common words of the model's language around it.
"""

import re
from collections import Counter
from collections.abc import Sequence
from math import sqrt
from typing import Any

from ..models.encoding import HAN
from ..models.tokenizing import backend_of

SAMPLE = 24  # questions
SAMPLE_CHARACTERS = 300  # of each
MIN_WORDS = 6
TERSE = 8  # words a question
SHORT = 7  # Letters. Longer words break up in any language, and so tell nothing.
MOST_PIECES = 3  # No word counts for more, and an unknown one counts for this.
COMMON_WORDS = 100
COMMON_SHARE = 0.25  # Text with this share of them is in the model's language.
MIN_QUESTIONS = 5  # A word in fewer is not common, and may be private.

_WORD = re.compile(rf"[{HAN}]|[^\W\d_{HAN}]+")
_LINK_OR_CODE = re.compile(r"(?<![!-~])[!-~]*?(?:[_/\\=@<>{}]|[A-Za-z][.\d][A-Za-z\d])[!-~]*")


def sample(questions: Sequence[str], size: int = SAMPLE) -> list[str]:
    distinct = list(dict.fromkeys(questions))
    return [text[:SAMPLE_CHARACTERS] for text in distinct[:: -(-len(distinct) // size) or 1]]


def language_settings(questions: Sequence[str], tokenizer: Any, known: str = "") -> dict[str, Any]:
    """The config fields that describe the language of a model's training questions."""
    questions = sample(questions, 2000)
    counts = Counter(w for text in questions for w in sorted(set(_WORD.findall(text.lower()))))
    common = [word for word, count in counts.most_common(COMMON_WORDS) if count >= MIN_QUESTIONS]
    pieces, _ = _pieces_per_word(" ".join(questions), tokenizer)
    return {"pieces_per_word": round(max(pieces, 1), 3), "common_words": known or " ".join(common)}


def unreadable(questions: Sequence[str], tokenizer: Any, config: Any) -> str | None:
    """Why the model cannot read these questions; or None if it can, or there is too little text."""
    if (usual := config.pieces_per_word) is None:
        return None
    text = " ".join(questions := sample(questions))
    words, common = _WORD.findall(text.lower()), set(config.common_words.split())
    if sum(word in common for word in words) >= COMMON_SHARE * len(words):
        return None
    # Titles such as "nginx tls cert renew" have no common words either.
    is_terse = len(words) < TERSE * len(questions)
    if is_terse and "".join(words).isascii() and config.common_words.isascii():
        return None
    found, count = _pieces_per_word(text, tokenizer)
    if count < MIN_WORDS or found <= usual * (1.2 + 0.6 / sqrt(count)):
        return None
    return (
        f"This model cannot read the questions: it breaks their words into {found:.1f} pieces, "
        f"against {usual:.1f} in its own language. Train one on your data with `qamatch train`, "
        "or pass --any-language (in Python, check_language=False to predict)."
    )


def _pieces_per_word(text: str, tokenizer: Any) -> tuple[float, int]:
    """The mean over short words that are not names, and how many different ones there were."""
    words = [
        word[:SHORT]
        for word in _WORD.findall(_LINK_OR_CODE.sub(" ", text))
        if not word.isascii() or (1 < len(word) <= SHORT and word.islower())
    ]
    backend = backend_of(tokenizer)
    encoding = backend.encode(words, is_pretokenized=True, add_special_tokens=False)
    pieces: Counter[int] = Counter()
    for word, token in zip(encoding.word_ids, encoding.ids, strict=True):
        pieces[word] += MOST_PIECES if backend.id_to_token(token) in ("[UNK]", "<unk>") else 1
    total = sum(min(count, MOST_PIECES) for count in pieces.values())
    return total / max(len(pieces), 1), len(set(words))
