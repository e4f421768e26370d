"""Multi-perspective cosine matching (Wang, Hamza and Florian, 2017)."""

import torch
from torch import Tensor, nn

from .batching import Ints
from .encoder import Encoded
from .segments import take

EPSILON = 1e-12  # The least squared norm, so that a zero state has cosine zero.


class FullMatching(nn.Module):
    """Compares words with another sentence's last states, with weights of each direction's own.

    `cosine(w * a, w * b)` needs only `(a * b) @ w²`, `a² @ w²` and `b² @ w²`, so no
    [words, perspectives, hidden] tensor is made, and each word's norm is computed once.
    """

    def __init__(self, hidden_size: int, perspectives: int) -> None:
        super().__init__()
        self.forward_weight = nn.Parameter(torch.empty(perspectives, hidden_size))
        self.backward_weight = nn.Parameter(torch.empty(perspectives, hidden_size))

    def forward(
        self,
        sentences: Encoded,
        words: Ints,  # [comparisons]: a row of the states
        others: Ints,  # [comparisons]: the sentence that it is compared with
    ) -> Tensor:  # [comparisons, 2 * perspectives]
        squared = torch.block_diag(self.forward_weight, self.backward_weight).square().T

        def inverse_norm(states: Tensor) -> Tensor:
            squares = states.square() @ squared
            wide = torch.promote_types(squares.dtype, torch.float32)
            return squares.to(wide).clamp_min(EPSILON).rsqrt()

        dots = (take(sentences.states, words) * take(sentences.last, others)) @ squared
        word_scale = take(inverse_norm(sentences.states), words)
        return (dots * word_scale * take(inverse_norm(sentences.last), others)).to(dots.dtype)
