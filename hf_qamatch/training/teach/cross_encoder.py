"""A Hugging Face cross-encoder, as a teacher or as a peer: fine-tuning and scoring."""

import sys
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F
from tqdm import tqdm
from transformers import (
    AutoConfig,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    get_linear_schedule_with_warmup,
)

from ...models.batching import Ints, blocks
from ..generation import Pair

MAX_TOKENS = 256  # of a pair
BATCH_SIZE = 32
SORTED_BATCHES = 30  # Pairs are sorted by length within this many batches, to save padding.


class CrossEncoder:
    def __init__(self, name: str, labels: Sequence[str] | None = None) -> None:
        """Load a Hub id or a folder. With `labels`, it gets a new output layer for them."""
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        if labels is not None:
            config.id2label = dict(enumerate(labels))
            config.label2id = {label: i for i, label in enumerate(labels)}
        # On a CPU, dropout on the attention weights takes a third of a training step.
        config.attention_probs_dropout_prob = 0.0
        self.tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        self.device = torch.accelerator.current_accelerator(True) or torch.device("cpu")
        self.model = AutoModelForSequenceClassification.from_pretrained(
            name,
            config=config,
            dtype=torch.float32,
            trust_remote_code=False,
            ignore_mismatched_sizes=labels is not None,
            attn_implementation="eager" if self.device.type == "cpu" else None,  # It trains faster.
        ).to(self.device)

    def fine_tune(
        self, pairs: Sequence[Pair], labels: Ints, epochs: int, learning_rate: float
    ) -> Iterator[int]:
        """Train, and yield after each epoch."""
        optimizer = torch.optim.AdamW(self.model.parameters(), learning_rate, fused=True)
        steps = epochs * -(-len(pairs) // BATCH_SIZE)
        schedule = get_linear_schedule_with_warmup(optimizer, steps // 10, steps)
        generator, sizes = np.random.default_rng(0), self._sizes(pairs)
        with tqdm(total=steps, desc="Fine-tuning", file=sys.stderr, mininterval=1) as bar:
            for epoch in range(epochs):
                order = generator.permutation(len(pairs))
                windows = np.arange(len(pairs)) // (BATCH_SIZE * SORTED_BATCHES)
                order = order[np.lexsort((sizes[order], windows))]
                self.model.train()
                for start in generator.permutation(range(0, len(pairs), BATCH_SIZE)):
                    rows = order[start : start + BATCH_SIZE]
                    targets = torch.from_numpy(labels[rows]).to(self.device)
                    F.cross_entropy(self._forward(pairs, rows), targets).backward()
                    torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
                    optimizer.step()
                    schedule.step()
                    optimizer.zero_grad()
                    bar.update()
                yield epoch + 1

    @torch.inference_mode()
    def logits(self, pairs: Sequence[Pair]) -> NDArray[np.float32]:
        """[pairs, outputs]"""
        self.model.eval()
        sizes = self._sizes(pairs)
        order = np.argsort(sizes, kind="stable")
        tokens = 1024 if self.device.type == "cpu" else 32_768  # in a batch
        batches = tqdm(blocks(sizes[order], tokens), "Labelling", mininterval=1)
        parts = [self._forward(pairs, order[block]) for block in batches]
        return torch.cat(parts).cpu().numpy()[order.argsort()]

    def _sizes(self, pairs: Sequence[Pair]) -> Ints:
        """[pairs]: about how many tokens each has."""
        texts = list({text for pair in pairs for text in pair})
        counts: dict[str, int] = {}
        for start in range(0, len(texts), 4096):
            some = texts[start : start + 4096]
            ids = self.tokenizer(some, truncation=True, max_length=MAX_TOKENS)["input_ids"]
            counts.update(zip(some, map(len, ids), strict=True))
        return np.array([min(counts[q] + counts[a], MAX_TOKENS) for q, a in pairs], np.int64)

    def _forward(self, pairs: Sequence[Pair], rows: Ints) -> Tensor:
        questions, answers = ([pairs[row][side] for row in rows] for side in (0, 1))
        encoded = self.tokenizer(
            questions, answers, padding=True, truncation=True, max_length=MAX_TOKENS
        )
        inputs = {
            name: torch.from_numpy(np.array(values)).to(self.device, non_blocking=True)
            for name, values in encoded.items()
        }
        with torch.autocast(self.device.type, torch.bfloat16, enabled=_has_bfloat16(self.device)):
            return self.model(**inputs).logits.float()


def _has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has bfloat16. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
