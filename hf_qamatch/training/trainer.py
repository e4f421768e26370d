"""Our `Trainer`: it trains on the model's core, and keeps the weights that do best on dev."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import Trainer, TrainingArguments

from ..data.table import Table
from ..inference.matcher import Matcher
from ..labels import label_ids
from ..models.encoding import encode_pairs
from ..models.modeling_qamatch import QAMatchPreTrainedModel
from ..vocabulary import Vocabulary
from .adversarial import step_twice
from .examples import Examples
from .loss import WeightedLoss, median_frequency_weights
from .recipe import Recipe
from .selection import Candidate, DivergedError, judge
from .setup import new_config, new_model
from .updates import WeightUpdates

MAX_UNKNOWN = 0.5


class MatchTrainer(Trainer):
    """Each `train()` starts a new model from `recipe`, and leaves its best state in `best`."""

    def __init__(
        self,
        recipe: Recipe,
        vocabulary: Vocabulary,
        labels: Sequence[str],
        train: Table,
        dev: Table,
        output: Path,
    ) -> None:
        self.recipe, self.vocabulary, self.labels, self.dev = recipe, vocabulary, labels, dev
        config = new_config(recipe, labels)
        config.update(vocabulary.config_fields())
        label_ids(dev.labels, labels)  # An unknown label is reported before any training.
        self.dev_batch = encode_pairs(dev.pairs, vocabulary.tokenizer, config)
        self.examples = Examples.by_question(
            encode_pairs(train.pairs, vocabulary.tokenizer, config),
            label_ids(train.labels, labels),
            train.groups,
            most=recipe.batch_size,
        )
        unknown = np.mean(self.examples.batch.tokens == vocabulary.tokenizer.unk_token_id)
        if unknown > MAX_UNKNOWN:
            raise ValueError(
                f"The vocabulary does not know {unknown:.0%} of the training text's tokens. Choose "
                "a --vocabulary for its language; a file of vectors needs spaces between words."
            )
        self.class_weights = torch.ones(len(labels))
        if recipe.class_weights == "median":
            self.class_weights = median_frequency_weights(self.examples.labels, len(labels))
        questions_a_batch = max(1, round(recipe.batch_size * len(self.examples) / len(train)))
        super().__init__(
            args=_arguments(recipe, questions_a_batch, output),
            model_init=self.start_model,
            data_collator=self.examples.collate,
            train_dataset=self.examples,
            eval_dataset=self.examples,  # Trainer wants one; `evaluate` below reads `dev` instead.
            compute_loss_func=WeightedLoss(self.class_weights),
        )

    def start_model(self) -> QAMatchPreTrainedModel:
        recipe = self.recipe
        model = new_model(new_config(recipe, self.labels), self.vocabulary)
        counts = np.bincount(self.examples.labels, minlength=len(self.labels))
        shares = torch.from_numpy(counts).clamp_min(1) * self.class_weights
        with torch.no_grad():  # The best answer of a model that reads nothing.
            model.classifier.bias.copy_((shares / shares.sum()).log())
        self.matcher = Matcher(model, self.vocabulary.tokenizer)
        self.best: Candidate | None = None
        self.checks_since_best = 0
        if hasattr(self, "callback_handler"):  # Trainer also calls this while it is being built.
            pairs_a_step = recipe.batch_size * recipe.gradient_accumulation * self.args.world_size
            span = recipe.averaging * len(self.examples.labels) / pairs_a_step
            self.updates = WeightUpdates(model, recipe.l2, span)
            self.remove_callback(WeightUpdates)
            self.add_callback(self.updates)
        return model

    def training_step(self, *args: Any, **kwargs: Any) -> torch.Tensor:
        step = partial(super().training_step, *args, **kwargs)
        if not self.recipe.adversarial:
            return step()
        return step_twice(step, self.matcher.model.encoder, self.recipe.adversarial)

    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, float]:
        """Judge the model on dev, remember the best, and stop when patience ends."""
        step = self.state.global_step
        try:
            with self.updates.averaged():
                latest = judge(self.matcher, self.dev, self.dev_batch, self.recipe, step)
        except DivergedError:
            self.callback_handler.on_train_end(self.args, self.state, self.control)  # Ends the bar.
            raise
        self.checks_since_best += 1
        if self.best is None or latest.quality > self.best.quality:
            self.best, self.checks_since_best = latest, 0
        shown = ("macro_f1", "accuracy", "map")
        logs = {f"eval_{name}": latest.metrics[name] for name in shown if name in latest.metrics}
        self.log(logs)
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, logs)
        if self.checks_since_best >= self.recipe.patience:
            self.control.should_training_stop = True
        return logs


def _arguments(recipe: Recipe, questions_a_batch: int, output: Path) -> TrainingArguments:
    return TrainingArguments(
        output_dir=str(output),
        seed=recipe.seed,
        num_train_epochs=recipe.epochs,
        max_steps=recipe.max_steps or -1,
        per_device_train_batch_size=questions_a_batch,
        gradient_accumulation_steps=recipe.gradient_accumulation,
        learning_rate=recipe.learning_rate,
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
