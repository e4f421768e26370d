"""One training run, from tables to a checkpoint."""

import json
import logging
import os
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..data.splits import hold_out_questions
from ..data.table import Table
from ..hub.card import model_card
from ..labels import distinct_labels
from .recipe import Recipe
from .setup import choose_encoder, new_matcher
from .trainer import MatchTrainer

DEV_SHARE = 0.1
logger = logging.getLogger(__name__)


def train(
    splits: Mapping[str, Table], output: str | os.PathLike[str], recipe: Recipe
) -> dict[str, Any]:
    """Train on the "train" split and write a checkpoint. Returns what `training.json` holds.

    The weights and offsets are chosen on "validation", or else on questions held out from "train".
    No other split is read.
    """
    folder = Path(output)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FileExistsError(f"{folder} already exists and is not empty. Choose a new folder.")
    training, dev, labels = _prepare(splits)
    if recipe.vocabulary == "auto":
        recipe = replace(recipe, vocabulary=choose_encoder(training.questions))
    logger.info("Vocabulary: %s", recipe.vocabulary)
    matcher = new_matcher(recipe, labels)
    logger.info("Pairs: %d for training, %d for dev", len(training), len(dev))
    logger.info("Labels: %s; positive: %s", ", ".join(labels), matcher.positive_label or "none")

    trainer = MatchTrainer(matcher, training, dev, recipe, folder)
    with redirect_stdout(sys.stderr):  # Trainer prints its progress to stdout.
        seconds = trainer.train().metrics["train_runtime"]
    best = trainer.restore_best()

    if Path(recipe.vocabulary).exists():  # A checkpoint is shared, so it names no local path.
        recipe = replace(recipe, vocabulary=Path(recipe.vocabulary).resolve().name)
    summary = {
        "recipe": asdict(recipe),
        "training_pairs": len(training),
        "steps": trainer.state.global_step,
        "best_step": best.step,
        "seconds": round(seconds, 1),
        "offsets": dict(zip(labels, best.offsets.tolist(), strict=True)),
        "dev": best.metrics,
    }
    if trainer.is_world_process_zero():
        matcher.save_pretrained(folder)
        (folder / "README.md").write_text(model_card(matcher.model.config, summary), "utf-8")
        (folder / "training.json").write_text(json.dumps(summary, indent=2) + "\n", "utf-8")
    return summary


def _prepare(splits: Mapping[str, Table]) -> tuple[Table, Table, list[str]]:
    """The training table, the dev table, and the labels in the model's order."""
    if "train" not in splits:
        raise ValueError(f"The data has no train split, only: {', '.join(splits)}.")
    table, dev = splits["train"], splits.get("validation", splits.get("dev"))
    groups, found = table.groups, distinct_labels(table.labels)
    table.answers  # noqa: B018  # A bad row is reported under its own number, before any split.
    if len(found) < 2:
        raise ValueError(f"Training needs at least two labels, and the data has {found}.")
    labels = list(table.classes or found)
    if dev is not None:
        return table, dev, labels
    held = hold_out_questions(groups, DEV_SHARE, seed=0)  # The same dev for every training seed.
    return table.select(np.flatnonzero(~held)), table.select(np.flatnonzero(held)), labels
