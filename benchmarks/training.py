"""Training speed, in pairs a second over one epoch with no teacher and no adversarial pass."""

import tempfile
import time
from collections.abc import Callable
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import PackedSequence

from hf_qamatch.data import Table
from hf_qamatch.models.encoder import BiRNN
from hf_qamatch.models.scan import ScanOrder
from hf_qamatch.models.segments import Segments, take
from hf_qamatch.training import load_recipe, train
from hf_qamatch.training.teach.cross_encoder import CrossEncoder

from .peers import MINILM


def _packed(layer: BiRNN, inputs: Tensor, rows: Tensor, sequences: Segments) -> Tensor:
    """`BiRNN.scan` as it is usually written."""
    order = ScanOrder.of(sequences)
    steps = take(inputs, order.arrange(rows.expand(2, -1))[0])
    states, _ = layer.rnn(PackedSequence(steps, torch.tensor(order.sizes)))
    return take(states.data, order.slots[0])


def epochs(table: Table, pairs: int) -> dict[str, Callable[[], float]]:
    recipe = load_recipe("bgmn", {"epochs": 1, "adversarial": 0.0, "cross_validate": False})
    rows, dev = (table.select(np.arange(*rows)) for rows in ([100, 100 + pairs], [60]))

    def ours() -> float:
        with tempfile.TemporaryDirectory() as folder:
            summary = train({"train": rows, "validation": dev}, folder, recipe)
        return summary["training_pairs"] / summary["seconds"]

    def packed() -> float:
        with patch.object(BiRNN, "scan", _packed):
            return ours()

    def peer() -> float:
        some = rows.select(np.arange(0, len(rows), 25))
        labels = sorted(set(rows.labels))
        encoder, began = CrossEncoder(MINILM, labels), time.perf_counter()
        encoder.fine_tune(some.pairs, some.label_ids(labels), 1, 5e-5)
        return len(some) / (time.perf_counter() - began)

    return {"Bundled architecture": ours, "The same on packed nn.GRU": packed, "MiniLM": peer}
