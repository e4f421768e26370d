"""Adversarial training on the word vectors (Miyato, Dai and Goodfellow, 2017)."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from ...models.encoder import WordEncoder


def step_twice(step: Callable[[], Tensor], encoder: WordEncoder, distance: float) -> Tensor:
    """Run `step`, a forward and a backward pass, and again with the batch's word vectors moved.

    Together they move `distance`, in the direction that raises the loss most. The gradients of both
    passes add up. Returns the first loss.
    """
    shifts: list[Tensor] = []  # [distinct tokens, embedding_size]

    def shift(module: nn.Module, inputs: object, vectors: Tensor) -> Tensor:
        if not torch.is_grad_enabled():  # The windows of long replies are being chosen.
            return vectors
        if not shifts:
            shifts.append(torch.zeros_like(vectors, requires_grad=True))
        return vectors + shifts[0]

    with encoder.dropout.register_forward_hook(shift):
        loss = step()
        gradient = shifts[0].grad if shifts else None
        if gradient is not None:
            shifts[0] = distance * gradient / gradient.norm().clamp_min(1e-12)
            step()
    return loss
