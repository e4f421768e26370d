"""Running a checkpoint's exported graphs with ONNX Runtime. Nothing here imports torch."""

import hashlib
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from ..models.batching import TABLE_KEY, Ints, PairBatch
from ..models.clauses import split_clauses
from ..models.errors import InputError
from .checkpoint import GRAPH_FILES

GRAPH_VERSION = 1  # Raise it when the graphs' inputs or outputs change.
CHUNK_TOKENS = 2048  # The graphs pad, so they do best on few texts of like length.


def fingerprint(folder: Path) -> str:
    """Tells the checkpoint that a graph was exported from. Graphs hold a copy of its weights."""
    settings = json.loads((folder / "config.json").read_bytes())
    with (folder / "model.safetensors").open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(json.dumps([GRAPH_VERSION, settings], sort_keys=True).encode())
    return digest.hexdigest()


class Graph:
    def __init__(self, path: Path, source: str) -> None:
        try:
            import onnxruntime
        except ImportError:
            raise ImportError('The ONNX backend needs the extra: pip install ".[onnx]"') from None
        advice = f"Run: qamatch export {path.parents[1]}"
        if not path.is_file():
            raise FileNotFoundError(f"The checkpoint has no ONNX graph. {advice}")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Its ops are too small to share; chunks run side by side.
        options.enable_mem_pattern = False  # No two calls have the same shapes.
        try:
            self.session = onnxruntime.InferenceSession(
                path.read_bytes(), options, ["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime raises nothing narrower.
            raise InputError(f"{path} is damaged. {advice}") from error
        if self.session.get_modelmeta().custom_metadata_map.get("source") != source:
            raise InputError(f"The checkpoint has changed since it was exported. {advice}")
        self.inputs = [each.name for each in self.session.get_inputs()]

    def __call__(self, plan: Any, **others: NDArray[Any]) -> NDArray[np.float32]:
        """Each input is the array of that name: among `others`, or else a field of `plan`."""
        arrays = vars(plan) | others
        return self.session.run(None, {name: arrays[name] for name in self.inputs})[0]


class OnnxModel:
    """Has the `config` and the `infer` of the torch model that it was exported from."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.workers = int(os.environ.get("OMP_NUM_THREADS") or min(os.cpu_count() or 1, 8))
        try:
            source = fingerprint(folder)
            self.config = SimpleNamespace(**json.loads((folder / "config.json").read_bytes()))
            self.config.id2label = {int(i): name for i, name in self.config.id2label.items()}
            self.table = load_file(folder / "model.safetensors")[TABLE_KEY].astype(np.float32)
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # tokenizers raises nothing narrower.
            raise InputError(f"The checkpoint {folder} is damaged, or not ours: {error}") from error
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in a text is text.
        self.pairs = Graph(folder / GRAPH_FILES["pairs"], source)
        if self.config.thread_size:
            self.threads = Graph(folder / GRAPH_FILES["threads"], source)

    def infer(self, batch: PairBatch) -> NDArray[np.float32]:
        """Logits [pairs, labels]."""
        labels = len(self.config.id2label)
        outputs = np.empty((len(batch), labels + self.config.thread_size), np.float32)
        chunks = batch.chunks(CHUNK_TOKENS)

        def score(rows: Ints) -> None:
            chunk = batch if len(chunks) == 1 else batch.select(rows)
            plan = split_clauses(chunk, self.config) if self.config.model_type == "omm" else chunk
            outputs[rows] = self.pairs(plan, table=self.table)

        if len(chunks) == 1:
            score(chunks[0])
        else:
            with ThreadPoolExecutor(self.workers) as pool:
                list(pool.map(score, chunks))
        if (threads := batch.threads) is not None:
            summaries = outputs[threads.rows, labels:]
            outputs[threads.rows, :labels] += self.threads(threads, summaries=summaries)
        return outputs[:, :labels]
