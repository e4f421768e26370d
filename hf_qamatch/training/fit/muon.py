"""Muon (Jordan et al., 2024) for the weight matrices, and AdamW for everything else."""

from typing import Any

import torch
from torch import nn

from ...models.batching import TABLE_KEY

WEIGHT_DECAY = 0.1
NARROW = 8  # A matrix with no more rows than this, such as the classifier's, is left to AdamW.


class MuonWithAdam(torch.optim.Optimizer):
    """One optimizer, because Trainer schedules and saves only one."""

    def __init__(self, model: nn.Module, learning_rate: float) -> None:
        matrices: list[nn.Parameter] = []
        others: list[nn.Parameter] = []
        for name, parameter in model.named_parameters():
            is_wide = parameter.ndim == 2 and min(parameter.shape) > NARROW and name != TABLE_KEY
            (matrices if is_wide else others).append(parameter)
        shared: dict[str, Any] = {"lr": learning_rate, "weight_decay": WEIGHT_DECAY}
        self.parts: list[torch.optim.Optimizer] = [torch.optim.AdamW(others, fused=True, **shared)]
        if matrices:
            self.parts.append(torch.optim.Muon(matrices, adjust_lr_fn="match_rms_adamw", **shared))
        super().__init__([part.param_groups[0] for part in self.parts], {})

    def step(self, closure: Any = None) -> Any:
        for part, group in zip(self.parts, self.param_groups, strict=True):
            part.param_groups, part.state = [group], self.state  # Resuming replaces both.
            part.step()
