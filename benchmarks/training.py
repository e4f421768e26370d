"""Training speed, in pairs a second over one epoch with no teacher and no adversarial pass."""

import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from unittest.mock import patch

import numpy as np
from peers import MINILM

from hf_qamatch.data import Table
from hf_qamatch.models.encoder import BiRNN
from hf_qamatch.training import load_recipe
from hf_qamatch.training.fit.starting_point import Start, settled
from hf_qamatch.training.fit.trainer import MatchTrainer
from hf_qamatch.training.prepare.stage import prepare
from hf_qamatch.training.teach.cross_encoder import CrossEncoder

OUR_PAIRS, PEER_PAIRS = 4000, 320


def epochs(table: Table) -> dict[str, Callable[[], float]]:
    recipe = load_recipe("bgmn", {"epochs": 1, "adversarial": 0.0})
    train, dev = (table.select(np.arange(*rows)) for rows in ([100, 100 + OUR_PAIRS], [60]))
    data = prepare({"train": train, "validation": dev}, recipe)
    recipe = settled(recipe, train.questions)
    start = Start(recipe, data)

    def ours() -> float:
        with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
            began = time.perf_counter()
            MatchTrainer(recipe, start, data, Path(folder)).train()
            return len(data.train) / (time.perf_counter() - began)

    def packed() -> float:
        with patch.object(BiRNN, "scan", BiRNN.native):
            return ours()

    def peer() -> float:
        some = data.train.select(np.arange(PEER_PAIRS) * (len(data.train) // PEER_PAIRS))
        encoder, began = CrossEncoder(MINILM, data.labels), time.perf_counter()
        list(encoder.fine_tune(some.pairs, some.label_ids(data.labels), 1, 5e-5))
        return PEER_PAIRS / (time.perf_counter() - began)

    return {"Bundled architecture": ours, "The same on packed nn.GRU": packed, "MiniLM": peer}
