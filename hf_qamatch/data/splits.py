"""Ways to hold rows out. Each returns a mask that is true for the rows held out."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..models.batching import Ints


def hold_out_questions(groups: Ints, share: float, seed: int) -> NDArray[np.bool_]:
    """About `share` of the questions, each with all of its replies."""
    questions = np.random.default_rng(seed).permutation(np.unique(groups))
    if len(questions) < 2:
        raise ValueError("At least two questions are needed: one to train on and one to check on.")
    return np.isin(groups, questions[: max(1, round(share * len(questions)))])


def hold_out_stratified(labels: Sequence[str], share: float, seed: int) -> NDArray[np.bool_]:
    """`share` of each label's rows."""
    generator, names = np.random.default_rng(seed), np.array(labels)
    held = np.zeros(len(names), bool)
    for name in np.unique(names):
        rows = generator.permutation(np.flatnonzero(names == name))
        held[rows[: round(share * len(rows))]] = True
    return held
