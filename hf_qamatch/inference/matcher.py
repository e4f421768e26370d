"""`Matcher`: label and rank replies."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import PreTrainedTokenizerFast

from ..models.encoding import check_text, encode_pairs
from ..models.modeling_qamatch import QAMatchPreTrainedModel
from . import checkpoint
from .explanation import Explanation, explain


@dataclass(frozen=True)
class RankedAnswer:
    index: int  # its place among the answers that were given
    text: str
    score: float  # the probability of the model's positive label
    label: str  # the likeliest label


class Matcher:
    """A model with its tokenizer. A pair's result never depends on the other pairs in a call."""

    def __init__(self, model: QAMatchPreTrainedModel, tokenizer: PreTrainedTokenizerFast) -> None:
        if model.classifier.out_features < 2:
            raise ValueError("Matcher needs a classifier with at least two labels.")
        self.model, self.tokenizer = model, tokenizer

    @classmethod
    def from_pretrained(
        cls,
        name: str | os.PathLike[str] | None = None,
        *,
        device: str | torch.device = "cpu",
        revision: str | None = None,
    ) -> "Matcher":
        """Load the bundled model, or the checkpoint in a folder or on the Hub."""
        model, tokenizer = checkpoint.load(checkpoint.locate(name, revision))
        try:
            torch.nn.Module.to(model, device)
        except (AssertionError, RuntimeError) as error:
            raise ValueError(f"Cannot use the device {device!r}: {error}") from error
        return cls(model, tokenizer)

    def save_pretrained(self, folder: str | os.PathLike[str]) -> None:
        """Write a checkpoint that loads without this package."""
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    @property
    def labels(self) -> list[str]:
        """The labels, in the order of `predict`'s columns."""
        return [str(label) for _, label in sorted((self.model.config.id2label or {}).items())]

    @property
    def positive_label(self) -> str | None:
        """The label whose probability is the score, if the model has one."""
        label = self.model.config.positive_label
        return label if label in self.labels else None

    def predict(self, pairs: Iterable[Sequence[str]]) -> NDArray[np.float32]:
        """Probabilities [pairs, labels] for (question, answer) pairs.

        A `TruncationWarning` says how many texts were longer than the model reads.
        """
        batch = encode_pairs(pairs, self.tokenizer, self.model.config)
        return self.model.infer(batch).softmax(dim=1).numpy()

    def rank(
        self, question: str, answers: Iterable[str], top_k: int | None = None
    ) -> list[RankedAnswer]:
        """The answers, best first. Equal scores keep their given order."""
        if self.positive_label is None:
            raise ValueError(
                f"This model cannot rank: none of its labels ({', '.join(self.labels)}) is set as "
                "the positive one. Use predict, or train with --positive-label."
            )
        check_text(question, "The question")
        if isinstance(answers, str | bytes | Mapping) or not isinstance(answers, Iterable):
            raise TypeError(f"answers must be a list of texts, not {type(answers).__name__}.")
        if top_k is not None and (not isinstance(top_k, int | np.integer) or top_k < 0):
            raise ValueError(f"top_k must be None or a whole number from 0, not {top_k!r}.")
        texts, labels = list(answers), self.labels
        probabilities = self.predict((question, text) for text in texts)
        scores = probabilities[:, labels.index(self.positive_label)]
        return [
            RankedAnswer(i, texts[i], float(scores[i]), labels[probabilities[i].argmax()])
            for i in np.argsort(-scores, kind="stable")[:top_k].tolist()
        ]

    def explain(self, question: str, answer: str) -> Explanation:
        """The pair's result, with the weight of each word and sentence and where it stands."""
        values, weights = explain(self.model, self.tokenizer, question, answer)
        probabilities = dict(zip(self.labels, values.tolist(), strict=True))
        score = None if self.positive_label is None else probabilities[self.positive_label]
        label = self.labels[values.argmax()]
        return Explanation(question, answer, label, score, probabilities, **weights)
