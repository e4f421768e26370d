"""Cross-encoders on a GPU in fp16: sorted by length, tokenized ahead, and with tuned batches."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from hf_qamatch.models.batching import Ints, blocks

from .peers import MAX_TOKENS
from .workloads import Pairs

BATCH_TOKENS = (8192, 32_768, 131_072, 524_288)  # the settings that are tried on a GPU
PIECES = (2048, 8192)  # pairs tokenized at once


@dataclass(frozen=True)
class Batches:
    inputs: list[Tensor]  # each [3, pairs, tokens]: the ids, the mask and the token types
    order: Ints  # [pairs]: whose rows they are


class GpuPeer:
    def __init__(self, name: str, device: torch.device) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name).backend_tokenizer
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)
        dtype = torch.float32 if device.type == "cpu" else torch.float16
        self.model = AutoModelForSequenceClassification.from_pretrained(name, dtype=dtype)
        self.model.to(device)
        self.sizes = (1024,) if device.type == "cpu" else BATCH_TOKENS
        self.pool = ThreadPoolExecutor(1)  # The tokenizer itself uses every core.

    def batches(self, pairs: Pairs, tokens: int) -> Batches:
        texts = [encoding.ids for encoding in self.tokenizer.encode_batch_fast(pairs)]
        lengths = np.array([len(ids) for ids in texts])
        order, inputs = np.argsort(lengths), []
        for block in blocks(lengths[order], tokens):
            rows = order[block]
            mask = np.arange(lengths[rows[-1]]) < lengths[rows, None]
            ids = np.zeros(mask.shape, np.int32)
            ids[mask] = np.fromiter(chain.from_iterable(texts[row] for row in rows), np.int32)
            question_ends = (ids == self.tokenizer.token_to_id("[SEP]")).argmax(axis=1)
            types = np.arange(lengths[rows[-1]]) > question_ends[:, None]
            inputs.append(torch.from_numpy(np.stack([ids, mask, types])))
        return Batches(inputs, order)

    @torch.inference_mode()
    def logits(self, batches: Batches) -> NDArray[np.float32]:
        """[pairs]: the model alone."""
        parts = [self.model(*each.to(self.model.device)).logits[:, 0] for each in batches.inputs]
        return torch.cat(parts).float().cpu().numpy()[batches.order.argsort()]

    def predict(
        self, pairs: Pairs, tokens: int = BATCH_TOKENS[0], piece: int = PIECES[0]
    ) -> NDArray[np.float32]:
        """[pairs]: from raw text. The next piece is tokenized while the device scores one."""
        pieces = [pairs[start : start + piece] for start in range(0, len(pairs), piece)]
        run = self.pool.map if len(pieces) > 1 else map
        ready: Iterable[Batches] = run(lambda some: self.batches(some, tokens), pieces)
        return np.concatenate([self.logits(batches) for batches in ready])
