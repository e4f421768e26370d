"""Hyper-parameter search over a recipe's grid, through `Trainer.hyperparameter_search`."""

import math
from importlib.util import find_spec
from typing import Any

from transformers.trainer_utils import SaveStrategy

from ...models.errors import InputError
from ...models.modeling_qamatch import QAMatchPreTrainedModel
from .selection import Candidate, DivergedError
from .trainer import MatchTrainer


def search(trainer: MatchTrainer, trials: int | None) -> list[dict[str, Any]]:
    """Try the whole grid, or `trials` random points of it. The trainer is left with the best."""
    if not find_spec("optuna"):
        raise ImportError('Searching needs the extra: pip install ".[search]"')
    import optuna

    recipe, grid = trainer.recipe, trainer.recipe.search
    if not grid:
        raise InputError("The recipe has no [search] table of values to try.")
    if trainer.args.world_size > 1:
        raise InputError("A search runs in one process.")
    results: list[dict[str, Any]] = []
    winner: Candidate | None = None
    history = trainer.history

    def start(trial: optuna.Trial | None) -> QAMatchPreTrainedModel:
        """Trainer builds a trial's model before it asks for the trial's arguments."""
        if trial is not None:
            settings = {key: trial.suggest_categorical(key, grid[key]) for key in grid}
            trainer.recipe = recipe.changed(settings)
            results.append({"settings": settings, "quality": 0.0})  # if it diverges
        return trainer.start_model()

    def record(_: dict[str, float]) -> float:
        """Trainer calls this after every evaluation."""
        nonlocal winner, history
        best = trainer.best
        assert best is not None, "Trainer has just evaluated."
        figures = {name: best.metrics[name] for name in ("macro_f1", "accuracy")}
        results[-1] |= {"quality": best.quality, "dev": figures}
        if winner is None or best.quality > winner.quality:
            winner, history = best, trainer.history
        return best.quality

    size = math.prod(map(len, grid.values()))
    trainer.model_init = start
    trainer.args.save_strategy = SaveStrategy.NO  # A killed search starts again.
    try:
        trainer.hyperparameter_search(
            hp_space=lambda _: {"learning_rate": trainer.recipe.rate},
            compute_objective=record,
            n_trials=min(trials or size, size),
            direction="maximize",
            backend="optuna",
            catch=(DivergedError,),
            pruner=optuna.pruners.NopPruner(),  # The recipe's patience already ends poor trials.
            sampler=optuna.samplers.GridSampler(grid, seed=recipe.seed),
        )
    except ValueError as error:
        if results and winner is None and "No trials" in str(error):
            raise DivergedError("Every trial diverged. Lower the learning rates.") from error
        raise
    trainer.best, trainer.history = winner, history
    return results
