"""Our `Trainer`: it trains on the model's core, and keeps the weights that do best on dev."""

import shutil
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import ProgressCallback, Trainer, TrainerCallback, TrainingArguments

from ...evaluation.tables import METRIC_NAMES
from ...files import replacing
from ...inference.matcher import Matcher
from ...models.encoding import encode_pairs
from ...models.errors import InputError
from ...models.modeling_qamatch import QAMatchPreTrainedModel
from ..prepare.stage import Prepared
from ..recipe import Recipe
from ..run_folder import STATE
from ..teach.stage import Lessons
from .adversarial import step_twice
from .examples import Examples, threads_of
from .loss import Loss, median_frequency_weights
from .muon import MuonWithAdam
from .selection import Candidate, judge
from .starting_point import Start, new_config
from .weight_averaging import WeightUpdates

MAX_UNKNOWN = 0.5


class MatchTrainer(Trainer):
    """Each `train()` starts a new model from `recipe`, and leaves its best state in `best`."""

    def __init__(
        self,
        recipe: Recipe,
        start: Start,
        data: Prepared,
        output: Path,
        lessons: Lessons | None = None,
    ) -> None:
        self.recipe, self.start, self.data = recipe, start, data
        config, tokenizer = new_config(recipe, data.labels), start.vocabulary.tokenizer
        config.update(start.vocabulary.config_fields())
        self.dev_batch = replace(
            encode_pairs(data.dev.pairs, tokenizer, config),
            threads=threads_of(data.dev, np.arange(len(data.dev))),
        )
        batch = encode_pairs(lessons.pairs if lessons else data.train.pairs, tokenizer, config)
        if (unknown := np.mean(batch.tokens == tokenizer.unk_token_id)) > MAX_UNKNOWN:
            raise InputError(
                f"The vocabulary does not know {unknown:.0%} of the training text's tokens. Choose "
                "a --vocabulary for its language; a file of vectors needs spaces between words."
            )
        labels = data.train.label_ids(data.labels)
        self.examples = Examples(batch, data.train, labels, recipe, lessons)
        self.class_weights = torch.ones(len(data.labels))
        if recipe.class_weights == "median":
            self.class_weights = median_frequency_weights(labels, len(data.labels))
        positive = config.positive_label
        self.positive = None if positive is None else data.labels.index(positive)
        self.saved: dict[str, Any] | None = None  # what `resume` has read
        questions_a_batch = max(1, round(recipe.batch_size * len(self.examples) / len(labels)))
        super().__init__(
            args=_arguments(recipe, questions_a_batch, output),
            model_init=self.start_model,
            data_collator=self.examples.collate,
            train_dataset=self.examples,
            eval_dataset=self.examples,  # Trainer wants one; `evaluate` below reads dev instead.
            compute_loss_func=Loss(recipe, self.class_weights, self.positive),
            callbacks=[_Epochs(self)],
        )
        self.remove_callback(ProgressCallback)
        self.bar = _Bar()
        self.add_callback(self.bar)

    def start_model(self) -> QAMatchPreTrainedModel:
        recipe, labels = self.recipe, self.data.labels
        counts = np.bincount(self.examples.labels, minlength=len(labels))
        shares = torch.from_numpy(counts).clamp_min(1) * self.class_weights
        model = self.start.model(new_config(recipe, labels), shares / shares.sum())
        self.matcher = Matcher(model, self.start.vocabulary.tokenizer)
        self.best: Candidate | None = None
        self.checks_since_best = 0
        self.history: list[dict[str, float]] = []
        if hasattr(self, "callback_handler"):  # Trainer also calls this while it is being built.
            pairs_a_step = recipe.batch_size * recipe.gradient_accumulation * self.args.world_size
            span = recipe.averaging * len(self.examples.labels) / pairs_a_step
            self.updates = WeightUpdates(model, recipe.l2, span)
            self.remove_callback(WeightUpdates)
            self.add_callback(self.updates)
            if self.saved is not None:
                self._restore(self.saved)
        return model

    def train(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().train(*args, **kwargs)
        finally:  # An error must not be printed into the bar.
            if self.bar.training_bar is not None:
                self.bar.training_bar.close()

    def create_optimizer(self, *args: Any, **kwargs: Any) -> Any:
        if self.optimizer is None and self.recipe.optimizer == "muon":
            self.optimizer = MuonWithAdam(self.matcher.model, self.args.learning_rate)
        return super().create_optimizer(*args, **kwargs)

    def compute_loss(self, model: Any, inputs: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        loss = Loss(self.recipe, self.class_weights, self.positive)
        self.compute_loss_func = partial(loss, targets=inputs["targets"])
        inputs = {name: inputs[name] for name in ("batch", "labels")}
        return super().compute_loss(model, inputs, *args, **kwargs)

    def training_step(self, *args: Any, **kwargs: Any) -> torch.Tensor:
        step = partial(super().training_step, *args, **kwargs)
        if not self.recipe.adversarial:
            return step()
        return step_twice(step, self.matcher.model.encoder, self.recipe.adversarial)

    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, float]:
        """Judge the model on dev, remember the best, and stop when patience ends."""
        step = self.state.global_step
        with self.updates.averaged():
            latest = judge(self.matcher, self.data.dev, self.dev_batch, self.recipe, step)
        self.checks_since_best += 1
        if self.best is None or latest.quality > self.best.quality:
            self.best, self.checks_since_best = latest, 0
        shown: dict[str, float] = {
            k: latest.metrics[k] for k in ("macro_f1", "accuracy", "map") if k in latest.metrics
        }
        losses = [entry["loss"] for entry in self.state.log_history if "loss" in entry]
        self.history.append({"epoch": self.state.epoch or 0, "step": step, **shown})
        self.history[-1] |= {"loss": losses[-1]} if losses else {}
        logs = {f"eval_{name}": value for name, value in shown.items()}
        self.log(logs)
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, logs)
        if self.checks_since_best >= self.recipe.patience:
            self.control.should_training_stop = True
        return logs

    def resume(self, checkpoint: Path) -> None:
        """Go on from a checkpoint, to the very weights that an unbroken run would reach."""
        self.saved = torch.load(checkpoint / STATE, map_location="cpu", weights_only=True)
        if self.saved["ended"]:
            self.start_model()
        else:
            self.train(resume_from_checkpoint=str(checkpoint))

    def complete_checkpoint(self) -> None:
        """Add our own state to the checkpoint that Trainer has saved, and drop the older ones."""
        self.accelerator.wait_for_everyone()
        if not self.is_world_process_zero() or self.best is None:
            return
        best = vars(self.best) | {"model": [*self.best.model.parameters()], "recipe": None}
        state: dict[str, Any] = {
            "best": best,
            "average": self.updates.average,
            "history": self.history,
        }
        state |= {"checks": self.checks_since_best, "ended": self.control.should_training_stop}
        folder = Path(str(self.args.output_dir), f"checkpoint-{self.state.global_step}")
        with replacing(folder / STATE) as partial_file:
            torch.save(state, partial_file)
        for older in set(folder.parent.glob("checkpoint-*")) - {folder}:
            shutil.rmtree(older)

    def _restore(self, saved: dict[str, Any]) -> None:
        model = deepcopy(self.matcher.model).eval()
        for parameter, value in zip(model.parameters(), saved["best"]["model"], strict=True):
            parameter.data = value.data
        self.best = Candidate(**saved["best"] | {"model": model, "recipe": self.recipe})
        self.checks_since_best, self.history = saved["checks"], saved["history"]
        self.updates.average = saved["average"]


class _Epochs(TrainerCallback):
    def __init__(self, trainer: MatchTrainer) -> None:
        self.trainer = trainer

    def on_epoch_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self.trainer.examples.epoch = round(state.epoch or 0)

    def on_save(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self.trainer.complete_checkpoint()


class _Bar(ProgressCallback):
    """Shows the latest dev figures beside the bar, in place of Trainer's log lines."""

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **kwargs: Any) -> None:
        shown = {name: logs[f"eval_{k}"] for k, name in METRIC_NAMES.items() if f"eval_{k}" in logs}
        if shown and self.training_bar is not None:
            self.training_bar.set_postfix(shown)


def _arguments(recipe: Recipe, questions_a_batch: int, output: Path) -> TrainingArguments:
    return TrainingArguments(
        output_dir=str(output),
        seed=recipe.seed,
        num_train_epochs=recipe.epochs,
        max_steps=recipe.max_steps or -1,
        per_device_train_batch_size=questions_a_batch,
        gradient_accumulation_steps=recipe.gradient_accumulation,
        learning_rate=recipe.rate,
        eval_strategy="epoch",
        logging_strategy="epoch",
        save_strategy="epoch",
        report_to="none",
        disable_tqdm=False,
        remove_unused_columns=False,
        dataloader_pin_memory=False,
        # Without this, processes on a CPU would each train a copy of their own.
        use_cpu=not torch.accelerator.is_available(),
        ddp_find_unused_parameters=recipe.threads,  # A batch may have no thread.
        ddp_broadcast_buffers=False,
    )
