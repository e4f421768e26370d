"""One training run, from tables to a checkpoint."""

import json
import logging
import os
import sys
import time
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..data.splits import hold_out_questions
from ..data.table import Table
from ..hub.card import model_card
from ..inference.matcher import Matcher
from ..labels import distinct_labels
from ..vocabulary import Vocabulary
from . import search as searching
from .recipe import Recipe
from .setup import choose_encoder, new_config, new_vocabulary
from .trainer import MatchTrainer

DEV_SHARE = 0.1
MAX_LABELS = 100
logger = logging.getLogger(__name__)


def train(
    splits: Mapping[str, Table],
    output: str | os.PathLike[str],
    recipe: Recipe,
    *,
    search: bool | int = False,
    vocabulary: Vocabulary | None = None,
) -> dict[str, Any]:
    """Train on the "train" split and write a checkpoint. Returns what `training.json` holds.

    The weights and offsets are chosen on "validation", or else on questions held out from "train".
    `search` tries the recipe's whole grid, or that many points of it, and keeps the best model.
    `vocabulary` saves building the recipe's again.
    """
    folder = Path(output)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FileExistsError(f"{folder} already exists and is not empty. Choose a new folder.")
    training, dev, labels = _prepare(splits)
    if recipe.vocabulary == "auto":
        recipe = replace(recipe, vocabulary=choose_encoder(training.questions))
    if recipe.arch == "majority":  # Weights and offsets would undo all that it learns.
        recipe = replace(recipe, class_weights="none", class_offsets=False)
    config = new_config(recipe, labels)
    logger.info("Pairs: %d for training, %d for dev", len(training), len(dev))
    logger.info("Labels: %s; positive: %s", ", ".join(labels), config.positive_label or "none")
    logger.info("Vocabulary: %s", recipe.vocabulary)
    vocabulary = vocabulary or new_vocabulary(
        recipe.vocabulary, config, {**splits, "train": training}
    )
    # `truncation=True` trims the longer side first, so each then keeps all that the model reads.
    vocabulary.tokenizer.model_max_length = 2 * config.max_text_length + 3

    trainer = MatchTrainer(recipe, vocabulary, labels, training, dev, folder)
    started = time.perf_counter()
    with redirect_stdout(sys.stderr):  # Trainer prints its progress to stdout.
        if search:
            best, trials = searching.search(trainer, None if search is True else search)
        else:
            trainer.train()
            assert trainer.best is not None, "Trainer evaluates when it ends."
            best, trials = trainer.best, []

    source = Path(recipe.vocabulary)  # A checkpoint gets shared, so it names no local path.
    name = source.resolve().name if source.exists() else recipe.vocabulary
    summary = {
        "recipe": asdict(replace(best.recipe, vocabulary=name)),
        "training_pairs": len(training),
        "seconds": round(time.perf_counter() - started, 1),
        "best_step": best.step,
        "trials": trials,
        "offsets": best.offsets,
        "dev": best.metrics,
    }
    if trainer.is_world_process_zero():
        Matcher(best.model, vocabulary.tokenizer).save_pretrained(folder)
        (folder / "README.md").write_text(model_card(best.model.config, summary), "utf-8")
        (folder / "training.json").write_text(json.dumps(summary, indent=2) + "\n", "utf-8")
    trainer.accelerator.wait_for_everyone()  # Every process returns to a finished checkpoint.
    return summary


def _prepare(splits: Mapping[str, Table]) -> tuple[Table, Table, list[str]]:
    """The training table, the dev table, and the labels in the model's order."""
    if "train" not in splits:
        raise ValueError(f"The data has no train split, only: {', '.join(splits)}.")
    table, dev = splits["train"], splits.get("validation", splits.get("dev"))
    table.pairs  # noqa: B018  # A bad row is reported under its own number, before any split.
    found = distinct_labels(table.labels)
    if not 2 <= len(found) <= MAX_LABELS:
        raise ValueError(
            f"Training takes from 2 to {MAX_LABELS} labels, and the data has {len(found):,}: "
            f"{found!r:.100}. Is --label-column right?"
        )
    labels = list(table.classes or found)
    if dev is not None:
        return table, dev, labels
    held = hold_out_questions(table.groups, DEV_SHARE, seed=0)  # The same for every training seed.
    return table.select(np.flatnonzero(~held)), table.select(np.flatnonzero(held)), labels
