"""Muon (Jordan et al., 2024) for the weight matrices, and AdamW for everything else."""

from math import sqrt

import torch
from torch import Tensor, nn

from ...models.batching import TABLE_KEY
from ..hardware import has_bfloat16

WEIGHT_DECAY = 0.1
MOMENTUM = 0.95
NARROW = 8  # A matrix with no more rows than this, such as the classifier's, is left to AdamW.
QUINTIC = 3.4445, -4.7750, 2.0315
NEWTON_SCHULZ_STEPS = 5


class MuonWithAdam(torch.optim.AdamW):
    """One optimizer, because Trainer schedules and saves only one.

    `torch.optim.Muon` always works in bfloat16, which many CPUs can only emulate.
    """

    def __init__(self, model: nn.Module, learning_rate: float) -> None:
        matrices: list[nn.Parameter] = []
        others: list[nn.Parameter] = []
        for name, parameter in model.named_parameters():
            is_wide = parameter.ndim == 2 and min(parameter.shape) > NARROW and name != TABLE_KEY
            (matrices if is_wide else others).append(parameter)
        groups = [{"params": others}, {"params": matrices}]
        super().__init__(groups, learning_rate, weight_decay=WEIGHT_DECAY, fused=True)
        self.precision = torch.bfloat16 if has_bfloat16(others[0].device) else torch.float32

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        group = self.param_groups[1]
        for matrix in group["params"]:
            if matrix.grad is not None:
                self._move(matrix, matrix.grad, group["lr"])
                matrix.grad = None  # AdamW then passes it over.
        super().step()

    def _move(self, matrix: Tensor, gradient: Tensor, rate: float) -> None:
        state = self.state[matrix]
        if not state:  # AdamW expects a step count in every state that it loads.
            state.update(momentum=torch.zeros_like(matrix), step=torch.zeros(()))
        momentum = state["momentum"].lerp_(gradient, 1 - MOMENTUM)
        update = orthogonalised(gradient.lerp(momentum, MOMENTUM).to(self.precision))
        size = 0.2 * sqrt(max(matrix.shape))  # that of AdamW's steps (Liu et al., 2025)
        matrix.mul_(1 - rate * WEIGHT_DECAY).add_(update, alpha=-rate * size)


def orthogonalised(matrix: Tensor) -> Tensor:
    """[rows, columns] -> the same, with singular values near 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = QUINTIC
    matrix = matrix / matrix.norm().clamp_min(1e-7)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=linear)
    return matrix
