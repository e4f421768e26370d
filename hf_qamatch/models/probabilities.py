"""From logits to probabilities, in numpy."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Float = TypeVar("Float", bound=np.floating)


def softmax(logits: NDArray[Float]) -> NDArray[Float]:
    """[pairs, labels] -> [pairs, labels]"""
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)
