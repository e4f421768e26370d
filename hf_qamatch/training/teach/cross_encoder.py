"""A Hugging Face cross-encoder, as a teacher or as a peer: fine-tuning and scoring."""

import sys
import tempfile
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import Dataset
from tqdm import tqdm
from transformers import (
    AutoConfig,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    Trainer,
    TrainerCallback,
)

from ...models.batching import Ints, blocks
from ...processes import processes
from ..generation import Pair
from ..hardware import OneDeviceArguments, choose_device, has_bfloat16, repeatable
from ..progress_bar import use_own_bar

MAX_TOKENS = 256  # of a pair
BATCH_SIZE = 32  # over all processes


class CrossEncoder:
    def __init__(
        self, name: str, labels: Sequence[str] | None = None, device: torch.device | None = None
    ) -> None:
        """Load a Hub id or a folder. With `labels`, it gets a new output layer for them."""
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        if labels is not None:
            config.id2label = dict(enumerate(labels))
            config.label2id = {label: i for i, label in enumerate(labels)}
        # On a CPU, dropout on the attention weights takes a third of a training step.
        config.attention_probs_dropout_prob = 0.0
        self.tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        self.device = device or choose_device(None)
        # Fused attention trains slower on a CPU, and on a GPU its gradients vary from run to run.
        is_eager = self.device.type == "cpu" or labels is not None
        self.model = AutoModelForSequenceClassification.from_pretrained(
            name,
            config=config,
            dtype=torch.float32,
            trust_remote_code=False,
            ignore_mismatched_sizes=labels is not None,
            attn_implementation="eager" if is_eager else None,
        ).to(self.device)

    def fine_tune(
        self,
        pairs: Sequence[Pair],
        labels: Ints,
        epochs: int,
        learning_rate: float,
        callbacks: Sequence[TrainerCallback] = (),
    ) -> None:
        def collate(items: list[dict[str, Sequence[int] | int]]) -> dict[str, Tensor]:
            rows = np.array([item["row"] for item in items])
            return self._encode(pairs, rows) | {"labels": torch.from_numpy(labels[rows])}

        with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
            arguments = OneDeviceArguments(
                output_dir=folder,
                chosen_device=str(self.device),
                seed=0,
                num_train_epochs=epochs,
                per_device_train_batch_size=max(1, BATCH_SIZE // processes().num_processes),
                learning_rate=learning_rate,
                warmup_steps=0.1,
                weight_decay=0.01,
                bf16=has_bfloat16(self.device),
                train_sampling_strategy="group_by_length",  # It saves padding.
                save_strategy="no",
                report_to="none",
                disable_tqdm=False,
                remove_unused_columns=False,
                dataloader_pin_memory=False,
            )
            trainer = Trainer(
                self.model,
                arguments,
                data_collator=collate,
                train_dataset=_Rows(self._sizes(pairs)),
                callbacks=list(callbacks),
            )
            with use_own_bar(trainer).closing(), repeatable(self.device):
                trainer.train()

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

    def _encode(self, pairs: Sequence[Pair], rows: Ints) -> dict[str, Tensor]:
        questions, answers = ([pairs[row][side] for row in rows] for side in (0, 1))
        encoded = self.tokenizer(
            questions, answers, padding=True, truncation=True, max_length=MAX_TOKENS
        )
        return {name: torch.from_numpy(np.array(values)) for name, values in encoded.items()}

    def _forward(self, pairs: Sequence[Pair], rows: Ints) -> Tensor:
        inputs = {name: ids.to(self.device) for name, ids in self._encode(pairs, rows).items()}
        with torch.autocast(self.device.type, torch.bfloat16, enabled=has_bfloat16(self.device)):
            return self.model(**inputs).logits.float()


@dataclass(frozen=True)
class _Rows(Dataset[dict[str, Sequence[int] | int]]):
    """Pairs by number. A batch is tokenized at once, so Trainer sees only each pair's length."""

    sizes: Ints

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, row: int) -> dict[str, Sequence[int] | int]:
        return {"row": row, "input_ids": range(self.sizes[row])}
