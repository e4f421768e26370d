"""The area under the ROC curve: how often a good answer outscores another. A tie counts half."""

import numpy as np
from numpy.typing import NDArray

from ..models.batching import Ints


class RocCurve:
    """Sorted once, so that the area is quick to find under any weights for the questions."""

    def __init__(
        self,
        scores: NDArray[np.floating],  # [rows]
        relevant: NDArray[np.bool_],  # [rows]
        groups: Ints,  # [rows]: each one's question
    ) -> None:
        order = np.argsort(scores)
        good, bad = order[relevant[order]], order[~relevant[order]]
        self.good_groups, self.bad_groups = groups[good], groups[bad]
        self.below = np.searchsorted(scores[bad], scores[good], "left")  # [good]: among the bad
        self.up_to = np.searchsorted(scores[bad], scores[good], "right")

    def area(self, weights: NDArray[np.number]) -> float:
        """With `weights` [questions]. NaN unless some answers are good and some are not."""
        good = weights[self.good_groups]
        bad_so_far = np.zeros(len(self.bad_groups) + 1, weights.dtype)
        np.cumsum(weights[self.bad_groups], out=bad_so_far[1:])
        pairs = float(good.sum() * bad_so_far[-1])
        wins = float(good @ (bad_so_far[self.below] + bad_so_far[self.up_to])) / 2
        return wins / pairs if pairs else np.nan


def roc_auc(scores: NDArray[np.floating], relevant: NDArray[np.bool_]) -> float:
    return RocCurve(scores, relevant, np.zeros(len(scores), np.int64)).area(np.ones(1))
