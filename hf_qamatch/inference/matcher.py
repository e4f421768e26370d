"""`Matcher`: label and rank replies."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..backends.checkpoint import locate
from ..labels import identifier
from ..models.encoding import check_text, encode_pairs
from ..models.errors import InputError
from ..models.threads import Threads
from .readability import unreadable

if TYPE_CHECKING:
    from ..explain.explanation import Explanation


@dataclass(frozen=True)
class RankedAnswer:
    index: int  # its place among the answers that were given
    text: str
    score: float  # the probability of the model's positive label
    label: str  # the likeliest label


def softmax(logits: NDArray[Any]) -> NDArray[Any]:
    """[pairs, labels] -> [pairs, labels]"""
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


class Matcher:
    """A model with its tokenizer. Outside a thread, a pair's result depends on that pair alone."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        if len(model.config.id2label) < 2:
            raise InputError("Matcher needs a classifier with at least two labels.")
        self.model, self.tokenizer = model, tokenizer

    @classmethod
    def from_pretrained(
        cls,
        name: str | os.PathLike[str] | None = None,
        *,
        backend: str = "torch",
        device: Any = "cpu",
        revision: str | None = None,
    ) -> "Matcher":
        """Load the bundled model, or the checkpoint in a folder or on the Hub."""
        if backend == "torch":
            folder = locate(name, revision)  # A wrong name need not wait for torch.
            from ..backends.torch_backend import load

            return cls(*load(folder, device))
        if backend != "onnx":
            raise InputError(f"The backend must be 'torch' or 'onnx', not {backend!r}.")
        if str(device) != "cpu":
            raise InputError("The ONNX backend runs on the CPU only.")
        from ..backends.onnx_backend import OnnxModel

        model = OnnxModel(locate(name, revision))
        return cls(model, model.tokenizer)

    def save_pretrained(self, folder: str | os.PathLike[str]) -> None:
        """Write a checkpoint that loads without this package."""
        from ..backends.torch_backend import no_progress_bar

        with no_progress_bar():
            for part in self._in_torch:
                part.save_pretrained(folder)

    @property
    def labels(self) -> list[str]:
        """The labels, in the order of `predict`'s columns."""
        return [str(label) for _, label in sorted(self.model.config.id2label.items())]

    @property
    def positive_label(self) -> str | None:
        """The label whose probability is the score, if the model has one."""
        label = self.model.config.positive_label
        return label if label in self.labels else None

    def predict(
        self,
        pairs: Iterable[Sequence[str]],
        *,
        threads: Iterable[object] | None = None,
        askers: Iterable[object] | None = None,
        authors: Iterable[object] | None = None,
        check_language: bool = True,
    ) -> NDArray[np.float32]:
        """Probabilities [pairs, labels] for (question, answer) pairs.

        `threads` gives each pair's thread, or None for a pair that stands alone; a thread's pairs
        must be in posting order. `askers` and `authors` say who wrote each question and answer.
        A `TruncationWarning` says how many texts were longer than the model reads.
        """
        pairs = list(pairs)
        batch = encode_pairs(pairs, self.tokenizer, self.model.config)
        if check_language:
            self.check_language([pair[0] for pair in pairs])
        if threads is not None:
            self.check_threads()
            named = {"threads": threads, "askers": askers, "authors": authors}
            columns = (_identifiers(values, name, len(pairs)) for name, values in named.items())
            batch = replace(batch, threads=Threads.of(*columns))
        elif askers is not None or authors is not None:
            raise InputError("askers and authors count only within threads: pass threads too.")
        return softmax(self.model.infer(batch))

    def rank(
        self,
        question: str,
        answers: Iterable[str],
        top_k: int | None = None,
        *,
        asker: object = None,
        authors: Iterable[object] | None = None,
    ) -> list[RankedAnswer]:
        """The answers, best first. Equal scores keep their given order.

        With `authors`, one for each answer or None, the answers are a thread in posting order.
        """
        self.check_ranking()
        check_text(question, "The question")
        texts = _listed(answers, "answers")
        if top_k is not None and (not isinstance(top_k, int | np.integer) or top_k < 0):
            raise InputError(f"top_k must be None or a whole number from 0, not {top_k!r}.")
        thread: dict[str, Any] = {}
        if authors is not None:
            thread = {
                "threads": [1] * len(texts),
                "askers": [asker] * len(texts),
                "authors": authors,
            }
        elif asker is not None:
            raise InputError("The asker counts only within a thread: pass the authors too.")
        probabilities = self.predict([(question, text) for text in texts], **thread)
        return self.ranked(texts, probabilities)[:top_k]

    def ranked(self, answers: Sequence[str], probabilities: NDArray[Any]) -> list[RankedAnswer]:
        """What `rank` returns for answers that `predict` has scored."""
        labels = self.labels
        scores = probabilities[:, labels.index(str(self.positive_label))].tolist()
        likeliest = probabilities.argmax(axis=1).tolist()
        return [
            RankedAnswer(i, answers[i], scores[i], labels[likeliest[i]])
            for i in sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
        ]

    def explain(self, question: str, answer: str) -> "Explanation":
        """The pair's result, with the weight of each word and sentence and where it stands."""
        from ..explain.explanation import Explanation, explain

        values, weights = explain(*self._in_torch, question, answer)
        self.check_language([question])
        probabilities = dict(zip(self.labels, values.tolist(), strict=True))
        score = None if self.positive_label is None else probabilities[self.positive_label]
        label = self.labels[values.argmax()]
        return Explanation(question, answer, label, score, probabilities, **weights)

    def check_language(self, questions: Sequence[str]) -> None:
        """Raise a ValueError if the questions are in a language that the model cannot read."""
        if reason := unreadable(questions, self.tokenizer, self.model.config):
            raise InputError(reason)

    def check_ranking(self) -> None:
        if self.positive_label is None:
            raise InputError(
                f"This model cannot rank: none of its labels ({', '.join(self.labels)}) is set as "
                "the positive one. Use predict, or train with --positive-label."
            )

    def check_threads(self) -> None:
        if not getattr(self.model.config, "thread_size", 0):
            raise InputError(
                "This model was trained without threads. Score the pairs alone, or train with "
                "--threads."
            )

    @cached_property
    def _in_torch(self) -> tuple[Any, Any]:
        """The graphs give only logits, so whatever else is asked of them opens the torch model."""
        from ..backends.torch_backend import load

        folder = getattr(self.model, "folder", None)
        return (self.model, self.tokenizer) if folder is None else load(folder)


def _listed(values: Any, name: str) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list, not {type(values).__name__}.")
    return list(values)


def _identifiers(values: Iterable[object] | None, name: str, count: int) -> list[str | None]:
    found = list(map(identifier, [None] * count if values is None else _listed(values, name)))
    if len(found) != count:
        raise InputError(f"There are {len(found)} {name} for {count} answers.")
    return found
