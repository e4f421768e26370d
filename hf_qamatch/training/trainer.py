"""Our `Trainer`: it trains on the model's core, and keeps the weights that do best on dev."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from transformers import Trainer, TrainerCallback, TrainingArguments

from ..data.table import Table
from ..evaluation.report import Predictions, report
from ..inference.matcher import Matcher
from ..labels import label_ids
from ..models.encoding import encode_pairs
from .examples import Examples
from .loss import WeightedLoss, median_frequency_weights
from .offsets import fit_offsets
from .recipe import Recipe


@dataclass(frozen=True)
class Evaluation:
    """The model at one step, and how it does on dev."""

    step: int
    quality: float
    metrics: dict[str, Any]  # with the offsets
    offsets: NDArray[np.float32]  # [labels]
    weights: list[Tensor]


class WeightAverage(TrainerCallback):
    """A moving average of the weights, over about the last `steps` optimiser steps."""

    def __init__(self, parameters: list[Tensor], steps: float) -> None:
        self.parameters, self.steps = parameters, steps
        self.values = [parameter.detach().clone() for parameter in parameters]

    @torch.no_grad()
    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        share = 1 / max(1, min(self.steps, state.global_step / 4))  # Early weights fade fast.
        for value, parameter in zip(self.values, self.parameters, strict=True):
            value.lerp_(parameter, share)


class MatchTrainer(Trainer):
    def __init__(
        self, matcher: Matcher, train: Table, dev: Table, recipe: Recipe, output: Path
    ) -> None:
        self.matcher, self.dev, self.recipe = matcher, dev, recipe
        model, tokenizer = matcher.model, matcher.tokenizer
        self.dev_batch = encode_pairs(dev.pairs, tokenizer, model.config)
        self.dev_labels = label_ids(dev.labels, matcher.labels)
        examples = Examples.by_question(
            encode_pairs(train.pairs, tokenizer, model.config),
            label_ids(train.labels, matcher.labels),
            train.groups,
            most=recipe.batch_size,
        )
        weights = torch.ones(len(matcher.labels))
        if recipe.class_weights == "median":
            weights = median_frequency_weights(examples.labels, len(matcher.labels))
        questions_a_batch = max(1, round(recipe.batch_size * len(examples) / len(train)))
        super().__init__(
            model,
            _arguments(recipe, questions_a_batch, output),
            data_collator=examples.collate,  # type: ignore[arg-type]
            train_dataset=examples,
            eval_dataset=examples,  # Trainer wants one; `evaluate` below reads `dev` instead.
            compute_loss_func=WeightedLoss(weights),
        )
        self.trained: list[Tensor] = list(model.parameters())
        pairs_a_step = recipe.batch_size * recipe.gradient_accumulation * self.args.world_size
        self.average = WeightAverage(self.trained, recipe.averaging * len(train) / pairs_a_step)
        self.add_callback(self.average)
        self.best: Evaluation | None = None
        self.checks_since_best = 0

    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, float]:
        """Score dev with offsets fitted on it, remember the best, and stop when patience ends."""
        candidate = [value.clone() for value in self.average.values]
        with self._using(candidate):
            logits = self.matcher.model.infer(self.dev_batch)
        if not logits.isfinite().all():
            raise ValueError("Training diverged. Lower the recipe's learning_rate.")
        offsets = np.zeros(logits.shape[1], np.float32)
        if self.recipe.class_offsets:
            offsets = fit_offsets(logits.numpy(), self.dev_labels)
        probabilities = (logits + torch.from_numpy(offsets)).softmax(dim=1).numpy()
        labels = self.matcher.labels, self.matcher.positive_label
        metrics = report(self.dev, Predictions.from_probabilities(probabilities, *labels))
        by_labels = (metrics["macro_f1"] + metrics["accuracy"]) / 2
        quality = metrics["map"] if self.recipe.select_by == "map" else by_labels

        self.checks_since_best += 1
        if self.best is None or quality > self.best.quality:
            self.best = Evaluation(self.state.global_step, quality, metrics, offsets, candidate)
            self.checks_since_best = 0
        logs = {f"eval_{k}": metrics[k] for k in ("macro_f1", "accuracy", "map") if k in metrics}
        self.log(logs)
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, logs)
        if self.checks_since_best >= self.recipe.patience:
            self.control.should_training_stop = True
        return logs

    @torch.no_grad()
    def restore_best(self) -> Evaluation:
        """Put the best weights into the model, with their offsets folded into the output bias."""
        assert self.best is not None, "Trainer evaluates when it ends."
        self._load(self.best.weights)
        bias = self.matcher.model.classifier.bias
        bias += torch.from_numpy(self.best.offsets).to(bias)
        return self.best

    @contextmanager
    def _using(self, weights: list[Tensor]) -> Iterator[None]:
        current = [parameter.detach().clone() for parameter in self.trained]
        self._load(weights)
        try:
            yield
        finally:
            self._load(current)

    @torch.no_grad()
    def _load(self, weights: list[Tensor]) -> None:
        for parameter, value in zip(self.trained, weights, strict=True):
            parameter.copy_(value)


def _arguments(recipe: Recipe, questions_a_batch: int, output: Path) -> TrainingArguments:
    return TrainingArguments(
        output_dir=str(output),
        seed=recipe.seed,
        num_train_epochs=recipe.epochs,
        max_steps=recipe.max_steps or -1,
        per_device_train_batch_size=questions_a_batch,
        gradient_accumulation_steps=recipe.gradient_accumulation,
        learning_rate=recipe.learning_rate,
        weight_decay=recipe.weight_decay,
        warmup_steps=recipe.warmup,
        eval_strategy="epoch",
        logging_strategy="epoch",
        save_strategy="no",
        report_to="none",
        disable_tqdm=False,
        remove_unused_columns=False,
        dataloader_pin_memory=False,
        # Without this, processes on a CPU would each train a copy of their own.
        use_cpu=not torch.accelerator.is_available(),
        ddp_find_unused_parameters=False,
        ddp_broadcast_buffers=False,
    )
