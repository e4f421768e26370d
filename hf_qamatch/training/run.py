"""One training run, from tables to a checkpoint."""

import hashlib
import json
import logging
import os
import sys
import time
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Any

from accelerate.utils import broadcast_object_list

from .. import __version__
from ..backends.torch_backend import no_progress_bar
from ..data.loading import load_splits
from ..hub.card import model_card
from ..inference.matcher import Matcher
from ..processes import processes
from ..vocabulary import Vocabulary
from .fit import search as searching
from .fit.starting_point import Start, new_config, settled
from .fit.trainer import MatchTrainer
from .prepare.stage import Prepared, prepare
from .recipe import Recipe, load_recipe
from .report.stage import dev_report, write_report
from .run_folder import SUMMARY, RunFolder
from .teach.stage import teach

logger = logging.getLogger(__name__)


def train(
    data: Any,
    output: str | os.PathLike[str],
    recipe: Recipe | None = None,
    *,
    extra: Sequence[Any] = (),
    search: bool | int = False,
    vocabulary: Vocabulary | None = None,
) -> dict[str, Any]:
    """Train, and write a checkpoint with a report. Returns what `training.json` holds.

    `data`, and each of the `extra` corpora, is anything that `load_splits` takes or returns. The
    weights and offsets are chosen on "validation", or else on questions held out from "train".
    `search` tries the recipe's whole grid, or that many points of it, and keeps the best model.
    `vocabulary` saves building the recipe's again. The same call resumes a run that was killed.
    """
    recipe, state = recipe or load_recipe("bgmn"), processes()
    prepared = prepare(load_splits(data), recipe, [load_splits(corpus) for corpus in extra])
    recipe = settled(recipe, prepared.train.questions)
    positive = new_config(recipe, prepared.labels).positive_label
    tables = [table.cells for table in (prepared.train, prepared.dev, prepared.unlabelled)]
    identity = json.dumps([__version__, recipe.model_dump(), search, state.num_processes, tables])
    folder = RunFolder(Path(output), hashlib.sha256(identity.encode()).hexdigest()[:16])
    if summary := broadcast_object_list([folder.finished()])[0]:
        logger.info("%s already holds this run's model.", output)
    else:
        folder.check()
        logger.info("Pairs: %d for training, %d for dev", len(prepared.train), len(prepared.dev))
        logger.info("Labels: %s; positive: %s", ", ".join(prepared.labels), positive or "none")
        logger.info("Starting from %s", recipe.base or f"scratch, with {recipe.vocabulary}'s words")
        try:
            with folder.claimed() if state.is_main_process else nullcontext():
                summary = _run(recipe, prepared, folder, search, vocabulary)
        except Exception as error:  # torch and the Rust libraries raise no OSError for a full disk.
            if not any(sign in str(error) for sign in ("os error", "file write", "unexpected pos")):
                raise
            raise OSError(f"Could not write to {output}. Is the disk full? ({error})") from error
    if state.is_main_process:
        folder.tidy()
    return broadcast_object_list([summary])[0]  # Every process returns to a finished checkpoint.


def _run(
    recipe: Recipe,
    data: Prepared,
    folder: RunFolder,
    search: bool | int,
    vocabulary: Vocabulary | None,
) -> dict[str, Any] | None:
    start = Start(recipe, data, vocabulary)
    lessons = None
    if recipe.teacher is not None:
        lessons = broadcast_object_list(
            [teach(recipe, data) if processes().is_main_process else None]
        )[0]
    trainer, trials = MatchTrainer(recipe, start, data, folder.work, lessons), []
    started = time.perf_counter()
    with redirect_stdout(sys.stderr), no_progress_bar():  # Trainer prints to stdout.
        if search:
            trials = searching.search(trainer, None if search is True else search)
        elif checkpoint := broadcast_object_list([folder.latest()])[0]:
            logger.info("Resuming from step %s", checkpoint.name.partition("-")[2])
            trainer.resume(checkpoint)
        else:
            trainer.train()
    best, seconds = trainer.best, round(time.perf_counter() - started, 1)
    assert best is not None, "Trainer evaluates when it ends."
    if not trainer.is_world_process_zero():
        return None

    matcher = Matcher(best.model, start.vocabulary.tokenizer)
    names = {key: _public(getattr(recipe, key)) for key in ("vocabulary", "base", "teacher")}
    summary = {
        "run": folder.run,
        "recipe": best.recipe.changed(names).model_dump(),
        "training_pairs": len(data.train),
        "leaked_questions": data.leaked_questions,
        "mined_pairs": data.mined_pairs,
        "taught_pairs": len(lessons.pairs) if lessons else 0,
        "teacher_fine_tuned": lessons and lessons.fine_tuned,
        "seconds": seconds,
        "best_step": best.step,
        "trials": trials,
        "history": trainer.history,
        "offsets": best.offsets,
        "dev": best.metrics,
        "dev_threads": best.thread_metrics,
    }
    figures, mistakes = dev_report(matcher, data)
    summary |= figures
    with folder.publishing() as staged:
        matcher.save_pretrained(staged)
        (staged / "README.md").write_text(model_card(best.model.config), "utf-8")
        write_report(summary, mistakes, staged)
        (staged / SUMMARY).write_text(json.dumps(summary, indent=2) + "\n", "utf-8")
    return summary


def _public(name: str | None) -> Any:
    """A checkpoint gets shared, so it names no local path."""
    return Path(name).resolve().name if name and Path(name).exists() else name
