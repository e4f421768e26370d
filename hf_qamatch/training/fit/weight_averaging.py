"""What happens to the weights around each optimiser step."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from transformers import TrainerCallback


class WeightUpdates(TrainerCallback):
    """L2 regularisation, and a moving average of the weights over about `span` steps."""

    def __init__(self, model: nn.Module, l2: float, span: float) -> None:
        self.parameters, self.l2, self.span = list(model.parameters()), l2, span
        self.average: list[Tensor] = []

    def on_train_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        earlier = self.average or self.parameters  # A resumed run has an average already.
        self.average = [
            value.detach().to(parameter, copy=True) if self.span else parameter.detach()
            for parameter, value in zip(self.parameters, earlier, strict=True)
        ]

    @torch.no_grad()
    def on_pre_optimizer_step(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        """Add the gradient of l2 / 2 * |weights|², as the papers do. AdamW's decay is not that."""
        for parameter in self.parameters if self.l2 else ():
            if parameter.grad is not None:
                parameter.grad.add_(parameter, alpha=self.l2)

    @torch.no_grad()
    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if self.span:
            share = 1 / max(1, min(self.span, state.global_step / 4))  # Early weights fade fast.
            torch._foreach_lerp_(self.average, [*self.parameters], share)

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Give the model the averaged weights for a while."""
        current = [parameter.detach().clone() for parameter in self.parameters]
        self._load(self.average)
        try:
            yield
        finally:
            self._load(current)

    @torch.no_grad()
    def _load(self, weights: list[Tensor]) -> None:
        for parameter, value in zip(self.parameters, weights, strict=True):
            parameter.copy_(value)
