"""Distillation: a cross-encoder's soft labels for real, unlabelled and generated pairs, cached."""

import hashlib
import json
import logging
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
from huggingface_hub import cached_assets_path
from numpy.typing import NDArray
from transformers import AutoConfig, set_seed
from transformers.utils import cached_file

from ...files import replacing
from ...labels import positive_label
from ...models.batching import Ints
from ...models.errors import InputError
from ..generation import Pair, generate
from ..prepare.stage import Prepared
from ..recipe import Recipe
from .cross_encoder import CrossEncoder

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Lessons:
    """The training pairs, and after them the pairs that only the teacher has labelled."""

    pairs: list[Pair]
    groups: Ints  # [pairs]: a number for each question, and another for each copy of it
    logits: NDArray[np.float32]  # [pairs, labels]
    fine_tuned: bool


def teach(recipe: Recipe, data: Prepared) -> Lessons:
    """The teacher sees only `data.train`, so no dev question, held-out fold or test split."""
    real = data.train.pairs + data.unlabelled.pairs
    groups = np.concatenate([data.train.groups, data.unlabelled.groups + len(data.train)])
    copies = [real, *generate(real, recipe.generated_rounds)]
    teacher = Teacher(recipe, data)
    logits = np.concatenate([teacher.logits(copy) for copy in copies])
    every_group = np.concatenate([groups + len(real) * i for i in range(len(copies))])
    pairs = [pair for copy in copies for pair in copy]
    return Lessons(pairs, every_group, logits, teacher.outputs is None)


class Teacher:
    """Taken as it is if its labels are the data's, and otherwise fine-tuned on the data."""

    def __init__(self, recipe: Recipe, data: Prepared) -> None:
        self.name, self.recipe, self.data = str(recipe.teacher), recipe, data
        try:
            config = AutoConfig.from_pretrained(self.name, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise InputError(f"The teacher {self.name} could not be loaded: {error}") from error
        self.positive = positive_label(data.labels, recipe.positive_label)
        own = [str(config.id2label[i]).casefold() for i in range(config.num_labels)]
        self.outputs: list[int] | None = None  # Its output for each of our labels; -1 is a zero.
        if sorted(own) == sorted(label.casefold() for label in data.labels):
            self.outputs = [own.index(label.casefold()) for label in data.labels]
        elif recipe.teacher_epochs == 0:
            if len(own) != 1 or len(data.labels) != 2 or self.positive is None:
                raise InputError(f"The teacher's labels {own} are not the data's: it needs epochs.")
            self.outputs = [0 if label == self.positive else -1 for label in data.labels]

        version: object = Path(str(cached_file(self.name, "config.json"))).parent.name  # its commit
        if Path(self.name).is_dir():
            version = sorted((f.name, f.stat().st_mtime_ns) for f in Path(self.name).iterdir())
        identity = [self.name, version, data.labels, self.positive, self.outputs]
        if self.outputs is None:
            identity += [
                recipe.teacher_epochs,
                recipe.teacher_learning_rate,
                recipe.teacher_crossed,
            ]
            identity += [data.train.pairs, data.train.labels]
        self.folder = cached_assets_path("hf_qamatch", "teachers", _digest(identity))
        self._encoder: CrossEncoder | None = None

    def logits(self, pairs: Sequence[Pair]) -> NDArray[np.float32]:
        """[pairs, labels]"""
        if not (cached := self.folder / f"{_digest(pairs)}.npy").exists():
            logits = self.encoder().logits(pairs)
            if self.outputs is not None:
                logits = np.pad(logits, ((0, 0), (0, 1)))[:, self.outputs]
            with replacing(cached) as partial, partial.open("wb") as file:
                np.save(file, logits)
        return np.load(cached)

    def encoder(self) -> CrossEncoder:
        if self._encoder is None:
            logger.info("The teacher's weights and soft labels are cached in %s", self.folder)
            tuned = self.folder / "model"
            if self.outputs is None and not tuned.exists():
                self._fine_tune(tuned)
            self._encoder = CrossEncoder(str(tuned) if self.outputs is None else self.name)
        return self._encoder

    def _fine_tune(self, folder: Path) -> None:
        set_seed(0)  # One teacher serves every seed of the student.
        encoder = CrossEncoder(self.name, self.data.labels)
        settings = self.recipe.teacher_epochs, self.recipe.teacher_learning_rate
        for _ in encoder.fine_tune(*self._labelled_pairs(), *settings):
            pass
        shutil.rmtree(partial := folder.with_suffix(".partial"), ignore_errors=True)
        encoder.model.save_pretrained(partial)
        encoder.tokenizer.save_pretrained(partial)
        partial.rename(folder)

    def _labelled_pairs(self) -> tuple[list[Pair], Ints]:
        """The training pairs, and some that cross two threads: so that it minds the question."""
        real, labels = self.data.train.pairs, self.data.train.label_ids(self.data.labels)
        if self.positive is None:
            return real, labels
        random, crossed = Random(0), []
        for _ in range(int(self.recipe.teacher_crossed * len(real))):
            (question, _), (other, answer) = random.choice(real), random.choice(real)
            crossed += [(question, answer)] * (question != other)
        bad = np.bincount(labels[labels != self.data.labels.index(self.positive)]).argmax()
        return real + crossed, np.pad(labels, (0, len(crossed)), constant_values=bad)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
