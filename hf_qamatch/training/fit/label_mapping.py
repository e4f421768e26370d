"""How a base's outputs stand for the user's labels."""

import torch
from torch import Tensor

from ...models.settings import Settings


def base_outputs(own: Settings, base: Settings) -> Tensor | None:
    """[own labels, base's labels]: each label's logit, as a weighted sum of the base's logits.

    A label starts from its namesake, or else good from good and the rest from bad. None means that
    the base's outputs say nothing about these labels.
    """
    wanted = [label.casefold() for label in own.labels]
    known = [label.casefold() for label in base.labels]
    if set(wanted) <= set(known):
        sources = wanted
    elif own.positive_label is None or base.positive_label is None:
        return None
    else:
        good = base.positive_label.casefold()
        bad = "bad" if "bad" in known else known[known.index(good) - 1]
        sources = [good if name == own.positive_label.casefold() else bad for name in wanted]
    return torch.eye(len(known))[[known.index(name) for name in sources]]
