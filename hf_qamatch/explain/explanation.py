"""Attention weights, laid over the characters that the user wrote."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import PreTrainedTokenizerFast

from ..models.encoding import encode_pairs
from ..models.errors import InputError
from ..models.modeling_bgmn import BGMNAttentions
from ..models.modeling_omm import OMMAttentions
from ..models.modeling_qamatch import QAMatchPreTrainedModel
from ..vocabulary.cleanup import ENTITY

SENTENCE_END = re.compile(
    r"\b(?:mrs?|ms|dr|st|vs|(?:[a-z]\.)+[a-z])\.\s"  # An abbreviation ends nothing.
    r"|([。！？\r\n]|[.!?…][\"')\]]*\s|\.{3}(?!\.))\s*",
    re.IGNORECASE,
)
Weights = NDArray[np.floating]


@dataclass(frozen=True)
class Span:
    """`text` is characters `start` to `end` of the question or the answer."""

    start: int
    end: int
    text: str
    weight: float


@dataclass(frozen=True)
class View:
    """One distribution of attention: a hop of BGMN in one direction, or one clause of OMM."""

    side: str  # "question" or "answer": the text that is attended to
    name: str  # such as "hop 1" or "clause 2"
    words: list[Span]  # their weights add up to one


@dataclass(frozen=True)
class Explanation:
    question: str
    answer: str
    label: str
    score: float | None
    probabilities: dict[str, float]
    words: list[Span]  # the answer's words, with weights that add up to one
    sentences: list[Span]  # the answer's sentences (OMM: clauses), likewise
    best_sentence: Span | None  # None for an answer with no words
    views: list[View]

    def to_html(self) -> str:
        """A page that needs no other file."""
        from .webpage import page

        return page(self)

    def _repr_html_(self) -> str:
        from .webpage import figure

        return figure(self)

    def __str__(self) -> str:
        from .terminal import explanation_text

        return explanation_text(self, colour=False)


class _Text:
    """A text's words as the model read them. A word's pieces are joined again."""

    def __init__(self, text: str, tokenizer: PreTrainedTokenizerFast, config: Any) -> None:
        self.text = text
        encoding = tokenizer.backend_tokenizer.encode(text, add_special_tokens=False)
        tokens = list(zip(encoding.ids, encoding.offsets, encoding.tokens, strict=True))
        # The tokenizer points at only the last character of an entity that it has replaced.
        entities = {found.end(): found.start() for found in re.finditer(ENTITY, text)}
        self.words: list[tuple[int, int, list[int]]] = []  # start, end, its tokens' places
        for place, (token_id, (start, end), piece) in enumerate(tokens[: config.max_text_length]):
            if token_id == getattr(config, "boundary_token_id", None):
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

    def covering(self, words: list[Span], weight: float) -> Span:
        return self.span(words[0].start, words[-1].end, weight)


def explain(
    model: QAMatchPreTrainedModel, tokenizer: PreTrainedTokenizerFast, question: str, answer: str
) -> tuple[NDArray[np.float32], dict[str, Any]]:
    """The pair's probabilities [labels], and the fields of an `Explanation` that hold weights."""
    batch = encode_pairs([(question, answer)], tokenizer, model.config)
    with model.scoring():
        outputs = model.match(batch, output_attentions=True)
    logits, attentions = outputs["logits"], outputs.get("attentions")
    asked, replied = (_Text(text, tokenizer, model.config) for text in (question, answer))
    if isinstance(attentions, BGMNAttentions) and attentions.answer is not None:
        words, sentences, views = _by_hop(attentions, asked, replied)
    elif isinstance(attentions, OMMAttentions):
        words, sentences, views = _by_clause(attentions, asked, replied)
    else:
        raise InputError("Only BGMN and OMM models that attend to the answer can explain a result.")
    best = max(sentences, key=lambda sentence: sentence.weight, default=None)
    fields = {"words": words, "sentences": sentences, "best_sentence": best, "views": views}
    return _first(logits.float().softmax(dim=1)), fields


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
    ends = [found.end() for found in SENTENCE_END.finditer(answer.text) if found[1]]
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
        if own := answer.spans(replied[clause]):
            name = f"clause {clause + 1}"
            views += [
                View("question", name, question.spans(asked[clause])),
                View("answer", name, own),
            ]
            words += [answer.span(word.start, word.end, word.weight * share) for word in own]
            sentences.append(answer.covering(own, share))
    return words, sentences, views


def _first(batch: torch.Tensor | None) -> Any:
    assert batch is not None
    return batch[0].float().cpu().numpy()
