"""Attention weights, laid over the characters that the user wrote."""

import re
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray

from ..models.batching import PairBatch
from ..models.encoding import encode_pairs
from ..models.errors import InputError
from ..models.modeling_bgmn import BGMNAttentions
from ..models.modeling_omm import OMMAttentions
from ..models.modeling_qamatch import QAMatchPreTrainedModel
from ..models.planning import best_windows, verdicts_of
from ..models.settings import Settings
from ..models.tokenizing import AnyTokenizer, backend_of, encode_start
from ..vocabulary.cleanup import ENTITY
from .explanation import Explanation
from .findings import Span, View

SENTENCE_END = re.compile(
    r"\b(?:mrs?|ms|dr|st|vs|(?:[a-z]\.)+[a-z])\.\s"  # An abbreviation ends nothing.
    r"|([。！？\r\n]|[.!?…][\"')\]]*\s|\.{3}(?!\.))\s*",
    re.IGNORECASE,
)
Weights = NDArray[np.floating]


class _Text:
    """A text's words as the model read them. A word's pieces are joined again."""

    def __init__(
        self, text: str, tokenizer: AnyTokenizer, settings: Settings, offset: int = 0
    ) -> None:
        """Of a long reply, the window that begins at the token `offset`."""
        self.text = text
        limit = offset + settings.max_text_length
        encoding = encode_start("" if text.isspace() else text, backend_of(tokenizer), limit)
        tokens = list(zip(encoding.ids, encoding.offsets, encoding.tokens, strict=True))
        tokens = tokens[offset:limit]
        self.end = max((end for _, (_, end), _ in tokens), default=0)  # of what is read
        # The tokenizer points at only the last character of an entity that it has replaced.
        entities = {found.end(): found.start() for found in re.finditer(ENTITY, text[: self.end])}
        self.words: list[tuple[int, int, list[int]]] = []  # start, end, its tokens' places
        for place, (token_id, (start, end), piece) in enumerate(tokens):
            is_inserted = end not in entities and _is_inserted(piece, text[start:end])
            if is_inserted or token_id == settings.boundary_token_id:
                continue
            start = entities.get(end, start)
            if self.words and (start < self.words[-1][1] or piece.startswith("##")):
                first, last, places = self.words.pop()
                self.words.append((first, max(last, end), [*places, place]))
            else:
                self.words.append((start, end, [place]))

    def span(self, start: int, end: int, weight: float) -> Span:
        return Span(start, end, self.text[start:end], float(weight))

    def spans(self, weights: Weights) -> list[Span]:
        """The words that have weight, rescaled to add up to one. `weights` is [tokens]."""
        sums = [weights[places].sum() for _, _, places in self.words]
        total = sum(sums)
        return [
            self.span(*w[:2], s / total) for w, s in zip(self.words, sums, strict=True) if s > 0
        ]

    def places(self, span: Span) -> list[int]:
        """The tokens of the words in a span."""
        inside = (places for start, _, places in self.words if span.start <= start < span.end)
        return [place for places in inside for place in places]

    def covering(self, words: list[Span], weight: float) -> Span:
        return self.span(words[0].start, words[-1].end, weight)


def _is_inserted(piece: str, original: str) -> bool:
    """A token that cleaning has put in points at the last character of what it replaced."""
    if len(original) != 1 or not (piece + original).isascii() or piece.startswith("["):
        return False
    return piece.removeprefix("##").lower() != original.lower()


def explain(
    model: QAMatchPreTrainedModel, tokenizer: AnyTokenizer, question: str, answer: str
) -> Explanation:
    settings = model.settings
    batch, offsets = best_windows(model, encode_pairs([(question, answer)], tokenizer, settings))
    with model.scoring():
        attentions = model.match(batch, output_attentions=True).get("attentions")
    asked = _Text(question, tokenizer, settings)
    replied = _Text(answer, tokenizer, settings, int(offsets[0]))
    if isinstance(attentions, BGMNAttentions) and attentions.answer is not None:
        words, sentences, views = _by_hop(attentions, asked, replied)
    elif isinstance(attentions, OMMAttentions):
        words, sentences, views = _by_clause(attentions, asked, replied)
    else:
        raise InputError("Only BGMN and OMM models that attend to the answer can explain a result.")
    # The reply and each of its sentences are judged in one call.
    verdicts = verdicts_of(model, _with_sentences(batch, replied, sentences))
    values = verdicts.probabilities[0]
    merits = [sentence.weight for sentence in sentences]
    if settings.positive_label is not None:
        merits = verdicts.probabilities[1:, settings.labels.index(settings.positive_label)].tolist()
    probabilities = dict(zip(settings.labels, values.tolist(), strict=True))
    return Explanation(
        question=question,
        answer=answer,
        label=settings.labels[values.argmax()],
        score=None if settings.positive_label is None else probabilities[settings.positive_label],
        probabilities=probabilities,
        role=verdicts.role_names(settings)[0],
        words=words,
        sentences=sentences,
        best_sentence=sentences[np.argmax(merits)] if sentences else None,
        views=views,
    )


def _with_sentences(pair: PairBatch, answer: _Text, sentences: list[Span]) -> PairBatch:
    """The one pair, and then its question with each sentence as a reply of its own."""
    question, reply = pair.pairs[0]
    texts = np.split(pair.tokens, pair.lengths.cumsum()[:-1])
    parts = [texts[question], texts[reply], *(texts[reply][answer.places(s)] for s in sentences)]
    pairs = np.array([[0, index] for index in range(1, len(parts))])
    return PairBatch(np.concatenate(parts), np.array([*map(len, parts)]), pairs)


def _by_hop(
    attentions: BGMNAttentions, question: _Text, answer: _Text
) -> tuple[list[Span], list[Span], list[View]]:
    """A word's weight is its mean over the hops, and a sentence's is the sum over its words."""
    views = [
        View(side, f"hop {hop}", text.spans(weights))
        for side, text, hops in zip(attentions._fields, (question, answer), attentions, strict=True)
        if hops is not None
        for hop, weights in enumerate(_first(hops), start=1)
    ]
    words = answer.spans(_first(attentions.answer).mean(axis=0))
    ends = [
        found.end() for found in SENTENCE_END.finditer(answer.text, 0, answer.end + 1) if found[1]
    ]
    edges = np.searchsorted([word.start for word in words], [0, *ends, len(answer.text)])
    groups = [words[start:end] for start, end in pairwise(np.unique(edges))]
    return words, [answer.covering(g, sum(word.weight for word in g)) for g in groups], views


def _by_clause(
    attentions: OMMAttentions, question: _Text, answer: _Text
) -> tuple[list[Span], list[Span], list[View]]:
    """As in the paper's figure 4, a word's weight within its clause is scaled by the clause's."""
    asked, replied = _first(attentions.question), _first(attentions.answer)
    shares = np.full(len(replied), 1 / len(replied))
    if attentions.sentence is not None:
        shares = _first(attentions.sentence)
    words, sentences, views = [], [], []
    for clause, share in enumerate(shares):
        own = answer.spans(replied[clause])
        if own:
            name = f"clause {clause + 1}"
            views += [
                View("question", name, question.spans(asked[clause])),
                View("answer", name, own),
            ]
            words += [answer.span(word.start, word.end, word.weight * share) for word in own]
            sentences.append(answer.covering(own, share))
    return words, sentences, views


def _first(batch: torch.Tensor | None) -> Weights:
    assert batch is not None
    return batch[0].float().cpu().numpy()
