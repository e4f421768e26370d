"""The sentence that answers: the one that scores highest as a reply by itself. Needs no torch."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from tokenizers import Tokenizer

from ..backends.choice import AnyBackend
from ..models.batching import PairBatch, owners, starts
from ..models.planning import verdicts_of
from ..models.tokenizing import cleaned, tokenize
from .own_words import OwnWords

WRAPPED = 55  # characters. After a line this long, a small letter goes on with its sentence.
_SENTENCE_END = re.compile(
    r"[.!?…。！？\n](?:"
    r"(?<=[。！？])[。！？”」）]*+"
    rf"|(?<=\n)(?!(?<=[^\n]{{{WRAPPED}}}[\w, )\"']\n)(?:[a-z(]|I ))"
    r"|(?<=[.!?…])[\"')\]]*+(?=\s)"
    r"(?<!\b(?i:mr|ms|dr|st|vs)\.)(?<!\b(?i:mrs)\.)(?<!\b[A-Za-z]\.[A-Za-z]\.)"  # abbreviations
    r"(?<!\A\d\.)(?<!\n\d\.)"  # the number of a step
    r"|(?<=\.\.\.)(?!\.))"
)
_ADDRESS = re.compile(r"(?:(?i:hi|hello|hey|dear)(?: \S+){0,2}|@\S+(?: @\S+)*)[,!.]?")
_NAME = re.compile(r"(?!(?:Yes|No)\b)[A-Z][a-z]+(?: [A-Z][a-z]*)?")
_WORD = re.compile(r"\w")
READ = 100_000  # characters of a reply's own words. That is about as far as any model reads.


@dataclass(frozen=True)
class Sentence:
    """`text` is characters `start` to `end` of the reply, as it was given."""

    start: int
    end: int
    text: str


class Sentences:
    """A reply's own sentences: none is from a quoted message or a signature."""

    def __init__(self, reply: str, question: str = "") -> None:
        self.reply, self._own = reply, OwnWords(reply)
        own = self._own.text[:READ]
        parts: list[tuple[int, str]] = []  # where each starts in the own words, and its text
        start = 0
        for end in [*(found.end() for found in _SENTENCE_END.finditer(own)), len(own)]:
            text = own[start:end].lstrip()
            if text:
                parts.append((end - len(text), text.rstrip()))
            start = end
        self._parts = [part for part in parts if _WORD.search(part[1])] or parts
        if "\n>" in own:  # Cleaning keeps a quote that is led up to, even if it is the question's.
            asked = _unquoted(question)
            own_parts = [part for part in self._parts if _unquoted(part[1]) not in asked]
            self._parts = own_parts or self._parts
        self.texts = [text for _, text in self._parts]  # without markup

    def located(self, index: int) -> Sentence:
        start, text = self._parts[index]
        end = start + len(text)
        if text[-1] not in ".!?…" and self._own.text.startswith(" ", end):
            end += 1  # Cleaning leaves a space for the rest of a link, which belongs to it.
        start, end = self._own.in_post([start, end])
        written = self.reply[start:end].rstrip()
        return Sentence(start, start + len(written), written)

    def starts(self) -> list[int]:
        """Where each begins in the reply."""
        edges = [edge for start, text in self._parts for edge in (start, start + len(text))]
        return self._own.in_post(edges)[::2]


def _unquoted(text: str) -> str:
    return " ".join(text[:READ].replace(">", " ").split())


def _courtesies(sentences: Sequence[str]) -> list[bool]:
    """Which only address someone, or sign the reply. Alone, a name can look like an answer."""
    found = [_ADDRESS.fullmatch(text) is not None for text in sentences]
    if _NAME.fullmatch(sentences[-1]) and not sentences[-2].endswith(":"):
        found[-1] = True
    return found


def best_sentences(
    backend: AnyBackend, tokenizer: Tokenizer, pairs: Sequence[tuple[str, str]]
) -> list[Sentence | None]:
    """For each (question, reply), the reply's best sentence; None if it has no words."""
    replies = [Sentences(reply, question) for question, reply in pairs]
    questions = [question for question, _ in pairs]
    chosen = best_candidates(backend, tokenizer, questions, [reply.texts for reply in replies])
    return [
        reply.located(index) if reply.texts else None
        for reply, index in zip(replies, chosen, strict=True)
    ]


def best_candidates(
    backend: AnyBackend,
    tokenizer: Tokenizer,
    questions: Sequence[str],
    candidates: Sequence[Sequence[str]],  # for each question
) -> list[int]:
    """Which of each question's candidates scores highest. With fewer than two, none is scored."""
    settings = backend.settings
    chosen = np.zeros(len(questions), np.int64)
    contested = [row for row, texts in enumerate(candidates) if len(texts) > 1]
    if not contested:
        return chosen.tolist()
    numbers: dict[str, int] = {}
    pairs = [
        numbers.setdefault(text, len(numbers))
        for row in contested
        for candidate in candidates[row]
        for text in (questions[row], candidate)
    ]
    # Whoever scored the whole reply has been told of any cut, so this does not warn again.
    tokens, lengths = tokenize(*cleaned(list(numbers), tokenizer), settings.max_text_length)
    tokens = np.insert(tokens, starts(lengths)[lengths == 0], settings.pad_token_id)
    batch = PairBatch(tokens, np.maximum(lengths, 1), np.array(pairs).reshape(-1, 2))
    positive = settings.labels.index(str(settings.positive_label))
    scores = verdicts_of(backend, batch).probabilities[:, positive]
    scores = scores - np.concatenate([_courtesies(candidates[row]) for row in contested])
    counts = np.array([len(candidates[row]) for row in contested])
    chosen[contested] = np.lexsort((-scores, owners(counts)))[starts(counts)] - starts(counts)
    return chosen.tolist()
